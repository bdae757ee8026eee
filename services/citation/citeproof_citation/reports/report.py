"""A report, from the sums of its runs."""

from collections.abc import Iterable

from citeproof.citation.v1.citation_pb2 import MakeReportRequest
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.parties import ME, parties_of
from citeproof_citation.reports import details, trend
from citeproof_citation.reports.changes import changes_between
from citeproof_citation.reports.counts import Cell, Column, Counts
from citeproof_citation.reports.slices import places_by, slice_of
from citeproof_citation.reports.sources import add_lists


def make_report(request: MakeReportRequest) -> pb.Report:
    parties, wanted = parties_of(request.targets), request.filter
    tags = {each.text: list(each.tags) for each in request.queries}
    engine, locale, query, tag = wanted.engine, wanted.locale, wanted.query, wanted.tag

    def is_wanted(cell: Cell) -> bool:
        is_tagged = not tag or tag in tags.get(cell.query, ())
        return is_tagged and engine in ("", cell.engine) and locale in ("", cell.locale) and query in ("", cell.query)

    def read(packed: Iterable[bytes]) -> Counts:
        counts = Counts.unpacked(packed, len(parties.all))
        return counts.at([place for place, cell in enumerate(counts.cells) if is_wanted(cell)])

    def of_kind(counts: Counts, *, names_brand: bool) -> pb.Slice:
        places = [place for place, cell in enumerate(counts.cells) if cell.names_brand == names_brand]
        return slice_of("", counts.at(places), parties)

    counts = read(each.counts for each in request.tallies)
    report = pb.Report(
        answers=counts.total(Column.ANSWERS),
        failed=counts.total(Column.FAILED),
        not_shown=counts.total(Column.NOT_SHOWN),
        overall=of_kind(counts, names_brand=False),
        branded=of_kind(counts, names_brand=True) if any(each.names_brand for each in counts.cells) else None,
    )
    for field, figure in report.overall.standings[ME].ListFields():
        if field.message_type:
            getattr(report, field.name).CopyFrom(figure)
    cuts = {
        pb.DIMENSION_ENGINE: report.by_engine,
        pb.DIMENSION_TAG: report.by_tag,
        pb.DIMENSION_LOCALE: report.by_locale,
    }
    for dimension, slices in cuts.items():
        slices.extend(
            slice_of(name, counts.at(at), parties) for name, at in places_by(dimension, counts.cells, tags).items()
        )
    for name, places in places_by(pb.DIMENSION_QUERY, counts.cells, tags).items():
        report.by_query.append(slice_of(name, counts.at(places), parties, with_absent_rivals=False))
        report.by_query[-1].names_brand = counts.cells[places[0]].names_brand
    periods = [read(each.counts) for each in request.periods]
    for period, point in zip(request.periods, trend.points_of(periods, parties), strict=True):
        point.MergeFrom(period.point)
        report.by_period.append(point)
    if len(periods) > 1:
        report.changes.extend(changes_between(trend.latest_of(periods[:-1], parties), periods[-1], parties, tags))
    noted = details.unpacked(each.details for each in request.tallies if each.details)
    add_lists(report, counts, (pair for pair in noted if is_wanted(pair[0])), parties)
    return report
