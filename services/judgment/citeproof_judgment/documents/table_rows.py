"""Finding the table that a line of a document's text belongs to. A table is a run of lines with "|" in them."""

import re

# Markdown's line of dashes under a header.
RULE = re.compile(r"[|:\s]*+-[-:|\s]*+")
# A header is looked for no further above a row than this.
_MAX_ROWS = 2000


def line_at(text: str, offset: int) -> tuple[int, int]:
    """Return the range of the line at an offset, without its line break."""
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def is_row(text: str, offset: int) -> bool:
    """Return whether the line at an offset is a table's row."""
    return text.find("|", *line_at(text, offset)) >= 0


def first_row(text: str, offset: int) -> tuple[int, int]:
    """Return the range of the first row of the table that has the row at an offset."""
    start, end = line_at(text, offset)
    for _ in range(_MAX_ROWS):
        if start == 0 or not is_row(text, start - 1):
            break
        start, end = line_at(text, start - 1)
    return start, end


def header_of(text: str, offset: int) -> tuple[int, int] | None:
    """Return the range of the header of the row at an offset. Return None if it is no row, or its table has none.

    The first of two columns' rows may be a fact like the others, as "Based in | Boston" is. It is a header only above
    Markdown's rule, or above a figure that it lacks.
    """
    if not is_row(text, offset):
        return None
    start, end = first_row(text, offset)
    titles = cells_of(text[start:end])
    next_start, next_end = line_at(text, min(end + 1, len(text)))
    below = text[next_start:next_end]
    heads_figures = _has_digit(below) and not _has_digit(" ".join(titles))
    return (start, end) if len(titles) > 2 or RULE.fullmatch(below) or heads_figures else None


def is_header(text: str, offset: int) -> bool:
    """Return whether the line at an offset is a table's header."""
    return header_of(text, offset) == line_at(text, offset)


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip().strip("|").split("|")]


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
