"""Putting a report together from the sums of its runs."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from citeproof.citation.v1.citation_pb2 import (
    ExplainFigureRequest,
    ExplainFigureResponse,
    MakeReportRequest,
    PeriodTallies,
    Targets,
)
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.monitor_pb2 import Monitor, Run
from citeproof.gateway.v1.monitor_service_pb2 import GetReportRequest, ReportFilter
from citeproof.persistence.v1.persistence_pb2 import KIND_MONITOR
from citeproof_common.messages import UserMessage, add_messages, get_message, get_messages, msg, msg_plural, set_message
from citeproof_gateway.analyze.progress import targets_of
from citeproof_gateway.monitors import findings
from citeproof_gateway.monitors.reports import page_facts
from citeproof_gateway.monitors.reports.block_sums import BlockSums, blocks_of
from citeproof_gateway.monitors.reports.filters import normalize_filter
from citeproof_gateway.monitors.reports.periods import Period, Timeline, read_timeline
from citeproof_gateway.monitors.reports.reasons import why_no_figures
from citeproof_gateway.monitors.reports.scope import scope_of
from citeproof_gateway.monitors.store import MonitorStore

_LISTS_BY_SUBJECT = {
    "source": "details",
    "passed_over": "details",
    "search": "details",
    "also_named": "also_named",
    "wrong_fact": "wrong_facts",
}


class ReportBuilder:
    def __init__(self) -> None:
        self.sums = BlockSums()

    async def build(
        self, store: MonitorStore, monitor: Monitor, request: GetReportRequest, ending_run_id: str = ""
    ) -> pb.Report:
        """Return the report of the runs that have ended, and of the one with `ending_run_id`, which is about to."""
        wanted = normalize_filter(request.filter, monitor)
        timeline = await read_timeline(store, monitor, request, ending_run_id)
        inputs = await self.inputs(store, monitor, timeline, wanted, lists_of(monitor))
        report = (await store.peers.citation.call(store.peers.citation.rpc.MakeReport, inputs)).report
        report.runs = len(timeline.runs)
        report.runs_to_rescore = len(findings.runs_lacking(timeline.runs, monitor))
        report.scope.CopyFrom(scope_of(monitor, request, wanted, timeline.runs))
        report.markers.extend(_markers(timeline.runs))
        for point, period in zip(report.by_period, timeline.shown, strict=True):
            if not point.slice.standings:
                set_message(point, "reason", why_no_figures(point, period.runs, wanted.engine))
        add_messages(report, "warnings", _warnings(report, timeline.runs, is_running=timeline.is_running))
        await page_facts.add_stored_facts(store, monitor, report)
        if request.inspect_pages and not monitor.is_example:
            await page_facts.inspect_pages(store, monitor, report)
        return report

    async def look_up(self, store: MonitorStore, monitor: Monitor, figure: pb.Figure) -> ExplainFigureResponse:
        """Find an unlisted brand or a wrong fact in a monitor's whole history, however rare it is."""
        timeline = await read_timeline(store, monitor, GetReportRequest())
        inputs = await self.inputs(store, monitor, timeline, ReportFilter(), lists_behind(figure, monitor))
        request = ExplainFigureRequest(report=inputs, figure=figure)
        return await store.peers.citation.call(store.peers.citation.rpc.ExplainFigure, request)

    async def inputs(
        self, store: MonitorStore, monitor: Monitor, timeline: Timeline, wanted: ReportFilter, lists: Sequence[str]
    ) -> MakeReportRequest:
        """Return the sums from which the citation service makes a report, with only some of their lists."""
        targets = targets_of(monitor)
        tallies = await self.sums.get(store, targets, blocks_of(timeline.runs), lists)
        lists_with_trends = [name for name in lists if name == "also_named"]
        periods = iter(await self._period_sums(store, targets, timeline.all_periods, lists_with_trends))
        marks = (await store.record(KIND_MONITOR, monitor.id)).monitor_state.marks if "wrong_facts" in lists else []
        return MakeReportRequest(
            targets=targets,
            queries=monitor.queries,
            filter=wanted,
            tallies=tallies,
            earlier=list(islice(periods, len(timeline.earlier))),
            periods=list(islice(periods, len(timeline.shown))),
            later=list(periods),
            with_brands=monitor.find_brands,
            marks=marks,
        )

    async def _period_sums(
        self, store: MonitorStore, targets: Targets, periods: Sequence[Period], lists: Sequence[str]
    ) -> list[PeriodTallies]:
        """Return each period's counts and `lists`. The sums of all the periods are read in one call."""
        blocks_by_period = [blocks_of(period.runs) for period in periods]
        all_blocks = [block for blocks in blocks_by_period for block in blocks]
        sums = iter(await self.sums.get(store, targets, all_blocks, lists))
        result = []
        for (name, runs), blocks in zip(periods, blocks_by_period, strict=True):
            point = pb.TrendPoint(first_run_at=runs[0].created_at, last_run_at=runs[-1].created_at)
            point.slice.name = name
            tallies = list(islice(sums, len(blocks)))
            counts, also_named = [tally.counts for tally in tallies], [tally.also_named for tally in tallies]
            result.append(PeriodTallies(point=point, counts=counts, also_named=also_named))
        return result


def lists_of(monitor: Monitor) -> list[str]:
    """Return the lists of the sums that a monitor's report shows. Earlier runs may have others."""
    lists = ["details"]
    if monitor.find_brands:
        lists += ["also_named", "reasons"]
    if monitor.facts:
        lists.append("wrong_facts")
    return lists


def lists_behind(figure: pb.Figure, monitor: Monitor) -> list[str]:
    """Return the list of the sums in which a figure is counted, if it is in one that the monitor's report shows."""
    needed = _LISTS_BY_SUBJECT.get(figure.WhichOneof("subject") or "")
    return [name for name in lists_of(monitor) if name == needed]


def _markers(runs: Sequence[Run]) -> Iterator[pb.Marker]:
    """Yield a marker wherever a run's engines, locales, queries or models differ from those before it."""
    last_models: dict[str, str] = {}
    for index, run in enumerate(runs):
        previous = runs[max(index - 1, 0)]
        marker = partial(pb.Marker, run_id=run.id, at=run.created_at)
        before = {engine.engine: engine.model or "?" for engine in previous.engines}
        after = {engine.engine: engine.model or "?" for engine in run.engines}
        for name in sorted(before.keys() ^ after.keys()):
            yield marker(engine=name, old_model=before.get(name, ""), new_model=after.get(name, ""))
        if set(run.locales) != set(previous.locales):
            yield marker(locales_changed=True)
        if run.queries_added or run.queries_removed:
            yield marker(queries_added=run.queries_added, queries_removed=run.queries_removed)
        for engine in run.engines:
            if engine.model and last_models.setdefault(engine.engine, engine.model) != engine.model:
                yield marker(engine=engine.engine, old_model=last_models[engine.engine], new_model=engine.model)
                last_models[engine.engine] = engine.model


def _warnings(report: pb.Report, runs: Sequence[Run], *, is_running: bool) -> Iterator[UserMessage]:
    if is_running:
        yield msg("A run is under way. It will be counted when it has ended.")
    if report.runs_to_rescore:
        yield msg_plural(
            "{count} run lacks the brands or the fact checks that the monitor now asks for. "
            "Rescore the monitor to add them. No engine is asked.",
            "{count} runs lack the brands or the fact checks that the monitor now asks for. "
            "Rescore the monitor to add them. No engine is asked.",
            report.runs_to_rescore,
        )
    if report.answers and not report.overall.answers:
        yield msg("Every query here names the brand, so the figures are shown separately.")
    if runs and not (report.answers or report.failed or report.not_shown):
        yield msg("No answer fits the filter.")
    last = report.by_period[-1] if report.by_period else pb.TrendPoint()
    if last.reason:
        yield msg("No figures for {period}. {reason}", period=last.slice.name, reason=get_message(last, "reason"))
    elif len(report.by_period) > 1 and last.slice.answers and not report.changes:
        yield msg("The last period shares too few questions with the earlier ones, so nothing can be compared.")
    if runs:
        for warning in _run_warnings(runs[-1]):
            yield msg("Run {number}: {warning}", number=runs[-1].number, warning=warning)


def _run_warnings(run: Run) -> Iterator[UserMessage]:
    yield from get_messages(run, "warnings")
    for engine in run.engines:
        if engine.failed and not engine.stopped_for:
            yield msg(
                "{engine} failed {failed} of {asked} times. Those answers count as missing, not as uncited.",
                engine=engine.engine,
                failed=engine.failed,
                asked=engine.asked,
            )
