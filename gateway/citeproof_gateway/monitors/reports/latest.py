"""A monitor's latest figures. They are copied from its report and stored, so that a list need not build reports."""

import asyncio
import hashlib
from collections.abc import Sequence

from citeproof.gateway.v1.monitor_pb2 import Monitor, Run
from citeproof.gateway.v1.monitor_service_pb2 import GetReportRequest
from citeproof.gateway.v1.report_pb2 import Report, TrendPoint
from citeproof.persistence.v1.persistence_pb2 import KIND_MONITOR, JobPart
from citeproof_common.runtime.tasks import SharedTasks
from citeproof_gateway.monitors.reports.builder import ReportBuilder
from citeproof_gateway.monitors.store import MonitorStore
from citeproof_views.monitors.figures import METRICS

# Raise this when a trend's points are computed in another way. The stored figures are then copied again.
_FORMAT = "2"
# How many of the newest runs the stored figures depend on. It is more than a trend has points.
RECENT_RUNS = 50


class LatestFigures:
    """The figures are a part of the monitor: a report with nothing but its count of runs, and one point or none."""

    def __init__(self, reports: ReportBuilder) -> None:
        self._reports = reports
        self._building: SharedTasks[Report] = SharedTasks()

    async def close(self) -> None:
        await self._building.close()

    async def get(self, store: MonitorStore, monitor: Monitor, ended_runs: Sequence[Run]) -> TrendPoint | None:
        """Return the trend's last point that has figures. `ended_runs` are the newest ones, newest first.

        If the point is not stored, a report is built, and that goes on even if the caller gives up.
        """
        if not ended_runs:
            return None
        part = _part(monitor, ended_runs)
        [content] = await store.parts([part])
        if content:
            return _last_point(Report.FromString(content))
        building = self._building.start((part.job_id, part.version), lambda: self._build(store, part))
        return _last_point(await asyncio.shield(building))

    async def _build(self, store: MonitorStore, part: JobPart) -> Report:
        monitor = (await store.record(KIND_MONITOR, part.job_id)).monitor  # a listed monitor lacks its queries
        report = await self._reports.build(store, monitor, GetReportRequest())
        await _save(store, part, report)
        return report


async def remember(store: MonitorStore, monitor: Monitor, report: Report) -> None:
    """Store the latest figures of a report that covers every run, including one that is about to end."""
    await _save(store, _part(monitor, await store.last_runs(monitor.id, RECENT_RUNS)), report)


async def _save(store: MonitorStore, part: JobPart, report: Report) -> None:
    point = _last_point(report)
    part.content = Report(runs=report.runs, by_period=[point] if point else []).SerializeToString()
    await store.save_parts([part])


def _last_point(report: Report) -> TrendPoint | None:
    for point in reversed(report.by_period):
        if any(standing.HasField(metric) for standing in point.slice.standings for metric in METRICS):
            return point
    return None


def _part(monitor: Monitor, runs: Sequence[Run]) -> JobPart:
    """Return the empty part. Its version changes with an edit, and when a run ends, is rescored or is deleted."""
    times = [monitor.updated_at, *(time for run in runs[:RECENT_RUNS] for time in (run.created_at, run.rescored_at))]
    state = " ".join([_FORMAT, *(time.ToJsonString() for time in times)])
    return JobPart(job_id=monitor.id, name="latest", version=hashlib.sha256(state.encode()).hexdigest())
