"""Every brand that an analysis's answers name, in a terminal."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof_app.cli import terminal
from citeproof_app.cli.analyze.sources import more_hint
from citeproof_app.cli.analyze.styles import marked_entry, styled_text
from citeproof_app.cli.terminal import line, number_column
from citeproof_views.analysis import all_brands
from citeproof_views.i18n import tr

_MAX_BRANDS = 15


def brands_section(analysis: pb.Analysis, *, full: bool, narrow: bool) -> Group | None:
    """Return the table of all brands, and what each answer says of the user's, or with `full` of every brand."""
    if not analysis.summary.answers_with_brands:
        return None
    parts: list[RenderableType] = []
    if rows := all_brands.total_rows(analysis):
        shown = [row for index, row in enumerate(rows) if full or row.is_mine or index < _MAX_BRANDS]
        parts.append(_totals_table(shown, narrow=narrow))
        if len(shown) < len(rows):
            parts.append(more_hint(len(rows) - len(shown), analysis))
        parts.append("")
        parts += [_opinion(opinion) for opinion in all_brands.opinions(analysis) if full or opinion.is_mine]
        parts.append(line(all_brands.legend(), "dim"))
        if not full:
            hint = tr("For what the answers say of each brand, run: citeproof show {id} --full", id=analysis.id)
            parts.append(line(hint, "dim"))
    if notice := all_brands.coverage_notice(analysis):
        parts.append(line(notice, "yellow"))
    return Group(*parts)


def _totals_table(rows: Sequence[all_brands.TotalRow], *, narrow: bool) -> Table:
    table = terminal.table(
        Column(tr("All brands"), overflow="fold", min_width=8),
        number_column(tr("Average rank")),
        number_column(tr("Share of voice")),
        Column(tr("Stance"), overflow="fold"),
    )
    if not narrow:
        table.add_column(tr("Named by"), overflow="fold")
    for row in rows:
        stances = [Text.assemble(styled_text(stance), ": ", line(", ".join(by))) for stance, by in row.stances]
        cells = [
            line(f"{row.name} ({row.kind})"),
            Text(row.average_rank),
            Text(row.share.text),
            Text("\n").join(stances),
        ]
        if not narrow:
            cells.append(line(", ".join(row.named_by)))
        table.add_row(*cells, style="bold" if row.is_mine else None)
    return table


def _opinion(opinion: all_brands.Opinion) -> Table:
    brand = line(f"{opinion.name} ({opinion.kind}), {opinion.place}", "bold")
    lines = [Text.assemble(line(opinion.engine, "cyan"), ": ", brand, ", ", styled_text(opinion.stance))]
    if opinion.quote:
        lines.append(line(f"“{opinion.quote}”"))
    lines += [line(tr("For: {reason}", reason=reason), "dim") for reason in opinion.reasons_for]
    lines += [line(tr("Against: {reason}", reason=reason), "dim") for reason in opinion.reasons_against]
    return marked_entry(opinion.stance, lines)
