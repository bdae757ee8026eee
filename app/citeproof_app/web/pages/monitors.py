"""A monitor's page: its report, and the actions on it."""

from starlette.responses import Response

from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.chart_service_pb2 import EXPORT_FORMAT_UNSPECIFIED, ExportFormat
from citeproof.gateway.v1.monitor_pb2 import Monitor, Run, RunEstimate
from citeproof_app.web import plots
from citeproof_app.web.page_request import PageRequest, download, go_to
from citeproof_app.web.pages.figure_links import AnswerLinks
from citeproof_app.web.pages.monitor_forms import get_monitor
from citeproof_app.web.pages.report_filters import filter_choices, filtered_report, report_request
from citeproof_app.web.pages.report_tabs import ReportTabs
from citeproof_app.web.routing import Routes
from citeproof_views import brands
from citeproof_views.formats import NO_VALUE, percent
from citeproof_views.monitors import (
    brand_lists,
    changes,
    figures,
    highlights,
    labels,
    page_facts,
    rescoring,
    runs,
    scope,
    summary,
    wrong_facts,
)
from citeproof_views.monitors.tables import CSV_TABLES

routes = Routes()
_RUNS_SHOWN = 5
# What the templates take their labels and figures from.
_VIEWS = {
    "brands": brands,
    "brand_lists": brand_lists,
    "changes": changes,
    "figures": figures,
    "highlights": highlights,
    "labels": labels,
    "page_facts": page_facts,
    "plots": plots,
    "rescoring": rescoring,
    "runs": runs,
    "scope": scope,
    "summary": summary,
    "wrong_facts": wrong_facts,
    "percent": percent,
    "CSV_TABLES": CSV_TABLES,
    "NO_VALUE": NO_VALUE,
}


@routes.page("/monitors/{id}")
async def show(page_request: PageRequest) -> Response:
    """Show one tab of a monitor's report, or one section of it."""
    monitor = await get_monitor(page_request)
    last_runs = await _last_runs(page_request)
    report = await filtered_report(page_request, monitor, last_runs)
    return await page_request.page(
        "monitor.html",
        monitor=monitor,
        last_runs=last_runs,
        current_run=_current_run(last_runs),
        report=report,
        has_brands=report is not None and figures.has_brands(report),
        metric_names=figures.metric_names(report) if report else {},
        estimate=await _estimate(page_request, monitor),
        filter_choices=filter_choices(page_request, monitor, last_runs),
        answer_links=AnswerLinks(page_request, monitor.id, report) if report else None,
        tabs=ReportTabs(page_request, monitor, report),
        **_VIEWS,
    )


@routes.page("/monitors/{id}/progress")
async def progress(page_request: PageRequest) -> Response:
    """Return only the progress bars. The page polls for them during a run, or while earlier answers are read."""
    return await page_request.page(
        "monitor_progress.html",
        monitor=await get_monitor(page_request),
        current_run=_current_run(await _last_runs(page_request)),
        **_VIEWS,
    )


@routes.form("/monitors/{id}/run", show)
async def run(page_request: PageRequest) -> Response:
    """Start a run."""
    request = pb.RunMonitorRequest(id=page_request.path())
    request.request_id = page_request.request_id(request)
    await page_request.call(page_request.rpc.monitors.RunMonitor, request)
    return go_to(f"/monitors/{request.id}")


@routes.form("/monitors/{id}/cancel", show)
async def cancel(page_request: PageRequest) -> Response:
    """Cancel the run that the form names."""
    cancelled = await page_request.call(
        page_request.rpc.monitors.CancelRun, pb.CancelRunRequest(id=page_request.text("run"))
    )
    return go_to(f"/monitors/{cancelled.run.monitor_id}")


@routes.form("/monitors/{id}/delete", show)
async def delete(page_request: PageRequest) -> Response:
    """Delete a monitor with its runs and answers."""
    await page_request.call(page_request.rpc.monitors.DeleteMonitor, pb.DeleteMonitorRequest(id=page_request.path()))
    return go_to("/monitors")


@routes.page("/monitors/{id}/export", is_download=True)
async def export(page_request: PageRequest) -> Response:
    """Download the report or one of its tables, with the page's filters, in the reader's language."""
    format_name = f"EXPORT_FORMAT_{page_request.query('format').upper()}"
    request = pb.ExportReportRequest(
        report=report_request(page_request, await get_monitor(page_request)),
        format=dict(ExportFormat.items()).get(format_name, EXPORT_FORMAT_UNSPECIFIED),
        table=page_request.query("table"),
        language=page_request.language,
    )
    exported = await page_request.call(page_request.rpc.monitors.ExportReport, request)
    return download(exported.file_name, exported.content)


async def _last_runs(page_request: PageRequest) -> list[Run]:
    request = pb.ListRunsRequest(monitor_id=page_request.path(), page_size=_RUNS_SHOWN)
    return list((await page_request.call(page_request.rpc.monitors.ListRuns, request)).runs)


def _current_run(last_runs: list[Run]) -> Run | None:
    return last_runs[0] if last_runs and not runs.has_ended(last_runs[0]) else None


async def _estimate(page_request: PageRequest, monitor: Monitor) -> RunEstimate | None:
    if monitor.is_example:
        return None
    response = await page_request.call_optional(
        page_request.call(page_request.rpc.monitors.EstimateRun, pb.EstimateRunRequest(id=monitor.id))
    )
    return response.estimate if response else None
