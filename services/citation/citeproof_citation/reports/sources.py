"""The parts of a report that are lists: sources, pages passed over, searches and claims."""

from collections import defaultdict
from collections.abc import Iterable
from typing import cast

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.parties import ME, Parties
from citeproof_citation.reports.counts import Cell, Counts
from citeproof_citation.reports.details import Details, Frequencies, most_frequent, read_source_key

_MAX_LISTED = 100
_MAX_WINNERS = 3


def add_lists(
    report: pb.Report, counts: Counts, details_by_cell: Iterable[tuple[Cell, Details]], parties: Parties
) -> None:
    """Add the lists to a report, and the pages that are cited instead to the gaps that it already has."""
    by_query: dict[str, Details] = defaultdict(Details)
    engines_by_search: dict[str, set[str]] = defaultdict(set)
    for cell, details in details_by_cell:
        by_query[cell.query].add(details)
        for search in details.searches:
            engines_by_search[search].add(cell.engine)

    # Cited sources are counted only for the queries that do not name the user's brand. The other lists are for all.
    branded_queries = {cell.query for cell in counts.cells if cell.names_brand}
    total = Details()
    for query, details in by_query.items():
        if query in branded_queries:
            total.add(Details(passed_over=details.passed_over, searches=details.searches, claims=details.claims))
        else:
            total.add(details)

    report.has_partial_lists = any(details.is_partial for details in by_query.values())
    for kind, count in most_frequent(total.kinds, _MAX_LISTED):
        report.kinds.add(kind=cast("pb.SiteKind.ValueType", int(kind)), count=count)
    report.sites.extend(_top_sources(total.sites, _MAX_LISTED, parties))
    report.pages.extend(_top_sources(total.pages, _MAX_LISTED, parties))
    for gap in report.gaps:
        gap.pages.extend(_winners(by_query[gap.query], parties))
    for url, count in most_frequent(total.passed_over, _MAX_LISTED):
        top_query = max(by_query, key=lambda query: by_query[query].passed_over.get(url, 0))
        page = pb.CitedSource(name=url, kind=pb.SITE_KIND_OWN, count=count)
        report.passed_over.add(query=top_query, page=page, winners=_winners(by_query[top_query], parties))
    for text, count in most_frequent(total.searches, _MAX_LISTED):
        top_query = max(by_query, key=lambda query: by_query[query].searches.get(text, 0))
        report.searches.add(text=text, count=count, engines=sorted(engines_by_search[text]), query=top_query)
    recurring = [claim for claim in total.claims if claim["count"] > 1]
    recurring.sort(key=lambda claim: -claim["count"])
    report.claims.extend(pb.RecurringClaim(**claim) for claim in recurring[:_MAX_LISTED])


def _winners(details: Details, parties: Parties) -> list[pb.CitedSource]:
    """Return the most cited pages that are not the user's."""
    others_pages = {}
    for key, count in details.pages.items():
        _, owner, _ = read_source_key(key)
        if owner != ME:
            others_pages[key] = count
    return _top_sources(others_pages, _MAX_WINNERS, parties)


def _top_sources(frequencies: Frequencies, limit: int, parties: Parties) -> list[pb.CitedSource]:
    sources = []
    for key, count in most_frequent(frequencies, limit):
        kind, owner, name = read_source_key(key)
        rival = parties.all[owner].title if owner > ME else ""
        sources.append(pb.CitedSource(name=name, kind=cast("pb.SiteKind.ValueType", kind), count=count, rival=rival))
    return sources
