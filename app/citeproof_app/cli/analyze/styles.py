"""The terminal's colours for an analysis's labels."""

from collections.abc import Sequence

from rich.table import Column, Table
from rich.text import Text

from citeproof_app.cli.terminal import line
from citeproof_views.analysis.labels import Label, Tone

_STYLES = {Tone.GOOD: "green", Tone.BAD: "red", Tone.WARNING: "yellow", Tone.NEUTRAL: ""}


def styled_text(label: Label) -> Text:
    return line(label.text, _STYLES[label.tone])


def styled_mark(label: Label) -> Text:
    return Text(label.mark or "-", _STYLES[label.tone])


def marked_entry(label: Label, lines: Sequence[Text]) -> Table:
    """Return a label's mark, with the lines beside it and a blank line after them."""
    grid = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    grid.add_row(styled_mark(label), Text("\n").join([*lines, Text()]))
    return grid
