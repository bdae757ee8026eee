"""An analysis in a terminal: the main figures, then facts, brands, verdicts, engines, rivals, sources and warnings."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof_app.cli import terminal, verdicts
from citeproof_app.cli.analyze.brands import brands_section
from citeproof_app.cli.analyze.engines import engines_table
from citeproof_app.cli.analyze.facts import facts_section
from citeproof_app.cli.analyze.sources import answers_in_full, more_hint, pages_section
from citeproof_app.cli.analyze.styles import styled_mark, styled_text
from citeproof_app.cli.terminal import line, number_column
from citeproof_common.summary_counts import fill_missing_counts
from citeproof_common.text.locales import locale_name
from citeproof_views import scored_for
from citeproof_views.analysis import dates, engines, headline, rivals, statements
from citeproof_views.analysis.labels import Figure
from citeproof_views.formats import usd
from citeproof_views.i18n import tr

_MAX_STATEMENTS = 12


def report(analysis: pb.Analysis, *, full: bool, narrow: bool) -> Group:
    """Return the whole analysis. `full` cuts no list short, and adds the answers themselves."""
    fill_missing_counts(analysis)  # an older gateway sends none
    sections: list[RenderableType | None] = [
        _heading(analysis),
        headline_section(analysis),
        facts_section(analysis, full=full),
        brands_section(analysis, full=full, narrow=narrow),
        statements_section(analysis, full=full),
        engines_table(analysis, narrow=narrow),
        _rivals_table(analysis),
        pages_section(analysis, full=full),
        problems_section(analysis),
    ]
    if full:
        sections += answers_in_full(analysis)
    return with_blank_lines(sections)


def with_blank_lines(sections: Iterable[RenderableType | None]) -> Group:
    """Return the sections that are not None, with a blank line between each two."""
    parts: list[RenderableType] = []
    for section in sections:
        if section is None:
            continue
        if parts:
            parts.append("")
        parts.append(section)
    return Group(*parts)


def statements_section(analysis: pb.Analysis, *, full: bool) -> Group | None:
    """Return the statements that need attention, or all with `full`, and then their tally. None if there are none."""
    if not analysis.summary.statement_count:
        return None
    listed = [
        entry for entry in statements.worst_first(analysis) if full or statements.needs_attention(entry.statement)
    ]
    shown = listed if full else listed[:_MAX_STATEMENTS]
    parts: list[RenderableType] = []
    for entry in shown:
        sentence = statements.sentence(entry.statement, analysis.results[entry.engine])
        parts.append(verdicts.judged_statement(entry.statement, sentence, entry.cited_urls, entry.engine))
    if len(shown) < len(listed):
        parts.append(more_hint(len(listed) - len(shown), analysis))
    parts.append(verdicts.tally_line(statements.tally(analysis.summary)))
    if notice := statements.nothing_checked_notice(analysis.summary):
        parts.append(line(notice, "yellow"))
    return Group(*parts)


def problems_section(analysis: pb.Analysis) -> Table | None:
    """Return the engines' failures and warnings, or None if there are none."""
    grid = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for problem in engines.problems(analysis):
        grid.add_row(styled_mark(problem), line(problem.text))
    return grid if grid.rows else None


def _heading(analysis: pb.Analysis) -> Group:
    facts = [tr("analysis {id}", id=analysis.id), terminal.local_time(dates.asked_at(analysis))]
    if rescored_at := dates.rescored_at(analysis):
        facts.append(tr("scored again {time}", time=terminal.local_time(rescored_at)))
    if locale := locale_name(analysis.locale):
        facts.append(locale)
    if analysis.summary.HasField("cost_usd"):
        facts.append(usd(analysis.summary.cost_usd))
    if analysis.reanalysis_of:
        facts.append(tr("answers of {id}", id=analysis.reanalysis_of))
    return Group(
        line(analysis.query, "bold"),
        Text(" · ".join(facts), "dim"),
        *(line(brands, "dim") for brands in scored_for.describe(analysis)),
        *(line(warning, "yellow") for warning in scored_for.warnings(analysis)),
    )


def headline_section(analysis: pb.Analysis) -> Group:
    """Return the main figures, one to a line."""
    summary = analysis.summary
    lines = []
    if waiting := headline.waiting_notice(analysis):
        remedy = tr("This analysis is unfinished. If its process died, `citeproof serve` finishes it.")
        lines.append(line(f"{waiting} {remedy}", "yellow"))
    if no_answer := headline.no_answer_notice(analysis):
        lines.append(styled_text(no_answer))

    figures = headline.figures(analysis)
    for figure in figures:
        lines += _figure_lines(figure)
    if support := headline.brand_support(summary):
        lines.append(Text.assemble(styled_mark(support), " ", support.text))
    if summary.successful_llms and not figures:
        totals = tr(
            "Citations: {citations}. Domains cited: {domains}. Add --domain and --brand to see where you stand.",
            citations=summary.total_citations,
            domains=summary.unique_domains_cited,
        )
        lines.append(Text(totals))
    return Group(*lines)


def _figure_lines(figure: Figure) -> list[Text]:
    sentence = line(figure.sentence)
    sentence.highlight_words([line(figure.subject).plain], "bold")
    lines = [Text.assemble(styled_mark(figure.value), " ", sentence)]
    if figure.caveat:
        lines.append(Text(f"  {figure.caveat}", "yellow"))
    return lines


def _rivals_table(analysis: pb.Analysis) -> Table | None:
    rows = rivals.brand_rows(analysis)
    if not rows:
        return None
    table = terminal.table(
        Column(tr("Listed brands"), overflow="fold", min_width=8),
        number_column(tr("Citation rate")),
        number_column(tr("Average position")),
        number_column(tr("Mentions")),
        number_column(tr("Share of voice")),
    )
    for row in rows:
        name = f"{row.name} ({tr('you')})" if row.is_mine else row.name
        table.add_row(
            line(name),
            row.citation_rate.text,
            row.average_position,
            str(row.mentions),
            row.share_of_voice.text,
            style="bold" if row.is_mine else None,
        )
    return table
