"""Queries and tags from CSV, XLSX or text, as people save them."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from itertools import islice

from citeproof._errors import invalid, quoted
from citeproof._text.files import UnreadableFile, decode
from citeproof.gateway.v1.monitor_service_pb2 import ReadQueriesRequest, ReadQueriesResponse
from citeproof_gateway.monitors.queries import QueryList, tidy

_MOST_BYTES, _MOST_UNPACKED = 10 * 2**20, 64 * 2**20
_MOST_ROWS, _MOST_COLUMNS, _HEADER_WITHIN, _MOST_NOTES = 50_000, 100, 20, 20
_QUERY = re.compile(
    r"(?:search |user |검색 ?|사용자 ?)?(?:quer(?:y|ies)|questions?|prompts?|keywords?|terms?|질문|질의어?|쿼리"
    r"|검색어|키워드|프롬프트)"
    r"(?: ?(?:text|내용|\(.*\)))?\W*",
    re.IGNORECASE,
)
_TAGS = re.compile(
    r"(?:tags?|labels?|categor(?:y|ies)|topics?|groups?|intent|태그|분류|카테고리|주제|그룹) ?\d*(?:\(.*\))?\W*",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,4}[.)])\s+")
_DELIMITERS = "\t;,|"
Rows = list[list[str]]


def read_queries(request: ReadQueriesRequest) -> ReadQueriesResponse:
    name = quoted(request.name) if request.name else "the file"
    try:
        if len(request.content) > _MOST_BYTES:
            raise UnreadableFile(f"it is larger than {_MOST_BYTES // 2**20} MiB")
        if request.content.startswith(b"\xd0\xcf\x11\xe0"):
            raise UnreadableFile("it is an old or encrypted Excel file; save it as XLSX or CSV")
        notes: list[str] = []
        is_workbook = request.content.startswith(b"PK\x03\x04")
        rows = _sheet(request.content, notes) if is_workbook else _table(decode(request.content), request.name)
        return _queries([[tidy(cell) for cell in row] for row in rows], notes)
    except UnreadableFile as error:
        raise invalid("content", f"can't read {name}: {error}") from None


def _queries(rows: Rows, notes: list[str]) -> ReadQueriesResponse:
    if len(rows) > _MOST_ROWS:
        raise UnreadableFile(f"it has more than {_MOST_ROWS:,} rows")
    first, column, tag_columns = _layout(rows)
    notes += [
        f"Row {at} is taken for a title." for at, row in enumerate(rows[:first], 1) if any(row) and not _is_header(row)
    ]
    found = QueryList()
    for number, row in enumerate(rows[first:], first + 1):
        if not any(row) or (first and row == rows[first - 1]):
            continue
        text = "".join(row[column : column + 1])
        tags = [each for at in tag_columns if at < len(row) for each in re.split(r"[,;|]|(?:^|\s)#", row[at])]
        if first and _is_header(rows[first - 1]) and any(row[len(rows[first - 1]) :]):
            raise UnreadableFile(
                f"row {number} has more cells than its header; put quotes around a cell that holds a separator"
            )
        try:
            if not text:
                notes.append(f"Row {number} has no query.")
            elif not found.add(text, tags):
                notes.append(f"Row {number} repeats an earlier query.")
        except ValueError as error:
            raise UnreadableFile(f"row {number} {error}") from None
    if not found.all():
        raise UnreadableFile("it holds no query")
    more = [f"There are {len(notes) - _MOST_NOTES} more such rows."] * (len(notes) > _MOST_NOTES)
    return ReadQueriesResponse(queries=found.all(), notes=notes[:_MOST_NOTES] + more)


def _layout(rows: Rows) -> tuple[int, int, list[int]]:
    """The first row of queries, their column, and the tags'. With no header, queries are in the wordiest column."""
    for at, row in enumerate(rows[:_HEADER_WITHIN]):
        if _is_header(row):
            column = next(place for place, cell in enumerate(row) if _QUERY.fullmatch(cell))
            return at + 1, column, [place for place, cell in enumerate(row) if _TAGS.fullmatch(cell)]
    letters = Counter[int]()
    for row in rows:
        letters.update({place: sum(map(str.isalpha, cell)) for place, cell in enumerate(row)})
    column = max(letters, key=letters.__getitem__, default=0)
    return 0, column, [place for place, count in letters.items() if count and place != column]


def _is_header(row: list[str]) -> bool:
    return any(map(_QUERY.fullmatch, row))


def _table(text: str, name: str) -> Rows:
    """A comma is often part of a question, so it parts cells only under a header, in a .csv, or on every line."""
    if declared := re.match(r"\"?sep=(.)\"?\n", text):
        return _cut(text[declared.end() - 1 :], declared[1])
    lines = text.split("\n")
    top, filled = "\n".join(lines[:_HEADER_WITHIN]), [each for each in lines if each.strip()]
    for delimiter in _DELIMITERS:
        header = next(
            filter(_is_header, ([tidy(cell) for cell in row] for row in _cut(top, delimiter, strict=False))), []
        )
        if len(header) > 1:
            return _cut(text, delimiter)
    is_table = name.lower().endswith((".csv", ".tsv"))
    is_list = name.lower().endswith(".txt") or any(
        _QUERY.fullmatch(tidy(each).strip('"')) for each in lines[:_HEADER_WITHIN]
    )
    for delimiter in "\t" if is_list else _DELIMITERS:
        # People put a space after a comma, and programs don't.
        parted = sum(bool(re.search(rf"{re.escape(delimiter)}(?! )", each)) for each in filled)
        if parted and (delimiter == "\t" or parted >= len(filled) / (2 if is_table else 1)):
            return _cut(text, delimiter)
    return [row[:1] for row in _cut(text, "\0")] if is_table else [[_BULLET.sub("", each)] for each in lines]


def _cut(text: str, delimiter: str, *, strict: bool = True) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    rows: Rows = []
    try:
        rows.extend(islice(reader, _MOST_ROWS + 1))
    except csv.Error:
        if strict:
            raise UnreadableFile(
                f"row {len(rows) + 1} has a quotation mark that is not closed, or not doubled"
            ) from None
    return rows


def _sheet(content: bytes, notes: list[str]) -> Rows:
    """The first sheet that has a header, or else the first that has anything."""
    import openpyxl

    try:
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist()) > _MOST_UNPACKED:
            raise UnreadableFile(f"it unpacks to more than {_MOST_UNPACKED // 2**20} MiB")
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            book, sheets = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True),
                dict[str, Rows](),
            )
            for sheet in (each for each in book.worksheets[:10] if each.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs write them wrongly
                values = islice(sheet.iter_rows(values_only=True), _MOST_ROWS + 1)
                rows = [["" if cell is None else str(cell) for cell in row[:_MOST_COLUMNS]] for row in values]
                sheets |= {sheet.title: rows} if any(map(any, rows)) else {}
    except UnreadableFile:
        raise
    except Exception:  # the library has no base for its failures
        raise UnreadableFile("it is no XLSX workbook, or is cut short") from None
    headed = (
        title
        for title, rows in sheets.items()
        if any(_is_header(list(map(tidy, row))) for row in rows[:_HEADER_WITHIN])
    )
    title = next(headed, next(iter(sheets), ""))
    notes += [f"Only the sheet {quoted(title)} was read."] * (len(sheets) > 1)
    return sheets.get(title, [])
