"""A report, from the tallies of its runs."""

from collections.abc import Iterator

from citeproof.citation.v1.citation_pb2 import MakeReportRequest
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.parties import ME, Parties
from citeproof_citation.reports.also_named import UnlistedBrands
from citeproof_citation.reports.changes import changes_in
from citeproof_citation.reports.counts import Column
from citeproof_citation.reports.gaps import find_gaps
from citeproof_citation.reports.reasons import recurring_reasons
from citeproof_citation.reports.selection import Selection
from citeproof_citation.reports.slices import METRIC_FIELDS, TagsByQuery, group_cells, slice_of
from citeproof_citation.reports.sources import add_lists
from citeproof_citation.reports.spans import Span, is_enough
from citeproof_citation.rivals import names_that_may_be_lists, overlaps
from citeproof_common.messages import UserMessage, add_messages, msg

_ANSWERS_TO_DOUBT_A_NAME = 20
_MAX_ALSO_NAMED = 100


def make_report(request: MakeReportRequest) -> pb.Report:
    """Return the figures, trend, changes and lists for the cells that pass the request's filter."""
    selection = Selection(request)
    parties = selection.parties
    report = _report_of_totals(selection)
    _add_slices(report, selection.whole, parties, selection.tags)
    for period, index in zip(request.periods, selection.shown, strict=True):
        point = trend_point(selection.history.span_of(index), parties)
        point.MergeFrom(period.point)
        report.by_period.append(point)
    if len(selection.shown) > 1:
        report.changes.extend(changes_in(selection.history, selection.shown[-1], parties, selection.tags))
        report.has_changed_cells = selection.history.has_changed_cells(selection.shown[-1])
    unlisted = UnlistedBrands(selection.also_named())
    _add_also_named(report, request, selection, unlisted)
    report.reasons.extend(recurring_reasons(selection.reasons(), parties, unlisted, report.also_named))
    report.wrong_facts.extend(selection.work_list().wrong_facts())
    report.gaps.extend(find_gaps(selection.totals, parties, unlisted))
    add_lists(report, selection.totals, selection.details(), parties)
    add_messages(report, "warnings", _left_out_engines(selection))
    if report.answers:
        add_messages(report, "warnings", _doubts_about_brands(selection))
    return report


def trend_point(span: Span, parties: Parties) -> pb.TrendPoint:
    """Return a period's point, which has no figures if too many of its answers are missing."""
    span = span.of_queries(naming_brand=False)
    point = pb.TrendPoint(completeness=span.completeness(), missing_engines=span.failed_engines())
    if is_enough(span.cells, span.is_answered):
        point.slice.CopyFrom(slice_of("", span, parties, with_brands=span.has_enough_brands()))
    else:
        point.slice.answers = span.own.total(Column.ANSWERS)
    return point


def _report_of_totals(selection: Selection) -> pb.Report:
    """Return a report with its overall figures. Queries that name the user's brand are kept apart from them."""
    unbranded = selection.whole.of_queries(naming_brand=False)
    branded = selection.whole.of_queries(naming_brand=True)
    report = pb.Report(
        answers=selection.totals.total(Column.ANSWERS),
        failed=selection.totals.total(Column.FAILED),
        not_shown=selection.totals.total(Column.NOT_SHOWN),
        completeness=unbranded.completeness(),
        overall=slice_of("", unbranded, selection.parties),
        branded=slice_of("", branded, selection.parties) if branded.cells else None,
    )
    own = report.overall.standings[ME]
    for field in METRIC_FIELDS.values():
        if own.HasField(field):
            getattr(report, field).CopyFrom(getattr(own, field))
    if report.overall.answers and not is_enough(unbranded.cells, unbranded.is_answered):
        add_messages(report, "warnings", [_incomplete_warning(report.completeness)])
    return report


def _add_also_named(
    report: pb.Report, request: MakeReportRequest, selection: Selection, unlisted: UnlistedBrands
) -> None:
    unbranded = selection.totals.where(lambda cell: not cell.names_brand)
    report.also_named.extend(unlisted.most_named(unbranded, _MAX_ALSO_NAMED))
    if not report.also_named:
        return
    for period, index in zip(request.periods, selection.shown, strict=True):
        span = selection.history.span_of(index).of_queries(naming_brand=False)
        if span.has_enough_brands():
            unlisted.add_to_trends(
                report.also_named, period.point.slice.name, span.own, selection.also_named_in(period)
            )


def _incomplete_warning(completeness: pb.Completeness) -> UserMessage:
    if completeness.borrowed:
        return msg(
            "Only {answered} of {planned} combinations of query, engine and locale were answered in these dates. "
            "For the others, the overall figures use the nearest answers from other dates.",
            answered=completeness.answered,
            planned=completeness.planned,
        )
    return msg(
        "Only {answered} of {planned} combinations of query, engine and locale have been answered so far. "
        "The overall figures are provisional, and may move when the others are answered.",
        answered=completeness.answered,
        planned=completeness.planned,
    )


def _doubts_about_brands(selection: Selection) -> list[UserMessage]:
    # A report reads no answers, so a name of several words is doubted once many answers have all lacked it.
    has_many_answers = selection.totals.total(Column.ANSWERS) >= _ANSWERS_TO_DOUBT_A_NAME
    mentioned = selection.totals.mentioned_parties()
    lists = names_that_may_be_lists(selection.parties, mentioned, lambda words: has_many_answers)
    return lists + overlaps(selection.parties)


def _left_out_engines(selection: Selection) -> Iterator[UserMessage]:
    planned = {cell.engine for cell in selection.totals.cells}
    counted = {cell.engine for cell in selection.whole.cells}
    for engine in sorted(planned - counted):
        yield msg(
            "{engine} has never answered, so the figures leave it out. They may move once it answers.", engine=engine
        )


def _add_slices(report: pb.Report, span: Span, parties: Parties, tags: TagsByQuery) -> None:
    slices_by_dimension = {
        pb.DIMENSION_ENGINE: report.by_engine,
        pb.DIMENSION_TAG: report.by_tag,
        pb.DIMENSION_LOCALE: report.by_locale,
    }
    for dimension, slices in slices_by_dimension.items():
        for name, indexes in group_cells(dimension, span.cells, tags).items():
            slices.append(slice_of(name, span.select(indexes), parties))
    for query, indexes in group_cells(pb.DIMENSION_QUERY, span.cells, tags).items():
        query_slice = slice_of(query, span.select(indexes), parties, with_absent_rivals=False)
        query_slice.names_brand = span.cells[indexes[0]].names_brand
        report.by_query.append(query_slice)
