"""An analysis's cited pages, and its answers in full, in a terminal."""

from collections.abc import Iterator

from rich.console import Group
from rich.rule import Rule
from rich.table import Column, Table
from rich.text import Text

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.gateway.v1.judgment_pb2 import FactCheck
from citeproof_app.cli import prose, terminal
from citeproof_app.cli.analyze.styles import styled_text
from citeproof_app.cli.terminal import line
from citeproof_views.analysis import engines, facts, sources
from citeproof_views.answers.citations import citation_places, without_own_numbers
from citeproof_views.answers.layout import MAX_CHARACTERS, layout_of
from citeproof_views.answers.pieces import with_additions
from citeproof_views.formats import two_decimals
from citeproof_views.i18n import tr

_MAX_PAGES = 20
_MAX_ADDRESS_WIDTH = 70
_HIGH_CONFIDENCE = 0.7


def pages_section(analysis: pb.Analysis, *, full: bool) -> Group | None:
    """Return the table of cited pages with its legend, or None if nothing is cited."""
    rows = sources.page_rows(analysis)
    if not rows:
        return None
    shown = rows if full else rows[:_MAX_PAGES]
    table = terminal.table(tr("Grade"), Column(tr("Cited page"), overflow="fold"), tr("By, and position"))
    for row in shown:
        # The no-break space keeps an engine and its position on one line.
        cited_by = ", ".join(f"{citation.source}\u00a0#{citation.position}" for citation in row.citations)
        table.add_row(styled_text(row.grade), _page_cell(row, full=full), Text(terminal.without_controls(cited_by)))

    notes = []
    if len(shown) < len(rows):
        notes.append(more_hint(len(rows) - len(shown), analysis))
    if agreement := sources.agreement(analysis):
        notes.append(Text(agreement))
    notes.append(Text(sources.grade_legend(), "dim"))
    return Group(table, "", *notes)


def more_hint(hidden: int, analysis: pb.Analysis) -> Text:
    """Return the line that says how to see the entries that a list leaves out."""
    return Text(sources.more_notice(hidden, analysis))


def answers_in_full(analysis: pb.Analysis) -> Iterator[Group]:
    """Yield each answer's text, with its searches and all of its pages."""
    for engine, result in engines.successful_results(analysis).items():
        grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 1))
        for query in result.search_queries:
            grid.add_row(tr("searched"), line(query))
        for citation in result.citations:
            grid.add_row(tr("cited {positions}", positions=f"#{citation.position}"), _page_details(citation))
        for citation in result.retrieved:
            grid.add_row(tr("only seen"), _page_details(citation))
        title = Rule(line(engine, "bold"), align="left", style="dim")
        yield Group(title, _answer(result, analysis), "", grid)


def _answer(result: pb.EngineResult, analysis: pb.Analysis) -> Text:
    """Return an answer's text, with each citation as its position, such as "[#2]", and each fact check."""
    numbers = [(offset, Text(f"[#{citation.position}]", "cyan")) for offset, citation in citation_places(result)]
    layout = layout_of(result.answer)
    checks = [
        (layout.after_marks(statement.end), _fact_mark(statement.fact_check))
        for statement in result.statements
        if statement.HasField("fact_check") and statement.end <= MAX_CHARACTERS
    ]
    text = prose.render(with_additions(without_own_numbers(layout, result), [*numbers, *checks]))
    if notice := engines.cut_short_notice(result, analysis):
        text.append(f"\n{notice}", "yellow")
    return text


def _fact_mark(check: FactCheck) -> Text:
    return Text.assemble(" [", styled_text(facts.verdict_label(check.verdict)), "]")


def _page_cell(row: sources.PageRow, *, full: bool) -> Text:
    address = line(row.address)
    if not full:
        address.truncate(_MAX_ADDRESS_WIDTH, overflow="ellipsis")
    parts = [address]
    if row.owner:
        parts.append(line(f"({row.owner.name})", "cyan"))
    if row.dead_link:
        parts.append(line(f"({row.dead_link})", "red"))
    return Text(" ").join(parts)


def _page_details(citation: pb.UnifiedCitation) -> Text:
    details = [citation.title]
    is_cited = citation.position > 0
    if is_cited:
        details.append(sources.url_check_detail(citation))
    if citation.HasField("avg_confidence"):
        details.append(_confidence(citation.avg_confidence))
    return Text("  ").join([line(citation.clean_url), line(" · ".join(filter(None, details)), "dim")])


def _confidence(confidence: float) -> str:
    if confidence >= _HIGH_CONFIDENCE:
        return tr("confidence {confidence} (high)", confidence=two_decimals(confidence))
    return tr("confidence {confidence}", confidence=two_decimals(confidence))
