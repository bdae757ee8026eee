"""Showing engines as they answer, on standard error."""

import time
from collections.abc import Iterable, Sequence

from rich.console import RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from citeproof import Analysis, EngineArrival, EngineResult
from citeproof_app.cli import terminal
from citeproof_app.cli.analyze.styles import styled_mark, styled_text
from citeproof_views.analysis.engines import failure, response_time
from citeproof_views.i18n import tr, tr_plural


def follow(engines: Sequence[str], events: Iterable[EngineArrival | Analysis], *, last_stage: str) -> Analysis:
    """Show the engines' progress, and return the finished analysis.

    A terminal gets one line per engine that updates itself. A log gets a line as each engine answers.
    `last_stage` says what is done once all have answered.
    """
    console = terminal.console(stderr=True)
    started = time.monotonic()
    spinner = Spinner("dots")
    # `render` runs in a thread of rich's, which does not know the language. So it is given translated text.
    asking = tr("asking")
    finished_rows: dict[str, tuple[Text, Text, Text]] = {}

    def render() -> RenderableType:
        elapsed = f"{time.monotonic() - started:.0f} s"
        grid = Table.grid(padding=(0, 1))
        for engine in engines:
            if engine in finished_rows:
                grid.add_row(*finished_rows[engine])
            else:
                grid.add_row(spinner, terminal.line(engine), Text(f"{asking}, {elapsed}", "dim"))
        if len(finished_rows) == len(engines):
            grid.add_row(spinner, "", Text(f"{last_stage}, {elapsed}", "dim"))
        return grid

    with Live(console=console, get_renderable=render, transient=True, redirect_stdout=False):
        for event in events:
            if isinstance(event, Analysis):
                return event
            finished_rows[event.engine] = _finished_row(event.engine, event.result)
            if not console.is_terminal:
                console.print(Text(" ").join(finished_rows[event.engine]))
    raise AssertionError("the stream ends with the analysis or an error")


def _finished_row(engine: str, result: EngineResult) -> tuple[Text, Text, Text]:
    if not result.success:
        label = failure(result)
        return styled_mark(label), terminal.line(engine), styled_text(label)
    outcome = tr_plural("cites {count} page", "cites {count} pages", len(result.citations))
    if duration := response_time(result):
        outcome += f" ({duration})"
    return Text("✓", "green"), terminal.line(engine), Text(outcome)
