"""Queries and tags from CSV, XLSX or text, as people save them."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from citeproof._capped import TooCostly, capped
from citeproof._errors import invalid, quoted
from citeproof._text.files import UnreadableFile, decode
from citeproof.gateway.v1.monitor_service_pb2 import ReadQueriesRequest, ReadQueriesResponse
from citeproof_gateway.monitors.queries import QueryList, tidy

_MOST_BYTES, _MOST_UNPACKED = 10 * 2**20, 64 * 2**20
_MOST_ROWS, _MOST_COLUMNS, _HEADER_WITHIN, _MOST_NOTES = 50_000, 100, 20, 20
# The likelier first.
_QUERY_HEADERS = [
    re.compile(
        rf"(?:(?:top|search|user|ai|인기|연관|상위|검색|사용자) ?)*(?:{words})(?: ?(?:text|내용|\(.*\)))?\W*",
        re.IGNORECASE,
    )
    for words in (
        "prompts?|프롬프트",
        "quer(?:y|ies)|questions?|질문|질의어?|쿼리",
        "keywords?|terms?|phrases?|검색어|키워드",
    )
]
_TAGS = re.compile(
    r"(?:tags?|labels?|categor(?:y|ies)|topics?|groups?|intent|태그|분류|카테고리|주제|그룹) ?\d*(?:\(.*\))?\W*",
    re.IGNORECASE,
)
_TITLE_ROWS = 2
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,4}[.)])\s+")
_DELIMITERS = "\t;,|"
Rows = list[list[str]]


async def read_queries(request: ReadQueriesRequest) -> ReadQueriesResponse:
    try:
        if len(request.content) > _MOST_BYTES:
            raise UnreadableFile(f"it is larger than {_MOST_BYTES // 2**20} MiB")
        return await capped(read_import, request.content, request.name, request.column)
    except (UnreadableFile, TooCostly) as error:
        raise invalid(
            "content", f"can't read {quoted(request.name) if request.name else 'the file'}: {error}"
        ) from None


def read_import(content: bytes, name: str = "", column: str = "") -> ReadQueriesResponse:
    """Raises `UnreadableFile`."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnreadableFile("it is an old or encrypted Excel file; save it as XLSX or CSV")
    notes, named = list[str](), tidy(column).casefold()
    rows = _sheet(content, named, notes) if content.startswith(b"PK\x03\x04") else _table(decode(content), name, named)
    if len(rows) > _MOST_ROWS:
        raise UnreadableFile(f"it has more than {_MOST_ROWS:,} rows")
    # A workbook can show one text in any number of cells.
    if sum(len(cell) for row in rows for cell in row) > _MOST_BYTES:
        raise UnreadableFile(f"its cells hold more than {_MOST_BYTES // 2**20} MiB of text")
    return _queries([[tidy(cell) for cell in row] for row in rows], named, notes)


def _queries(rows: Rows, named: str, notes: list[str]) -> ReadQueriesResponse:
    first, column, tag_columns = _layout(rows, named)
    notes += [
        f"Row {at} is taken for a title."
        for at, row in enumerate(rows[:first], 1)
        if any(row) and not _is_header(row, named)
    ]
    has_header = first and _is_header(rows[first - 1], named)
    if any(sum(map(bool, row)) > 1 for row in rows):
        where = quoted(rows[first - 1][column]) if has_header else f"{column + 1}, since no header was found"
        notes.insert(0, f"The queries are from column {where}.")
    found = QueryList()
    for number, row in enumerate(rows[first:], first + 1):
        if not any(row) or (first and row == rows[first - 1]):
            continue
        text = "".join(row[column : column + 1])
        tags = [each for at in tag_columns if at < len(row) for each in re.split(r"[,;|]|(?:^|\s)#", row[at])]
        if has_header and any(row[len(rows[first - 1]) :]):
            raise UnreadableFile(
                f"row {number} has more cells than its header; put quotes around a cell that holds a separator"
            )
        try:
            if not text:
                notes.append(f"Row {number} has no query.")
            elif not found.add(text, (each for each in tags if first or any(map(str.isalpha, each)))):
                notes.append(f"Row {number} repeats an earlier query.")
        except ValueError as error:
            raise UnreadableFile(f"row {number} {error}") from None
    if not found.all():
        raise UnreadableFile("it holds no query")
    more = [f"There are {len(notes) - _MOST_NOTES} more such rows."] * (len(notes) > _MOST_NOTES)
    return ReadQueriesResponse(queries=found.all(), notes=notes[:_MOST_NOTES] + more)


def _layout(rows: Rows, named: str) -> tuple[int, int, list[int]]:
    """The first row of queries, their column, and the tags'. With no header, queries are in the wordiest column."""
    if (at := _header_of(rows, named)) is not None:
        column = max(range(len(rows[at])), key=lambda place: _likelihood(rows[at][place], named))
        return at + 1, column, [place for place, cell in enumerate(rows[at]) if _TAGS.fullmatch(cell)]
    if named:
        raise UnreadableFile(f"no column is headed {quoted(named)}")
    if rows and any(rows[0]) and all(_TAGS.fullmatch(each) for each in rows[0] if each):
        raise UnreadableFile("its header names tags, and no column of queries")
    letters = Counter[int]()
    for row in rows:
        letters.update({place: sum(map(str.isalpha, cell)) for place, cell in enumerate(row)})
    column = max(letters, key=letters.__getitem__, default=0)
    filled = [(at, sum(map(bool, row))) for at, row in enumerate(rows) if any(row)]
    # A title stands alone, above rows that are all wider or above a gap that no other row has.
    is_narrow = len(filled) > 1 and filled[0][1] == 1
    is_apart = len(filled) > 2 and filled[1][0] > filled[0][0] + 1 and filled[-1][0] - filled[1][0] == len(filled) - 2
    first = filled[1][0] if is_narrow and (is_apart or all(width > 1 for _, width in filled[1:])) else 0
    return first, column, [place for place, count in letters.items() if count and place != column]


def _header_of(rows: Rows, named: str) -> int | None:
    """A title can be "Keywords" too, so it is the row that names most columns. Far down a list, a word is a query."""
    scores = {
        at: sum(bool(_likelihood(cell, named) or _TAGS.fullmatch(cell)) + bool(cell) for cell in row)
        for at, row in enumerate(rows[:_HEADER_WITHIN])
        if _is_header(row, named) and (sum(map(bool, row)) > 1 or sum(map(any, rows[:at])) <= _TITLE_ROWS)
    }
    return max(scores, key=scores.__getitem__, default=None)


def _is_header(row: list[str], named: str) -> bool:
    return any(_likelihood(cell, named) for cell in row)


def _likelihood(cell: str, named: str) -> int:
    """That it heads the queries: 0 for none. `named` is the header that the caller gave, if any."""
    if named:
        return cell.casefold() == named
    return next((len(_QUERY_HEADERS) - at for at, each in enumerate(_QUERY_HEADERS) if each.fullmatch(cell)), 0)


def _table(text: str, name: str, named: str) -> Rows:
    """A comma is often part of a question, so it parts cells only under a header, in a .csv, or on every line."""
    text = re.sub(r"^```\w*$", "", text, flags=re.MULTILINE)  # as a chat gives it
    if declared := re.match(r"\"?sep=(.)\"?\n", text):
        return _cut(text[declared.end() - 1 :], declared[1])
    lines = text.split("\n", _MOST_ROWS + 1)
    top, filled = "\n".join(lines[:_HEADER_WITHIN]), [each for each in lines if each.strip()]
    for delimiter in _DELIMITERS:
        header = max(
            filter(
                lambda row: _is_header(row, named),
                ([tidy(cell) for cell in row] for row in _cut(top, delimiter, strict=False)),
            ),
            key=len,
            default=[],
        )
        if len(header) > 1:
            return _cut(text, delimiter)
    is_table = name.lower().endswith((".csv", ".tsv"))
    is_list = name.lower().endswith(".txt") or any(
        _likelihood(tidy(each).strip('"'), named) for each in lines[:_HEADER_WITHIN]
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
    csv.field_size_limit(_MOST_BYTES)  # or a long cell would pass for an open quotation mark
    try:
        rows.extend(row[:_MOST_COLUMNS] for row in islice(reader, _MOST_ROWS + 1))
    except csv.Error:
        if strict:
            raise UnreadableFile(
                f"row {len(rows) + 1} has a quotation mark that is not closed, or not doubled"
            ) from None
    return rows


def _sheet(content: bytes, named: str, notes: list[str]) -> Rows:
    """The first sheet that has a header, or else the first that has anything."""
    import openpyxl

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(each.file_size for each in archive.infolist()) > _MOST_UNPACKED:
            raise UnreadableFile(f"it unpacks to more than {_MOST_UNPACKED // 2**20} MiB")
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            book, sheets = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True),
                dict[str, Rows](),
            )
            for sheet in (each for each in book.worksheets[:10] if each.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs write them wrongly
                values = islice(sheet.iter_rows(values_only=True, max_col=_MOST_COLUMNS), _MOST_ROWS + 1)
                rows = list(map(_cells, values))
                _fill_merged(rows, archive.read(sheet._worksheet_path))  # type: ignore[attr-defined]
                sheets |= {sheet.title: rows} if any(map(any, rows)) else {}
    except (UnreadableFile, MemoryError):
        raise
    except Exception:  # the library has no base for its failures
        raise UnreadableFile("it is no XLSX workbook, or is cut short") from None
    headed = (
        title
        for title, rows in sheets.items()
        if any(_is_header(list(map(tidy, row)), named) for row in rows[:_HEADER_WITHIN])
    )
    title = next(headed, next(iter(sheets), ""))
    notes += [f"Only the sheet {quoted(title)} was read."] * (len(sheets) > 1)
    return sheets.get(title, [])


def _cells(values: Sequence[object]) -> list[str]:
    """Up to the last that holds anything."""
    width = max((at for at, each in enumerate(values, 1) if each is not None), default=0)
    return ["" if each is None else str(each) for each in values[:width]]


def _fill_merged(rows: Rows, markup: bytes) -> None:
    """A cell that is merged down its column holds for each row. The library shows no merges when it only reads."""
    from openpyxl.utils import column_index_from_string

    filled = set[tuple[int, int]]()
    for letters, first, last in re.findall(rb'mergeCell ref="([A-Z]{1,2})(\d{1,7}):\1(\d{1,7})"', markup):
        column, top = column_index_from_string(letters.decode()) - 1, int(first) - 1
        for at in range(top + 1, min(int(last), len(rows))):
            if (at, column) in filled or column >= len(rows[top]):
                break
            filled.add((at, column))
            rows[at] += [""] * (column + 1 - len(rows[at]))
            rows[at][column] = rows[top][column]
