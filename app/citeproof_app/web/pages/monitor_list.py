"""The list of monitors."""

from starlette.responses import Response

from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof_app.web.page_request import PageRequest, go_to
from citeproof_app.web.routing import Routes
from citeproof_views.monitors import overview, runs, summary

routes = Routes()


@routes.page("/monitors")
async def listing(page_request: PageRequest) -> Response:
    """List the monitors, each with its latest figures, its runs and any failure."""
    request = pb.ListMonitorsRequest(page_token=page_request.query("page"), with_overviews=True)
    listed = await page_request.call(page_request.rpc.monitors.ListMonitors, request)
    return await page_request.page("monitors.html", listed=listed, overviews=overview, runs=runs, summary=summary)


@routes.form("/monitors/example", listing)
async def example(page_request: PageRequest) -> Response:
    """Store the example monitor in the reader's language, and go to it."""
    request = pb.CreateExampleMonitorRequest(language=page_request.language)
    response = await page_request.call(page_request.rpc.monitors.CreateExampleMonitor, request)
    return go_to(f"/monitors/{response.monitor.id}")
