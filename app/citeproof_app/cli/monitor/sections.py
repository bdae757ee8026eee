"""A titled table of a monitor's report, for a terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import RenderableType
from rich.table import Column
from rich.text import Text

from citeproof_app.cli import terminal
from citeproof_app.cli.terminal import line
from citeproof_views.formats import NO_VALUE


@dataclass(frozen=True)
class Section:
    """A table. A cell of None is shown as a dash. With no title, it continues the section before it."""

    title: str
    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    # How many rows are shown without --full. None shows them all.
    max_rows: int | None = 8
    # False if the first column holds dates, which are hard to read over two lines.
    wraps_names: bool = True
    note: str = ""


def render_section(section: Section, *, full: bool) -> list[RenderableType]:
    """Return a section after a blank line, or nothing if it has no rows."""
    if not section.rows:
        return []
    shown_rows = section.rows if full else section.rows[: section.max_rows]
    table = terminal.table(*(Column(line(str(title)), overflow="fold") for title in section.header))
    table.columns[0].no_wrap = not section.wraps_names
    for row in shown_rows:
        table.add_row(*(Text(terminal.without_controls(NO_VALUE if cell is None else str(cell))) for cell in row))
    parts: list[RenderableType] = ["", line(section.title, "bold"), table] if section.title else ["", table]
    if hidden_rows := len(section.rows) - len(shown_rows):
        parts.append(Text(f"… +{hidden_rows} (--full)", "dim"))
    if section.note:
        parts.append(line(section.note, "dim"))
    return parts
