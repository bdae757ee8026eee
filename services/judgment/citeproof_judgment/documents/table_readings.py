"""Reading a table's cells with their row's and column's titles, without which they mean nothing.

A table is lines whose cells "|" parts, as Markdown and `tables.table_lines` write them. A row whose titles are in doubt
is left to be read as prose, since a figure under no title misleads less than a figure under the wrong one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from citeproof_judgment.documents.prose import LONGEST_SENTENCE, sentence_ranges
from citeproof_judgment.documents.table_rows import RULE
from citeproof_judgment.documents.tables import is_figure, shortened

_LINES_WITH_BARS = re.compile(r"(?:(?<![^\r\n])[^|\r\n]*+\|[^\r\n]*+(?:\r\n?|\n|\Z)){2,}+")
_LINE = re.compile(r"[^\r\n]++")
_BAR = re.compile(r"(?<!\\)\|")
_NUMBER = re.compile(r"[\d.,]++")
_MARKS = {**dict.fromkeys("✓✔✅☑○⭕", "yes"), **dict.fromkeys("✗✘❌✕×", "no")}
_TOTALS = frozenset(["total", "totals", "grandtotal", "overall", "sum", "계", "합계", "총계", "총합계", "전체"])
_MIN_COLUMNS = 3
_MAX_NAME_COLUMNS = 4
_ROWS_COMPARED = 5
# A first row with a longer cell is text laid out in columns.
_LONGEST_HEADER_CELL = 300
# Titles are repeated for each cell, so a small table could be read as a huge text. Rows past this are read as prose.
_MAX_CHARACTERS = 6_000_000


@dataclass(slots=True)
class _Row:
    start: int
    end: int
    cells: list[str]
    # Where each cell starts and ends in the document.
    ranges: list[tuple[int, int]]
    # Markdown's rule follows it, so it is a header for certain.
    is_ruled: bool = False
    # The name of the full-width row that it stands under.
    section: str = ""

    @property
    def has_values(self) -> bool:
        return any(is_figure(cell) or cell in _MARKS for cell in self.cells[1:])


@dataclass(slots=True)
class _Table:
    titles: list[str]
    is_ruled: bool
    rows: list[_Row] = field(default_factory=list)


def cell_readings(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """Yield each row's range, with a reading of each of its cells. A row too long to quote is yielded in pieces."""
    if "|" not in text:
        return
    characters_left = _MAX_CHARACTERS
    for lines in _LINES_WITH_BARS.finditer(text):
        for table in _tables(_rows(text, *lines.span())):
            for row, labels in _labelled(table):
                for start, end, readings in _row_readings(text, row, labels):
                    characters_left -= sum(map(len, readings))
                    if characters_left < 0:
                        return
                    yield start, end, readings


def _rows(text: str, start: int, end: int) -> list[_Row]:
    rows: list[_Row] = []
    for line in _LINE.finditer(text, start, end):
        # Below a header that has its rule, dashes are only empty cells.
        if RULE.fullmatch(line[0]) and (len(rows) == 1 or "--" in line[0]):
            if rows:
                rows[-1].is_ruled = True
            continue
        bars = [bar.start() for bar in _BAR.finditer(text, *line.span())]
        ranges = [(bar + 1, next_bar) for bar, next_bar in pairwise([line.start() - 1, *bars, line.end()])]
        cells = [text[first:last].strip(" *\t\ufe0f\xa0").replace(r"\|", "|") for first, last in ranges]
        if len(cells) > 2 and cells[0] in ("", ">") and not cells[-1]:
            cells = cells[1:-1]
            ranges = ranges[1:-1]
        rows.append(_Row(*line.span(), cells, ranges))
    return rows


def _tables(rows: Sequence[_Row]) -> list[_Table]:
    """Sort lines that follow one another into tables, leaving out those that fit none."""
    tables: list[_Table] = []
    section = ""
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        table = tables[-1] if tables else None
        if table and len(table.titles) > 2 and len(row.cells) <= 2 and not any(row.cells[1:]):
            section = row.cells[0] if _can_name_rows(row.cells[0]) else ""
        elif table is None or _starts_table(row, following, table):
            tables.append(_Table(row.cells, row.is_ruled))
            section = ""
        elif _fit(row, table):
            row.section = section
            table.rows.append(row)
    for table in tables:
        # Markdown needs a header, so converters put an empty one above a table's own.
        if table.rows and not any(table.titles[1:]):
            table.titles = table.rows.pop(0).cells
            table.is_ruled = False
        _take_second_header(table)
    return [table for table in tables if _has_titles(table)]


def _take_second_header(table: _Table) -> None:
    """Move a first row of words into the titles, if it divides them or gives their units and figures follow it."""
    if len(table.rows) < 2 or table.rows[0].has_values or not table.rows[1].has_values:
        return
    second = table.rows[0].cells
    # Where cells can't be merged, a title over two columns is repeated, or is followed by an empty one.
    divides = any(
        title in ("", before) and word and word != word_before
        for (before, word_before), (title, word) in pairwise(zip(table.titles[1:], second[1:], strict=True))
    )
    if not any(second[1:]) or not (divides or not second[0]):
        return
    titles = table.titles[:2]
    for title, word in zip(table.titles[2:], second[2:], strict=True):
        titles.append(title or (titles[-1] if word else ""))
    table.titles = [_joined([shortened(title), word]) for title, word in zip(titles, second, strict=True)]
    del table.rows[0]


def _can_name_rows(text: str) -> bool:
    """Return whether a full-width row is a heading. A sentence there is a remark on the row above."""
    return len(text) <= 80 and not text.endswith((".", "다")) and not text.startswith(("※", "Note", "주:", "주)"))


def _starts_table(row: _Row, following: _Row | None, table: _Table) -> bool:
    if row.is_ruled:
        return True
    if row.has_values or following is None:
        return False
    if len(row.cells) == len(table.titles):
        # Below "Route | Adult | Child" stands "Route | Peak | Off-peak", or "Pass | Child | Adult".
        has_same_corner = bool(row.cells[0]) and row.cells[0] == table.titles[0]
        return has_same_corner or (bool(table.rows) and sorted(row.cells[1:]) == sorted(table.titles[1:]))
    return not table.is_ruled and len(following.cells) == len(row.cells) and following.has_values


def _fit(row: _Row, table: _Table) -> bool:
    """Return whether the row has a cell for each title, after mending what is commonly left out of either."""
    extra = len(row.cells) - len(table.titles)
    if extra == 1 and not (row.cells[0] and row.cells[-1]):  # an outer bar on one side only
        outer = -1 if row.cells[0] else 0
        del row.cells[outer], row.ranges[outer]
    elif extra == 1 and not table.rows and row.has_values:  # the header has no corner
        table.titles.insert(0, "")
    elif extra < 0 and table.is_ruled and len(table.titles) <= 2 * len(row.cells):  # Markdown fills short rows
        row.cells += [""] * -extra
        row.ranges += [(row.end, row.end)] * -extra
    return len(row.cells) == len(table.titles)


def _has_titles(table: _Table) -> bool:
    """Return whether the first row titles the columns, and is not just the first row of figures."""
    if len(table.titles) < _MIN_COLUMNS or not table.rows or max(map(len, table.titles)) > _LONGEST_HEADER_CELL:
        return False
    if table.is_ruled or not table.titles[0]:
        return True
    first_rows = [row.cells for row in table.rows[:_ROWS_COMPARED]]
    with_values = [
        (title, cells)
        for title, *cells in list(zip(table.titles, *first_rows, strict=True))[1:]
        if any(is_figure(cell) or cell in _MARKS for cell in cells)
    ]
    alike = sum(any(_is_same_kind_of_value(title, cell) for cell in cells) for title, cells in with_values)
    return not alike or 2 * alike < len(with_values)


def _is_same_kind_of_value(title: str, cell: str) -> bool:
    if title in _MARKS:
        return cell in _MARKS
    return is_figure(title) and _NUMBER.sub("0", title) == _NUMBER.sub("0", cell)


def _labelled(table: _Table) -> Iterator[tuple[_Row, list[str]]]:
    """Yield each row with the titles of each of its cells. Empty cells and the row's own name get none."""
    if _has_no_row_names(table):
        for row in table.rows:
            yield row, [shortened(title) if cell else "" for title, cell in zip(table.titles, row.cells, strict=True)]
        return
    first = 1 if _is_numbered(table.rows) else 0
    name_columns = slice(first, min(first + _MAX_NAME_COLUMNS, len(table.titles) - 1))
    _fill_down(table.rows, name_columns)
    rows = _in_sections(table.rows, first)
    names = [row.cells[name_columns] for row in rows]
    count = _count_name_columns(rows, names, first)
    titles = [shortened(title) for title in table.titles]
    for row, row_names in zip(rows, names, strict=True):
        parts = [_as_name(titles[first + index], name, index) for index, name in enumerate(row_names[:count])]
        whole_name = _joined(parts)
        labels = []
        for column, title in enumerate(titles):
            name = _joined(parts[: column - first]) if first <= column < first + count else whole_name
            is_read = column != first and row.cells[column] and (column != first + 1 or not _repeats_name(row, first))
            labels.append(", ".join(part for part in (title, row.section, name) if part) if is_read else "")
        yield row, labels


def _has_no_row_names(table: _Table) -> bool:
    """Return whether the first column holds values as the others do, as in price cards that stand side by side.

    There each row is of its own kind: "$10 | $25" above "5 users | 20 users". Rows that figures name are all alike.
    """
    pairs = [row.cells[:2] for row in table.rows if is_figure(row.cells[1])]
    kinds = [(_kind_of_value(first), _kind_of_value(second)) for first, second in pairs]
    alike = [first for first, second in kinds if first == second != "0"]
    return bool(table.titles[0] and alike) and len(set(alike)) == len(alike) and 2 * len(alike) >= len(pairs)


def _kind_of_value(cell: str) -> str:
    return _NUMBER.sub("0", cell).removesuffix("s")


def _repeats_name(row: _Row, first: int) -> bool:
    """Return whether the row's name spans two columns, as "Total" often does."""
    return row.cells[first] == row.cells[first + 1] and not is_figure(row.cells[first])


def _is_numbered(rows: Sequence[_Row]) -> bool:
    """Return whether the first column only counts or ranks the rows, which the second column names."""
    counted = sum(row.cells[0].rstrip(".") == str(number) for number, row in enumerate(rows, 1))
    named = sum(bool(row.cells[1]) and not is_figure(row.cells[1]) for row in rows)
    return len(rows) > 1 and 2 * min(counted, named) > len(rows) and len({row.cells[1] for row in rows}) == len(rows)


def _in_sections(rows: Sequence[_Row], first: int) -> list[_Row]:
    """Return the rows that hold values, each with its section.

    Markdown and CSV have no spans, so a heading there is a row with only its first cell filled. That may as well be a
    row with no values, so it counts as a heading only where rows of one name need it to tell them apart.
    """
    with_values = [row for row in rows if any(row.cells[1:])]
    uses = Counter((row.section, row.cells[first]) for row in with_values)
    heading = ""
    for row in rows:
        if not any(row.cells[1:]):
            heading = row.cells[0] if _can_name_rows(row.cells[0]) else ""
        elif heading and row.cells[first] and uses[row.section, row.cells[first]] > 1:
            row.section = _joined([row.section, heading])
    totals = [row for row in with_values if row.cells[first].lower().replace(" ", "") in _TOTALS]
    if len(totals) == 1:  # of the whole table, and not of its last section
        totals[0].section = ""
    return with_values


def _fill_down(rows: Sequence[_Row], name_columns: slice) -> None:
    """Give a row's empty first cells the names above, if the next column recurs as "Adult" and "Child" do by route."""
    uses = Counter((column, name) for row in rows for column, name in enumerate(row.cells[name_columns]))
    for above, row in pairwise(rows):
        names = row.cells[name_columns]
        filled = next((column for column, name in enumerate(names) if name), 0)
        if uses[filled, names[filled]] > 1 and not is_figure(names[filled]) and above.section == row.section:
            row.cells[name_columns] = above.cells[name_columns][:filled] + names[filled:]


def _count_name_columns(rows: Sequence[_Row], names: Sequence[list[str]], first: int) -> int:
    """Return how many of the first columns it takes to tell the rows apart."""
    best = 1
    most_told_apart = 0
    for count in range(1, max(map(len, names), default=0) + 1):
        keys = {(row.section, *name[:count]) for row, name in zip(rows, names, strict=True) if any(name[:count])}
        column = [row.cells[first + count - 1] for row in rows]
        if count > 1 and 2 * sum(map(is_figure, column)) >= len(column):
            # Figures name rows only as "1 month" and "3 months" do: they recur, or are unlike the values beside them.
            is_unlike = not any(_is_same_kind_of_value(*row.cells[first + count - 1 :][:2]) for row in rows)
            is_name = len(keys) == len(rows) and (is_unlike or 2 * len(set(column)) <= len(rows))
            return count if is_name and len(keys) > most_told_apart else best
        if len(keys) > most_told_apart:
            best = count
            most_told_apart = len(keys)
    return best


def _as_name(title: str, cell: str, index: int) -> str:
    """Return a cell as part of its row's name. A figure keeps its title, lest it pass for the value of another cell."""
    if is_figure(cell) and (index > 0 or _NUMBER.fullmatch(cell)):
        return f"{title} {cell}".strip()
    return shortened(cell)


def _joined(names: Sequence[str]) -> str:
    return " ".join(dict.fromkeys(name for name in names if name))


def _row_readings(text: str, row: _Row, labels: Sequence[str]) -> Iterator[tuple[int, int, list[str]]]:
    cells = list(zip(labels, row.cells, row.ranges, strict=True))
    if row.end - row.start <= LONGEST_SENTENCE and all(label or cell == shortened(cell) for label, cell, _ in cells):
        if readings := [_reading(label, cell) for label, cell, _ in cells if label]:
            yield row.start, row.end, readings
        return
    # Cells without a label, such as the row's name, are left to be read as prose.
    for label, cell, (start, end) in cells:
        if label and cell in _MARKS:
            yield start, end, [_reading(label, cell)]
        elif label:
            for first, last in sentence_ranges(text[start:end]):
                yield start + first, start + last, [_reading(label, text[start + first : start + last])]


def _reading(label: str, cell: str) -> str:
    return f"{label}: {_MARKS.get(cell, cell)}"
