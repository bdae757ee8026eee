"""Listing exactly the answers that one number of a report counts, a page at a time."""

from collections import ChainMap, defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing

from citeproof.citation.v1.citation_pb2 import Cell, ExplainFigureRequest, FigurePart, FindCellsRequest
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.monitor_pb2 import Monitor, Run
from citeproof.gateway.v1.monitor_service_pb2 import ListAnswersRequest, ListAnswersResponse, MonitorAnswer
from citeproof_common.errors import invalid
from citeproof_common.messages import msg
from citeproof_gateway.analyze.progress import targets_of
from citeproof_gateway.limits import check_enum
from citeproof_gateway.monitors.reports import answer_pages
from citeproof_gateway.monitors.reports.builder import ReportBuilder, lists_behind
from citeproof_gateway.monitors.reports.filters import normalize_filter
from citeproof_gateway.monitors.reports.periods import Timeline, read_timeline
from citeproof_gateway.monitors.store import MonitorStore, analysis_id

_RUNS_AT_ONCE = 8
_ANALYSES_AT_ONCE = 25
# A query, a locale and an engine.
_CellKey = tuple[str, str, str]
# Whether each cell's answers are borrowed.
_WantedCells = Mapping[_CellKey, bool]


class FigureAnswers:
    """One call for a figure's answers.

    The citation service says which cells and periods the figure counts. Each run's sum then says which of those cells
    have such answers, so that few analyses are read in vain.
    """

    def __init__(
        self, store: MonitorStore, reports: ReportBuilder, monitor: Monitor, request: ListAnswersRequest
    ) -> None:
        _check(request)
        self._store = store
        self._citation = store.peers.citation
        self._reports = reports
        self._monitor = monitor
        self._request = request
        self._figure = request.figure
        self._lists = lists_behind(request.figure, monitor)
        # For an unlisted brand, the names under which the sums count it.
        self._brand_names: Sequence[str] = ()

    async def page(self) -> ListAnswersResponse:
        """Return the figure's total, and a page of its answers, newest run first."""
        size = answer_pages.page_size_of(self._request)
        wanted = normalize_filter(self._request.filter, self._monitor)
        timeline = await read_timeline(self._store, self._monitor, self._request)
        inputs = await self._reports.inputs(self._store, self._monitor, timeline, wanted, self._lists)
        to_explain = ExplainFigureRequest(report=inputs, figure=self._figure)
        explained = await self._citation.call(self._citation.rpc.ExplainFigure, to_explain)
        self._brand_names = explained.brand_names
        response = ListAnswersResponse(total=explained.total)
        response.total.period = _period_name(self._figure, timeline)
        async with aclosing(self._answers(timeline, explained.parts)) as answers:
            async for token, answer in answers:
                if len(response.answers) == size:
                    response.next_page_token = token
                    break
                response.answers.append(answer)
        return response

    async def _answers(
        self, timeline: Timeline, parts: Sequence[FigurePart]
    ) -> AsyncGenerator[tuple[str, MonitorAnswer], None]:
        """Yield the answers from the page's start on, each with the token of a page that would start with it."""
        start_run, start_analysis, start_answer = answer_pages.page_start_of(self._request)
        runs = [(run, cells) for run, cells in _cells_by_run(timeline, parts) if run.number <= start_run]
        for first in range(0, len(runs), _RUNS_AT_ONCE):
            for run, cells in await self._keep_cells_with_answers(runs[first : first + _RUNS_AT_ONCE]):
                start = (start_analysis, start_answer) if run.number == start_run else (0, 0)
                async for number, index, answer in self._answers_of_run(run, cells, first_number=start[0]):
                    if (number, index) >= start:
                        yield f"{run.number}-{number}-{index}", answer

    async def _keep_cells_with_answers(
        self, runs: Sequence[tuple[Run, _WantedCells]]
    ) -> list[tuple[Run, _WantedCells]]:
        targets = targets_of(self._monitor)
        blocks = [[run] for run, _ in runs]
        tallies = await self._reports.sums.get(self._store, targets, blocks, self._lists)
        request = FindCellsRequest(targets=targets, figure=self._figure, tallies=tallies, brand_names=self._brand_names)
        found = await self._citation.call(self._citation.rpc.FindCells, request)
        kept: list[tuple[Run, _WantedCells]] = []
        for (run, wanted), with_answers in zip(runs, found.runs, strict=True):
            cells = {key: wanted[key] for key in map(_key_of, with_answers.cells) if key in wanted}
            if cells:
                kept.append((run, cells))
        return kept

    async def _answers_of_run(
        self, run: Run, cells: _WantedCells, first_number: int
    ) -> AsyncIterator[tuple[int, int, MonitorAnswer]]:
        """Yield a run's counted answers, each with its analysis's number and its index among that one's."""
        locales_by_query: dict[str, set[str]] = defaultdict(set)
        for query, locale, _ in cells:
            locales_by_query[query].add(locale)

        def is_wanted(query: str, planned_locale: str) -> bool:
            return any(answer_pages.may_become(planned_locale, locale) for locale in locales_by_query.get(query, ()))

        numbers = await answer_pages.numbers_to_read(self._store, run, first_number, is_wanted)
        for first in range(0, len(numbers), _ANALYSES_AT_ONCE):
            batch = numbers[first : first + _ANALYSES_AT_ONCE]
            answers_by_id = await self._score(run, batch, cells)
            for number in batch:
                for index, answer in enumerate(answers_by_id.get(analysis_id(run, number), ())):
                    yield number, index, answer

    async def _score(self, run: Run, numbers: Sequence[int], cells: _WantedCells) -> Mapping[str, list[MonitorAnswer]]:
        """Return the counted answers of some analyses, by analysis id and in the order of their engines' names."""
        records = await self._store.analyses(run, numbers)
        answers = await answer_pages.score_records(self._store, self._monitor, records, self._figure, self._brand_names)
        answers_by_id = defaultdict(list)
        for answer in sorted(answers, key=lambda answer: answer.engine):
            if _key_of(answer) in cells:
                answer.is_borrowed = cells[_key_of(answer)]
                answers_by_id[answer.analysis_id].append(answer)
        return answers_by_id


def _check(request: ListAnswersRequest) -> None:
    if request.cites or request.HasField("names_brand"):
        raise invalid("figure", msg("A figure selects its answers by itself. Leave cites and namesBrand out."))
    check_enum(pb.Dimension, request.figure.dimension, "figure.dimension")
    check_enum(pb.Metric, request.figure.metric, "figure.metric")
    check_enum(pb.ChangeSide, request.figure.side, "figure.side")
    if request.figure.dimension == pb.DIMENSION_RIVAL:
        raise invalid("figure.dimension", msg("For a rival's figure, leave the dimension out and name the rival."))


def _cells_by_run(timeline: Timeline, parts: Sequence[FigurePart]) -> list[tuple[Run, _WantedCells]]:
    """Return the runs that the parts draw on, newest first, each with the cells that are wanted of it."""
    runs: dict[int, Run] = {}
    cells_by_number: dict[int, list[dict[_CellKey, bool]]] = defaultdict(list)
    for part in parts:
        cells = dict.fromkeys(map(_key_of, part.cells), part.is_borrowed)
        for run in timeline.all_periods[part.period].runs if part.HasField("period") else timeline.runs:
            runs[run.number] = run
            cells_by_number[run.number].append(cells)
    return [(runs[number], ChainMap(*cells_by_number[number])) for number in sorted(runs, reverse=True)]


def _period_name(figure: pb.Figure, timeline: Timeline) -> str:
    if figure.side and timeline.shown:
        return timeline.shown[-1].name
    return next((period.name for period in timeline.shown if period.runs[0].created_at == figure.period_start), "")


def _key_of(holder: Cell | MonitorAnswer) -> _CellKey:
    return holder.query, holder.locale, holder.engine
