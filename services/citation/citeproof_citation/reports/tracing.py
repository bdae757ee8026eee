"""Tracing one number of a report back to the answers that it counts.

One `Subject` is applied to a report's sums, to each run's sums and to single answers. So the total and the list of
answers can't disagree with each other, or with the report.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from citeproof.citation.v1 import citation_pb2 as rpc
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.monitor_service_pb2 import AnswerStanding, MonitorAnswer
from citeproof_citation.parties import ME, Parties, parties_of
from citeproof_citation.reports.also_named import UnlistedBrands
from citeproof_citation.reports.counting import ScoredAnswer, count_answer, no_numbers, score_samples
from citeproof_citation.reports.counts import Cell, Column, Numbers
from citeproof_citation.reports.details import Details
from citeproof_citation.reports.selection import Selection
from citeproof_citation.reports.slices import BRAND_METRICS, METRIC_FIELDS, group_cells, slice_of
from citeproof_citation.reports.spans import NOT_BORROWED, Span, read_on_both_sides
from citeproof_citation.reports.subjects import Subject
from citeproof_citation.reports.weighting import is_even
from citeproof_common.errors import invalid
from citeproof_common.messages import get_message, msg, set_message


def explain_figure(request: rpc.ExplainFigureRequest) -> rpc.ExplainFigureResponse:
    """Return a number of a report with its total of answers, and the cells and periods that hold those answers."""
    selection = Selection(request.report)
    subject = Subject(request.figure, selection.parties)
    if subject.is_unlisted_brand:
        return _explain_unlisted_brand(request.figure, selection)
    if request.figure.HasField("wrong_fact"):
        return _explain_wrong_fact(request.figure, selection)
    if subject.is_in_details:
        return _explain_entry(request.figure, subject, selection)
    if request.figure.metric in BRAND_METRICS and not request.report.with_brands:
        return rpc.ExplainFigureResponse(total=pb.FigureTotal(party=selection.parties.all[subject.party].title))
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
    subject = Subject(request.figure, parties_of(request.targets), request.brand_names)
    response = rpc.FindCellsResponse()
    for tally in request.tallies:
        response.runs.add(cells=_to_protos(subject.cells_in(tally)))
    return response


def score_answers(request: rpc.ScoreAnswersRequest) -> list[MonitorAnswer]:
    """Return a row for each answer that the figure's subject counts. With no figure, failures get rows too."""
    parties = parties_of(request.targets)
    subject = Subject(request.figure, parties, request.brand_names)
    rows = []
    for answer in score_samples(request.samples, parties):
        numbers = no_numbers(parties)
        details = Details()
        count_answer(answer, parties, numbers, details)
        if subject.is_counted(answer, numbers, details) or not request.HasField("figure"):
            rows.append(_row_of(answer, numbers, subject, parties))
    return rows


def _explain_entry(figure: pb.Figure, subject: Subject, selection: Selection) -> rpc.ExplainFigureResponse:
    """Explain the count of a source, a search or a page that was passed over."""
    cells = selection.totals.cells
    if figure.HasField("source") or figure.dimension:  # the other two lists cover every query
        cells = [cells[index] for index in _cells_in_row(figure, cells, selection)]
    wanted = set(cells)
    total = pb.FigureTotal()
    for cell, details in selection.details():
        if cell in wanted:
            total.answers += subject.count_in_details(details)
            total.is_partial = total.is_partial or details.is_partial
    total.party = selection.parties.all[subject.party].title
    return rpc.ExplainFigureResponse(total=total, parts=[rpc.FigurePart(cells=_to_protos(cells))])


def _explain_unlisted_brand(figure: pb.Figure, selection: Selection) -> rpc.ExplainFigureResponse:
    """Explain how many answers name an unlisted brand. The figure may give any of its spellings."""
    tables = selection.also_named()
    brand = UnlistedBrands(tables).find(figure.also_named)
    if brand is None:
        return rpc.ExplainFigureResponse(total=pb.FigureTotal(party=figure.also_named))
    cells = list(tables)
    cells = [cells[index] for index in _cells_in_row(figure, cells, selection)]
    return rpc.ExplainFigureResponse(
        total=pb.FigureTotal(party=brand.name, answers=sum(tables[cell].count(brand.keys) for cell in cells)),
        parts=[rpc.FigurePart(cells=_to_protos(cells))],
        also_named=pb.AlsoNamed(name=brand.name, other_spellings=brand.other_spellings),
        brand_names=brand.keys,
    )


def _explain_wrong_fact(figure: pb.Figure, selection: Selection) -> rpc.ExplainFigureResponse:
    """Explain how many answers have a wrong fact. The work list covers every query, and has no rows."""
    work_list = selection.work_list()
    wrong_fact = work_list.find(figure.wrong_fact)
    total = pb.FigureTotal(party=selection.parties.all[ME].title, answers=wrong_fact.count if wrong_fact else 0)
    return rpc.ExplainFigureResponse(
        total=total,
        parts=[rpc.FigurePart(cells=_to_protos(selection.totals.cells))] if wrong_fact else [],
        wrong_fact=wrong_fact,
        wordings=work_list.wordings(figure.wrong_fact),
    )


def _span_of(figure: pb.Figure, report: rpc.MakeReportRequest, selection: Selection) -> tuple[int | None, Span]:
    """Return a figure's span, and the index of its period in the history. All the report's runs have no index."""
    if figure.side:
        if len(selection.shown) < 2:
            raise invalid("figure.side", msg("The report has no changes, since it has fewer than two periods."))
        last = selection.shown[-1]
        before, after = selection.history.before_and_after(last)
        if figure.metric in BRAND_METRICS:
            read = np.flatnonzero(read_on_both_sides(before, after)).tolist()
            before, after = before.select(read), after.select(read)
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


def _total_of(figure: pb.Figure, subject: Subject, span: Span, parties: Parties) -> pb.FigureTotal:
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
        weighed = span.filled.among_all_brands() if figure.metric in BRAND_METRICS else span.filled
        total.is_weighted = not is_even(weighed)
    return total


def _row_of(answer: ScoredAnswer, numbers: Numbers, subject: Subject, parties: Parties) -> MonitorAnswer:
    """Return an answer's row, with the standing of the subject's brand. `numbers` counts that answer alone."""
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
    if not subject.is_unlisted_brand:
        row.standing.CopyFrom(_among_listed(numbers, subject.party, parties))
    row.standing.has_brands = result.has_brands
    row.standing.all_brands_mentions = answer.standing.all_brands_mentions
    if brand := subject.brand_in(answer.standing):
        row.standing.overall_rank = brand.rank
        row.standing.overall_mentions = brand.mention_count
        row.standing.stance = brand.stance
        row.standing.quote = brand.quote
    return row


def _among_listed(numbers: Numbers, party: int, parties: Parties) -> AnswerStanding:
    counted = numbers[party].tolist()
    is_citation_known = parties.all[party].scopes and counted[Column.CITATION_KNOWN]
    return AnswerStanding(
        is_cited=bool(counted[Column.CITED]) if is_citation_known else None,
        mentions=counted[Column.MENTIONS],
        all_mentions=counted[Column.ALL_MENTIONS],
        rank=counted[Column.RANKS],
    )


def _to_protos(cells: Iterable[Cell]) -> list[rpc.Cell]:
    return [rpc.Cell(query=cell.query, locale=cell.locale, engine=cell.engine) for cell in cells]
