"""An analysis's table of engines, in a terminal."""

from rich.table import Column, Table
from rich.text import Text

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof_app.cli import terminal
from citeproof_app.cli.analyze.styles import styled_text
from citeproof_app.cli.terminal import line, number_column
from citeproof_views.analysis import all_brands, engines, statements
from citeproof_views.formats import optional_percent, usd
from citeproof_views.i18n import tr, tr_in_context

# The engine, its number of citations, the user's site, and their brand among all brands and among the listed ones.
_STANDING_COLUMNS = 5
_MAX_NARROW_COLUMNS = 4


def engines_table(analysis: pb.Analysis, *, narrow: bool) -> Table | None:
    """Return a row for each engine, without the columns that are empty for all. None if no result has arrived."""
    rows = [_cells(engine, result, analysis) for engine, result in engines.results_in_order(analysis).items()]
    if not rows:
        return None
    columns = _columns(has_rivals=bool(analysis.competitors))
    filled = [index for index in range(len(columns)) if any(row[index] for row in rows)]
    if narrow:
        filled = [index for index in filled if index < _STANDING_COLUMNS][:_MAX_NARROW_COLUMNS]
    table = terminal.table(*(columns[index] for index in filled))
    for row in rows:
        table.add_row(*(row[index] for index in filled))
    if analysis.summary.statement_count and not narrow:
        table.caption = tr(
            "Recall: supported sentences, of all but the unchecked. An uncited sentence lowers it. "
            "Precision: cited pages that support a part of their sentence, of those that could be read."
        )
        table.caption_justify = "left"
    return table


def _columns(*, has_rivals: bool) -> list[Column]:
    return [
        Column(tr("Engine"), overflow="fold", min_width=10),
        number_column(tr_in_context("number of pages", "Cited")),
        Column(tr("Your site")),
        Column(tr("Among all brands")),
        Column(tr("Among listed brands") if has_rivals else tr("Your brand")),
        number_column(tr("Recall")),
        number_column(tr("Precision")),
        number_column(tr_in_context("duration", "Time")),
        number_column(tr("Cost")),
        Column(tr("Model"), overflow="fold"),
    ]


def _cells(engine: str, result: pb.EngineResult, analysis: pb.Analysis) -> list[Text]:
    """Return one engine's cells, in the order of `_columns`."""
    shows_site = result.success and analysis.my_domain.strip()
    shows_brand = result.success and analysis.my_brand.strip()
    has_rivals = bool(analysis.competitors)
    overall = all_brands.standing(result)
    is_verified = bool(statements.verified(result))
    return [
        line(engine),
        _cited_pages(result),
        styled_text(engines.site_standing(result)) if shows_site else Text(),
        styled_text(overall) if shows_brand and overall else Text(),
        styled_text(engines.brand_standing(result, has_rivals=has_rivals)) if shows_brand else Text(),
        Text(statements.recall(result) if is_verified else ""),
        Text(optional_percent(result, "citation_precision") if is_verified else ""),
        Text(engines.response_time(result)),
        Text(usd(result.cost_usd) if result.HasField("cost_usd") else ""),
        line(result.model, "dim"),
    ]


def _cited_pages(result: pb.EngineResult) -> Text:
    if result.success:
        return Text(str(len(result.citations)))
    if result.error_kind == pb.ERROR_KIND_NOT_SHOWN:
        return Text(tr("not shown"), "dim")
    return Text(tr_in_context("status", "failed"), "red")
