"""Putting a report together."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from itertools import groupby, islice
from zoneinfo import ZoneInfo

from citeproof.citation.v1.citation_pb2 import MakeReportRequest
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.monitor_pb2 import Monitor, Run
from citeproof.gateway.v1.monitor_service_pb2 import GetReportRequest
from citeproof_gateway.analyze.progress import targets_of
from citeproof_gateway.limits import check_enum
from citeproof_gateway.monitors.history import History
from citeproof_gateway.monitors.reports import pages, scope
from citeproof_gateway.monitors.reports.tallies import Tallies, blocks_of

_MOST_PERIODS = 40
_NAMES = {pb.PERIOD_DAY: "%Y-%m-%d", pb.PERIOD_WEEK: "%G-W%V", pb.PERIOD_MONTH: "%Y-%m"}


class Reporting:
    def __init__(self) -> None:
        self.tallies = Tallies()

    async def report(
        self, history: History, monitor: Monitor, request: GetReportRequest, ending: Run | None = None
    ) -> pb.Report:
        """A run that is `ending` counts as ended."""
        check_enum(pb.Period, request.period, "period")
        targets, citation = targets_of(monitor), history.peers.citation
        asked = MakeReportRequest(
            targets=targets, queries=monitor.queries, filter=scope.settled(request.filter, monitor)
        )
        listed = await scope.runs_within(history, monitor, request)
        runs = [each for each in listed if each.HasField("ended_at") or (ending and each.id == ending.id)]
        asked.tallies.extend(await self.tallies.of(history, targets, blocks_of(runs), with_details=True))
        periods = _periods(runs, request.period, ZoneInfo(monitor.time_zone))[-_MOST_PERIODS:]
        blocks = [blocks_of(members) for _, members in periods]
        sums = iter(
            await self.tallies.of(history, targets, [each for some in blocks for each in some], with_details=False)
        )
        for (name, members), some in zip(periods, blocks, strict=True):
            point = pb.TrendPoint(
                first_run_at=members[0].created_at, last_run_at=members[-1].created_at, slice=pb.Slice(name=name)
            )
            asked.periods.add(point=point, counts=[each.counts for each in islice(sums, len(some))])
        report = (await citation.call(citation.rpc.MakeReport, asked)).report
        report.runs = len(runs)
        report.markers.extend(_markers(runs))
        report.warnings.extend(_warnings(report, runs, is_running=len(listed) > len(runs)))
        await pages.add_facts(history, monitor, report)
        if request.inspect_pages and not monitor.is_example:
            await pages.inspect(history, monitor, report)
        return report


def _periods(runs: Sequence[Run], period: pb.Period.ValueType, zone: ZoneInfo) -> list[tuple[str, list[Run]]]:
    def name(run: Run) -> str:
        return run.created_at.ToDatetime(UTC).astimezone(zone).strftime(_NAMES.get(period, "%Y-%m-%d %H:%M"))

    if period not in _NAMES:
        return [(name(each), [each]) for each in runs[-_MOST_PERIODS:]]
    return [(named, list(members)) for named, members in groupby(runs, name)]


def _markers(runs: Sequence[Run]) -> Iterator[pb.Marker]:
    models: dict[str, str] = {}
    for run, before in zip(runs, [*runs[:1], *runs], strict=False):
        now, then = ({each.engine: each.model or "?" for each in some.engines} for some in (run, before))
        for name in sorted(now.keys() ^ then.keys()):
            yield pb.Marker(
                run_id=run.id, at=run.created_at, engine=name, old_model=then.get(name, ""), new_model=now.get(name, "")
            )
        if set(run.locales) != set(before.locales):
            yield pb.Marker(run_id=run.id, at=run.created_at, locales_changed=True)
        if run.queries_added or run.queries_removed:
            yield pb.Marker(
                run_id=run.id, at=run.created_at, queries_added=run.queries_added, queries_removed=run.queries_removed
            )
        for each in (engine for engine in run.engines if engine.model):
            if (old := models.get(each.engine, each.model)) != each.model:
                yield pb.Marker(
                    run_id=run.id, at=run.created_at, engine=each.engine, old_model=old, new_model=each.model
                )
            models[each.engine] = each.model


def _warnings(report: pb.Report, runs: Sequence[Run], *, is_running: bool) -> Iterator[str]:
    if is_running:
        yield "A run is under way. It will be counted when it has ended."
    if report.answers and not report.overall.answers:
        yield "Every query here names the brand, so its figures are shown apart."
    if runs and not (report.answers or report.failed or report.not_shown):
        yield "No answer fits the filter."
    if len(report.by_period) > 1 and report.by_period[-1].slice.answers and not report.changes:
        yield "The last period shares no query, engine and locale with an earlier one, so nothing can be compared."
    for point in (each for each in report.by_period if each.missing_engines):
        yield (
            f"{point.slice.name} has no figures, for want of {', '.join(point.missing_engines)}. Filter by an "
            "engine to see the others'."
        )
    for run in runs[-1:]:
        yield from (f"Run {run.number}: {each}" for each in run.warnings)
        for each in (engine for engine in run.engines if engine.failed and not engine.stopped_for):
            yield f"Run {run.number}: {each.engine} failed {each.failed} of {each.asked} times. That is missing data."
