"""The parts of a report that are lists: sources, gaps, pages passed over, searches and claims."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import cast

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.parties import ME, Parties
from citeproof_citation.reports.counts import Cell, Column, Counts
from citeproof_citation.reports.details import Details, Frequencies, most_frequent, read_source_key
from citeproof_citation.reports.slices import places_by

_LISTED, _WINNERS = 100, 3
# A rival that is cited this many times as often as the user makes a gap.
_FAR_AHEAD = 5


def add_lists(report: pb.Report, counts: Counts, noted: Iterable[tuple[Cell, Details]], parties: Parties) -> None:
    by_query, engines = defaultdict[str, Details](Details), defaultdict[str, set[str]](set)
    for cell, each in noted:
        by_query[cell.query].add(each)
        for search in each.searches:
            engines[search].add(cell.engine)
    branded, unbranded, everything = {each.query for each in counts.cells if each.names_brand}, Details(), Details()
    for query, each in by_query.items():
        everything.add(Details(passed_over=each.passed_over, searches=each.searches, claims=each.claims))
        if query not in branded:
            unbranded.add(Details(each.kinds, each.sites, each.pages))

    def leading(name: str, key: str) -> str:
        return max(by_query, key=lambda query: getattr(by_query[query], name).get(key, 0))

    for kind, count in most_frequent(unbranded.kinds, _LISTED):
        report.kinds.add(kind=cast("pb.SiteKind.ValueType", int(kind)), count=count)
    report.sites.extend(_sources(unbranded.sites, _LISTED, parties))
    report.pages.extend(_sources(unbranded.pages, _LISTED, parties))
    report.gaps.extend(_gaps(counts, by_query, parties))
    for url, count in most_frequent(everything.passed_over, _LISTED):
        query, page = leading("passed_over", url), pb.CitedSource(name=url, kind=pb.SITE_KIND_OWN, count=count)
        report.passed_over.add(query=query, page=page, winners=_winners(by_query[query], parties))
    for text, count in most_frequent(everything.searches, _LISTED):
        report.searches.add(text=text, count=count, engines=sorted(engines[text]), query=leading("searches", text))
    recurring = sorted((each for each in everything.claims if each["count"] > 1), key=lambda each: -each["count"])
    report.claims.extend(pb.RecurringClaim(**each) for each in recurring[:_LISTED])


def _gaps(counts: Counts, by_query: Mapping[str, Details], parties: Parties) -> list[pb.Gap]:
    gaps = []
    for query, places in places_by(pb.DIMENSION_QUERY, counts.cells, {}).items() if parties.all[ME].scope else ():
        sums = counts.numbers[places].sum(axis=0)
        own, *others = sums[:, Column.CITED].tolist()
        is_told = sums[ME, Column.TOLD] and not counts.cells[places[0]].names_brand
        if is_told and max(others, default=0) > _FAR_AHEAD * own:
            rivals = [
                pb.CitedSource(name=party.title, kind=pb.SITE_KIND_RIVAL, count=count, rival=party.title)
                for party, count in sorted(zip(parties.all[1:], others, strict=True), key=lambda pair: -pair[1])
                if count
            ]
            pages, answers = _winners(by_query[query], parties), int(sums[ME, Column.ANSWERS])
            gaps.append(pb.Gap(query=query, answers=answers, own_count=own, rivals=rivals, pages=pages))
    return sorted(gaps, key=lambda each: each.own_count - each.rivals[0].count)[:_LISTED]


def _winners(noted: Details, parties: Parties) -> list[pb.CitedSource]:
    return _sources(
        {key: count for key, count in noted.pages.items() if read_source_key(key)[1] != ME}, _WINNERS, parties
    )


def _sources(frequencies: Frequencies, most: int, parties: Parties) -> list[pb.CitedSource]:
    listed = []
    for key, count in most_frequent(frequencies, most):
        kind, party, name = read_source_key(key)
        rival = parties.all[party].title if party > ME else ""
        listed.append(pb.CitedSource(name=name, kind=cast("pb.SiteKind.ValueType", kind), count=count, rival=rival))
    return listed
