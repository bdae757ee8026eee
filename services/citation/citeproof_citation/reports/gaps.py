"""The queries for which others are cited or named, and the user is not."""

from collections.abc import Sequence

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.parties import ME, Parties
from citeproof_citation.reports.also_named import UnlistedBrands
from citeproof_citation.reports.counts import Column, Counts
from citeproof_citation.reports.slices import group_cells

_MAX_LISTED = 100
_MAX_UNLISTED_BRANDS = 5
# A query is a gap if another brand is cited, or named, more than this many times as often as the user.
_GAP_RATIO = 5


def find_gaps(counts: Counts, parties: Parties, unlisted: UnlistedBrands) -> list[pb.Gap]:
    """Return the gaps without their pages, the widest first."""
    gaps = []
    for query, indexes in group_cells(pb.DIMENSION_QUERY, counts.cells, {}).items():
        of_query = counts.select(indexes)
        if of_query.cells[0].names_brand:
            continue
        cited = of_query.numbers[:, :, Column.CITED].sum(axis=0).tolist()
        also_named = unlisted.most_named(of_query, _MAX_UNLISTED_BRANDS)
        own_named_count = of_query.total(Column.OVERALL_NAMED)
        width = 0
        if parties.all[ME].scopes and of_query.total(Column.CITATION_KNOWN):
            width = _width(cited[ME], max(cited[1:], default=0))
        if parties.all[ME].names and also_named:
            width = max(width, _width(own_named_count, also_named[0].answers))
        if width:
            gap = pb.Gap(
                query=query,
                answers=of_query.total(Column.ANSWERS),
                own_count=cited[ME],
                rivals=_cited_rivals(cited, parties),
                also_named=also_named,
                own_named_count=own_named_count,
            )
            gaps.append((width, gap))
    return [gap for _, gap in sorted(gaps, key=lambda pair: -pair[0])[:_MAX_LISTED]]


def _width(own_count: int, other_count: int) -> int:
    """Return by how many answers another brand is ahead, or 0 if that is no gap."""
    return other_count - own_count if other_count > _GAP_RATIO * own_count else 0


def _cited_rivals(cited: Sequence[int], parties: Parties) -> list[pb.CitedSource]:
    rivals = [
        pb.CitedSource(name=party.title, kind=pb.SITE_KIND_RIVAL, count=cited[index], rival=party.title)
        for index, party in enumerate(parties.all)
        if index != ME and cited[index]
    ]
    return sorted(rivals, key=lambda rival: -rival.count)
