"""Tracing one number of a report back to the answers that it counts.

One `_Subject` is applied to a report's sums, to each run's sums and to single answers. So the total and the list of
answers can't disagree with each other, or with the report.
"""

from collections import defaultdict
from collections.abc import Iterable

from citeproof.citation.v1 import citation_pb2 as rpc
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.monitor_service_pb2 import AnswerStanding, MonitorAnswer
from citeproof_citation.parties import ME, Parties, parties_of
from citeproof_citation.reports.counting import ScoredAnswer, count_answer, no_numbers, score_samples
from citeproof_citation.reports.counts import Cell, Column, Counts, Numbers
from citeproof_citation.reports.details import NO_PARTY, Details, source_key, unpack_details
from citeproof_citation.reports.selection import Selection
from citeproof_citation.reports.slices import METRIC_FIELDS, group_cells, slice_of
from citeproof_citation.reports.spans import NOT_BORROWED, Span
from citeproof_citation.reports.weighting import is_even
from citeproof_common.errors import invalid, quoted
from citeproof_common.messages import get_message, msg, set_message

# The answers that each metric counts.
_COUNTED_COLUMNS = {
    pb.METRIC_UNSPECIFIED: Column.ANSWERS,
    pb.METRIC_CITATION_RATE: Column.CITATION_KNOWN,
    pb.METRIC_BRAND_MENTION_RATE: Column.ANSWERS,
    pb.METRIC_RANK: Column.NAMED,
    pb.METRIC_SHARE_OF_VOICE: Column.NAMES_ANYONE,
}
_HIT_COLUMNS = {pb.METRIC_CITATION_RATE: Column.CITED, pb.METRIC_BRAND_MENTION_RATE: Column.NAMED}


class _Subject:
    """What a figure counts: a column of one party's numbers, or an entry of a list."""

    def __init__(self, figure: pb.Figure, parties: Parties) -> None:
        self._figure = figure
        self.party = _find_rival(figure.rival, parties) if figure.rival else ME
        self.is_in_list = figure.WhichOneof("subject") in ("source", "passed_over", "search")
        self.hit_column = _HIT_COLUMNS.get(figure.metric)
        self.column = _COUNTED_COLUMNS[figure.metric]
        if figure.only_hits and self.hit_column is not None:
            self.column = self.hit_column
        self._source_key = source_key(figure.source.kind, _owner_of(figure.source, parties), figure.source.name)

    def count_in_numbers(self, numbers: Numbers) -> int:
        """Return how many answers of a cell are counted. `numbers` is indexed by party and column."""
        return int(numbers[self.party, self.column])

    def count_in_lists(self, details: Details) -> int:
        """Return how many answers of a cell are counted."""
        if self._figure.HasField("passed_over"):
            return details.passed_over.get(self._figure.passed_over, 0)
        if self._figure.HasField("search"):
            return details.searches.get(self._figure.search, 0)
        return details.sites.get(self._source_key) or details.pages.get(self._source_key, 0)


def explain_figure(request: rpc.ExplainFigureRequest) -> rpc.ExplainFigureResponse:
    """Return a number of a report with its total of answers, and the cells and periods that hold those answers."""
    selection = Selection(request.report)
    subject = _Subject(request.figure, selection.parties)
    if subject.is_in_list:
        return _explain_entry(request.figure, subject, selection)
    period, span = _span_of(request.figure, request.report, selection)
    span = span.select(_cells_in_row(request.figure, span.cells, selection))
    if not request.figure.metric or request.figure.only_hits:  # a plain count borrows nothing
        span = Span.alone(span.own)

    response = rpc.ExplainFigureResponse(total=_total_of(request.figure, subject, span, selection.parties))
    cells_by_lender: dict[int, list[Cell]] = defaultdict(list)
    for cell, lender in zip(span.cells, span.borrowed_from.tolist(), strict=True):
        cells_by_lender[lender].append(cell)
    for lender, cells in cells_by_lender.items():
        is_borrowed = lender != NOT_BORROWED
        response.parts.add(period=lender if is_borrowed else period, cells=_to_protos(cells), is_borrowed=is_borrowed)
    return response


def find_cells(request: rpc.FindCellsRequest) -> rpc.FindCellsResponse:
    """Return, for each run's tally, the cells that may have answers that the figure counts."""
    parties = parties_of(request.targets)
    subject = _Subject(request.figure, parties)
    response = rpc.FindCellsResponse()
    for tally in request.tallies:
        if subject.is_in_list:
            lists = unpack_details([tally.details])
            cells = [cell for cell, details in lists if details.is_partial or subject.count_in_lists(details)]
        else:
            counts = Counts.unpack([tally.counts], len(parties.all))
            rows = zip(counts.cells, counts.numbers, strict=True)
            cells = [cell for cell, numbers in rows if subject.count_in_numbers(numbers)]
        response.runs.add(cells=_to_protos(cells))
    return response


def score_answers(request: rpc.ScoreAnswersRequest) -> list[MonitorAnswer]:
    """Return a row for each answer that the figure's subject counts. With no figure, failures get rows too."""
    parties = parties_of(request.targets)
    subject = _Subject(request.figure, parties)
    rows = []
    for answer in score_samples(request.samples, parties):
        numbers = no_numbers(parties)
        details = Details()
        count_answer(answer, parties, numbers, details)
        is_counted = subject.count_in_lists(details) if subject.is_in_list else subject.count_in_numbers(numbers)
        if is_counted or not request.HasField("figure"):
            rows.append(_row_of(answer, numbers, subject.party, parties))
    return rows


def _explain_entry(figure: pb.Figure, subject: _Subject, selection: Selection) -> rpc.ExplainFigureResponse:
    """Explain the count of a source, a search or a page that was passed over."""
    cells = selection.totals.cells
    if figure.HasField("source") or figure.dimension:  # the other two lists cover every query
        cells = [cells[index] for index in _cells_in_row(figure, cells, selection)]
    wanted = set(cells)
    total = pb.FigureTotal()
    for cell, details in selection.details():
        if cell in wanted:
            total.answers += subject.count_in_lists(details)
            total.is_partial = total.is_partial or details.is_partial
    total.party = selection.parties.all[subject.party].title
    return rpc.ExplainFigureResponse(total=total, parts=[rpc.FigurePart(cells=_to_protos(cells))])


def _span_of(figure: pb.Figure, report: rpc.MakeReportRequest, selection: Selection) -> tuple[int | None, Span]:
    """Return a figure's span, and the index of its period in the history. All the report's runs have no index."""
    if figure.side:
        if len(selection.shown) < 2:
            raise invalid("figure.side", msg("The report has no changes, since it has fewer than two periods."))
        last = selection.shown[-1]
        before, after = selection.history.before_and_after(last)
        return (last - 1, before) if figure.side == pb.CHANGE_SIDE_BEFORE else (last, after)
    if figure.HasField("period_start"):
        for period, index in zip(report.periods, selection.shown, strict=True):
            if period.point.first_run_at == figure.period_start:
                return index, selection.history.span_of(index)
        raise invalid("figure.periodStart", msg("No period of the report starts at this time."))
    return None, selection.whole


def _cells_in_row(figure: pb.Figure, cells: list[Cell], selection: Selection) -> list[int]:
    if figure.is_branded:
        return [index for index, cell in enumerate(cells) if cell.names_brand]
    return group_cells(figure.dimension or pb.DIMENSION_OVERALL, cells, selection.tags).get(figure.name, [])


def _total_of(figure: pb.Figure, subject: _Subject, span: Span, parties: Parties) -> pb.FigureTotal:
    rows = span.filled.numbers[:, subject.party]
    counted = rows[:, subject.column]
    total = pb.FigureTotal(
        party=parties.all[subject.party].title,
        answers=int(counted.sum()),
        borrowed=int(counted[span.borrowed_from != NOT_BORROWED].sum()),
    )
    if subject.hit_column is not None:
        total.hits = int(rows[:, subject.hit_column].sum())
    if figure.metric and not figure.only_hits:
        # The side before a change may consist of borrowed answers alone.
        standing = slice_of("", Span.alone(span.filled), parties).standings[subject.party]
        field = METRIC_FIELDS[figure.metric]
        if standing.HasField(field):
            total.value.CopyFrom(getattr(standing, field))
        total.is_weighted = not is_even(span.filled)
    return total


def _row_of(answer: ScoredAnswer, numbers: Numbers, party: int, parties: Parties) -> MonitorAnswer:
    """Return an answer's row, with the standing of one party. `numbers` counts that answer alone."""
    result = answer.result
    row = MonitorAnswer(
        analysis_id=answer.sample.analysis_id,
        query=answer.cell.query,
        names_brand=answer.cell.names_brand,
        locale=answer.cell.locale,
        engine=answer.cell.engine,
        my_domain_cited=result.my_domain_cited,
        brand_mentioned=result.brand_mentioned,
        cited_urls=[citation.clean_url for citation in result.citations],
        cited_sites=dict.fromkeys(citation.site for citation in result.citations),
    )
    if not answer.standing:
        set_message(row, "error", get_message(result, "error"))
        return row
    row.rivals_cited.extend(parties.all[index].title for index in answer.standing.citations if index != ME)
    counted = numbers[party].tolist()
    is_citation_known = parties.all[party].scopes and counted[Column.CITATION_KNOWN]
    standing = AnswerStanding(
        is_cited=bool(counted[Column.CITED]) if is_citation_known else None,
        mentions=counted[Column.MENTIONS],
        all_mentions=counted[Column.ALL_MENTIONS],
        rank=counted[Column.RANKS],
    )
    row.standing.CopyFrom(standing)
    return row


def _owner_of(source: pb.CitedSource, parties: Parties) -> int:
    if source.rival:
        return _find_rival(source.rival, parties)
    return ME if source.kind == pb.SITE_KIND_OWN else NO_PARTY


def _find_rival(title: str, parties: Parties) -> int:
    for index, party in enumerate(parties.all):
        if index != ME and party.title == title:
            return index
    raise invalid("figure.rival", msg("The monitor has no rival called {name}.", name=quoted(title)))


def _to_protos(cells: Iterable[Cell]) -> list[rpc.Cell]:
    return [rpc.Cell(query=cell.query, locale=cell.locale, engine=cell.engine) for cell in cells]
