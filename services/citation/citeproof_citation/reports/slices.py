"""Grouping cells by engine, tag, locale or query, and each party's figures in such a group."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.parties import ME, Parties
from citeproof_citation.reports import intervals
from citeproof_citation.reports.counts import Cell, Column, Numbers
from citeproof_citation.reports.spans import Span
from citeproof_citation.reports.weighting import weigh_equally

TagsByQuery = Mapping[str, Sequence[str]]
MetricField = Literal[
    "citation_rate",
    "brand_mention_rate",
    "rank",
    "share_of_voice",
    "overall_rank",
    "overall_share_of_voice",
    "recommended_rate",
    "warned_rate",
]
# Each metric's field in a Standing and in a Report.
METRIC_FIELDS: dict[pb.Metric.ValueType, MetricField] = {
    pb.METRIC_CITATION_RATE: "citation_rate",
    pb.METRIC_BRAND_MENTION_RATE: "brand_mention_rate",
    pb.METRIC_RANK: "rank",
    pb.METRIC_SHARE_OF_VOICE: "share_of_voice",
    pb.METRIC_OVERALL_RANK: "overall_rank",
    pb.METRIC_OVERALL_SHARE_OF_VOICE: "overall_share_of_voice",
    pb.METRIC_RECOMMENDED_RATE: "recommended_rate",
    pb.METRIC_WARNED_RATE: "warned_rate",
}
# The metrics that count only the answers that were read for brands.
BRAND_METRICS = (
    pb.METRIC_OVERALL_RANK,
    pb.METRIC_OVERALL_SHARE_OF_VOICE,
    pb.METRIC_RECOMMENDED_RATE,
    pb.METRIC_WARNED_RATE,
)


def group_cells(dimension: pb.Dimension.ValueType, cells: Sequence[Cell], tags: TagsByQuery) -> dict[str, list[int]]:
    """Return the indexes of the cells for each engine, tag, locale or query, sorted by name.

    A query that names the user's brand is in its own query's group, and in no other.
    """
    groups: dict[str, list[int]] = defaultdict(list)
    for index, cell in enumerate(cells):
        if cell.names_brand and dimension != pb.DIMENSION_QUERY:
            continue
        names_by_dimension = {
            pb.DIMENSION_OVERALL: [""],
            pb.DIMENSION_ENGINE: [cell.engine],
            pb.DIMENSION_TAG: tags.get(cell.query, ()),
            pb.DIMENSION_LOCALE: [cell.locale],
            pb.DIMENSION_QUERY: [cell.query],
        }
        for name in names_by_dimension[dimension]:
            groups[name].append(index)
    return dict(sorted(groups.items()))


def count_brands(parties: Parties) -> int:
    """Return how many parties have a name, and so can be mentioned and ranked."""
    return sum(1 for party in parties.all if party.names)


def slice_of(
    name: str, span: Span, parties: Parties, *, with_absent_rivals: bool = True, with_brands: bool = True
) -> pb.Slice:
    """Return each party's figures over a span's cells. An absent rival is one that no answer cites or names."""
    answer_counts = span.own.by_query()[:, ME, Column.ANSWERS]
    result = pb.Slice(name=name, answers=int(answer_counts.sum()), queries=int((answer_counts > 0).sum()))
    # Borrowed answers only fill gaps. They make no figure by themselves.
    sums = weigh_equally(span.filled if result.answers else span.own).by_query()
    brand_sums = None
    if with_brands and span.own.has_brands():
        brand_sums = weigh_equally(span.filled.among_all_brands()).by_query()
    brand_count = count_brands(parties)
    for index, party in enumerate(parties.all):
        rows = sums[:, index]
        if index != ME and not with_absent_rivals and not rows[:, [Column.CITED, Column.NAMED]].any():
            continue
        cited, known = rows[:, Column.CITED], rows[:, Column.CITATION_KNOWN]
        named, answers = rows[:, Column.NAMED], rows[:, Column.ANSWERS]
        is_ranked = bool(party.names) and brand_count > 1
        standing = result.standings.add(
            party=party.title,
            is_own=index == ME,
            citation_rate=intervals.rate(cited, known) if party.scopes else None,
            brand_mention_rate=intervals.rate(named, answers) if party.names else None,
            rank=intervals.rank(rows, brand_count) if is_ranked else None,
            share_of_voice=intervals.share_of_voice(rows) if is_ranked else None,
        )
        if brand_sums is not None and party.names:
            standing.MergeFrom(_brand_figures(brand_sums[:, index]))
    return result


def _brand_figures(rows: Numbers) -> pb.Standing:
    """Return a party's figures among all brands. `rows` has its sums for each query."""
    return pb.Standing(
        overall_rank=intervals.overall_rank(rows),
        overall_share_of_voice=intervals.share_of_voice(rows),
        recommended_rate=intervals.rate(rows[:, Column.RECOMMENDED], rows[:, Column.STANCE_KNOWN]),
        warned_rate=intervals.rate(rows[:, Column.WARNED], rows[:, Column.STANCE_KNOWN]),
    )
