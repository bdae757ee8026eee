"""Cutting the counts by engine, tag, locale and query, and each party's figures in a cut."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.parties import ME, Parties
from citeproof_citation.reports import intervals
from citeproof_citation.reports.counts import Cell, Column, Counts

# By query.
Tags = Mapping[str, Sequence[str]]


def places_by(dimension: pb.Dimension.ValueType, cells: Sequence[Cell], tags: Tags) -> dict[str, list[int]]:
    """A query that names the brand is in no cut but its own."""
    places = defaultdict[str, list[int]](list)
    for place, cell in enumerate(cells):
        names = {
            pb.DIMENSION_OVERALL: [""],
            pb.DIMENSION_ENGINE: [cell.engine],
            pb.DIMENSION_TAG: tags.get(cell.query, ()),
            pb.DIMENSION_LOCALE: [cell.locale],
            pb.DIMENSION_QUERY: [cell.query],
        }[dimension]
        for name in names if dimension == pb.DIMENSION_QUERY or not cell.names_brand else ():
            places[name].append(place)
    return dict(sorted(places.items()))


def slice_of(name: str, counts: Counts, parties: Parties, *, with_absent_rivals: bool = True) -> pb.Slice:
    sums = counts.by_query()
    made = pb.Slice(
        name=name, answers=counts.total(Column.ANSWERS), queries=int((sums[:, ME, Column.ANSWERS] > 0).sum())
    )
    brands = sum(bool(each.names) for each in parties.all)
    for index, party in enumerate(parties.all):
        own = sums[:, index]
        if index == ME or with_absent_rivals or own[:, [Column.CITED, Column.NAMED]].any():
            is_compared = bool(party.names) and brands > 1
            made.standings.add(
                party=party.title,
                is_own=index == ME,
                citation_rate=intervals.rate(own[:, Column.CITED], own[:, Column.TOLD]) if party.scope else None,
                brand_mention_rate=intervals.rate(own[:, Column.NAMED], own[:, Column.ANSWERS])
                if party.names
                else None,
                rank=intervals.rank(own, brands) if is_compared else None,
                share_of_voice=intervals.share_of_voice(own) if is_compared else None,
            )
    return made
