"""Laying out a monitor's wrong facts for a terminal."""

from collections.abc import Iterable

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from citeproof.gateway.v1.report_pb2 import ReportScope
from citeproof.gateway.v1.wrong_fact_pb2 import WrongFact
from citeproof_app.cli.terminal import line
from citeproof_views.monitors import wrong_facts
from citeproof_views.monitors.labels import heading


def render_wrong_facts(title: str, facts: Iterable[WrongFact], scope: ReportScope) -> list[RenderableType]:
    """Return a title and a few lines for each wrong fact, or nothing if there is none."""
    parts: list[RenderableType] = []
    for fact in facts:
        status = line(f"[{wrong_facts.status_name(fact)}]", "red" if wrong_facts.needs_work(fact) else "green")
        parts += ["", Text.assemble(status, " ", line(f"“{fact.text}”")), _details(fact, scope)]
    return ["", line(title, "bold"), *parts[1:]] if parts else []


def _details(fact: WrongFact, scope: ReportScope) -> Table:
    pages = []
    for page in fact.pages:
        pages += [f"{page.url} ({wrong_facts.page_note(page)})", f"“{page.quote}”"]
    lines_by_column = {
        "right_fact": [f"“{wrong_facts.right_fact(fact)}” ({wrong_facts.right_fact_source(fact)})"],
        "how_often": [wrong_facts.how_often(fact), wrong_facts.history(fact, scope)],
        "origins": wrong_facts.origins(fact),
        "spreading_pages": pages,
        "id": [fact.id],
    }
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for column, texts in lines_by_column.items():
        if texts:
            grid.add_row(heading(column), Text("\n").join(line(text) for text in texts))
    return grid
