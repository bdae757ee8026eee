"""The gRPC service of monitors. Each method passes its request on to `Monitors`."""

import asyncio
from collections.abc import AsyncIterator, Iterable

from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.gateway_pb2 import TOKEN_ROLE_VIEWER
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.monitor_service_pb2_grpc import MonitorServiceServicer
from citeproof_common.runtime.handlers import Context
from citeproof_common.runtime.serving import reply_by
from citeproof_gateway.access.guard import role, workspace
from citeproof_gateway.monitors.importing.reader import read_queries
from citeproof_gateway.monitors.job import Monitors
from citeproof_views.monitors import evidence, exports


class MonitorService(MonitorServiceServicer):
    def __init__(self, monitors: Monitors) -> None:
        self._monitors = monitors

    async def CreateMonitor(self, request: pb.CreateMonitorRequest, context: Context) -> pb.CreateMonitorResponse:
        return pb.CreateMonitorResponse(monitor=await self._monitors.create(workspace(), request))

    async def GetMonitor(self, request: pb.GetMonitorRequest, context: Context) -> pb.GetMonitorResponse:
        response = pb.GetMonitorResponse(monitor=await self._monitors.get_with_spending(workspace(), request.id))
        _hide_webhooks_from_viewer([response.monitor])
        return response

    async def ListMonitors(self, request: pb.ListMonitorsRequest, context: Context) -> pb.ListMonitorsResponse:
        response = await self._monitors.page(workspace(), request)
        _hide_webhooks_from_viewer(response.monitors)
        return response

    async def UpdateMonitor(self, request: pb.UpdateMonitorRequest, context: Context) -> pb.UpdateMonitorResponse:
        return pb.UpdateMonitorResponse(monitor=await self._monitors.update(workspace(), request))

    async def DeleteMonitor(self, request: pb.DeleteMonitorRequest, context: Context) -> pb.DeleteMonitorResponse:
        await self._monitors.delete(workspace(), request.id)
        return pb.DeleteMonitorResponse()

    async def ReadQueries(self, request: pb.ReadQueriesRequest, context: Context) -> pb.ReadQueriesResponse:
        return await read_queries(request)

    async def CreateExampleMonitor(
        self, request: pb.CreateExampleMonitorRequest, context: Context
    ) -> pb.CreateExampleMonitorResponse:
        return pb.CreateExampleMonitorResponse(
            monitor=await self._monitors.create_example(workspace(), request.language)
        )

    async def EstimateRun(self, request: pb.EstimateRunRequest, context: Context) -> pb.EstimateRunResponse:
        response = await self._monitors.estimate(workspace(), request)
        _hide_webhooks_from_viewer([response.monitor] if response.HasField("monitor") else [])
        return response

    async def RunMonitor(self, request: pb.RunMonitorRequest, context: Context) -> pb.RunMonitorResponse:
        return pb.RunMonitorResponse(run=await self._monitors.run(workspace(), request))

    async def GetRun(self, request: pb.GetRunRequest, context: Context) -> pb.GetRunResponse:
        return pb.GetRunResponse(run=await self._monitors.get_run(workspace(), request.id))

    async def WatchRun(self, request: pb.WatchRunRequest, context: Context) -> AsyncIterator[pb.WatchRunResponse]:
        async for run in self._monitors.watch_run(workspace(), request.id, reply_by(context)):
            yield pb.WatchRunResponse(run=run)

    async def ListRuns(self, request: pb.ListRunsRequest, context: Context) -> pb.ListRunsResponse:
        return await self._monitors.runs(workspace(), request)

    async def CancelRun(self, request: pb.CancelRunRequest, context: Context) -> pb.CancelRunResponse:
        return pb.CancelRunResponse(run=await self._monitors.cancel_run(workspace(), request.id))

    async def GetReport(self, request: pb.GetReportRequest, context: Context) -> pb.GetReportResponse:
        _, report = await self._monitors.report(workspace(), request, reply_by(context))
        return pb.GetReportResponse(report=report)

    async def ExportReport(self, request: pb.ExportReportRequest, context: Context) -> pb.ExportReportResponse:
        exports.check_request(request)
        monitor, report = await self._monitors.report(workspace(), request.report, reply_by(context))
        return await asyncio.to_thread(exports.export, monitor, report, request)

    async def ListAnswers(self, request: pb.ListAnswersRequest, context: Context) -> pb.ListAnswersResponse:
        return await self._monitors.answers(workspace(), request, reply_by(context))

    async def RescoreMonitor(self, request: pb.RescoreMonitorRequest, context: Context) -> pb.RescoreMonitorResponse:
        return pb.RescoreMonitorResponse(monitor=await self._monitors.rescore(workspace(), request))

    async def ReviewBrand(self, request: pb.ReviewBrandRequest, context: Context) -> pb.ReviewBrandResponse:
        monitor = await self._monitors.review_brand(workspace(), request, reply_by(context))
        return pb.ReviewBrandResponse(monitor=monitor)

    async def MarkWrongFact(self, request: pb.MarkWrongFactRequest, context: Context) -> pb.MarkWrongFactResponse:
        return pb.MarkWrongFactResponse(wrong_fact=await self._monitors.mark(workspace(), request, reply_by(context)))

    async def ExportWrongFacts(
        self, request: pb.ExportWrongFactsRequest, context: Context
    ) -> pb.ExportWrongFactsResponse:
        evidence.check_request(request)
        monitor, report = await self._monitors.report(workspace(), request.report, reply_by(context))
        return await asyncio.to_thread(evidence.export, monitor, report, request)


def _hide_webhooks_from_viewer(monitors: Iterable[Monitor]) -> None:
    """Blank the webhooks' addresses for a viewer. Knowing one is often enough to post to it."""
    if role() == TOKEN_ROLE_VIEWER:
        for monitor in monitors:
            monitor.ClearField("webhook_url")
