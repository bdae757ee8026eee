"""The actions on a report's brands and wrong facts. Each leads back to the page that it was taken on."""

from starlette.responses import Response

from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.chart_service_pb2 import EXPORT_FORMAT_HTML, EXPORT_FORMAT_MARKDOWN
from citeproof.gateway.v1.wrong_fact_pb2 import WRONG_FACT_STATUS_UNSPECIFIED
from citeproof_app.web.page_request import PageRequest, download, go_to
from citeproof_app.web.pages.figure_links import report_link
from citeproof_app.web.pages.monitor_forms import get_monitor
from citeproof_app.web.pages.monitors import show
from citeproof_app.web.pages.report_filters import report_request
from citeproof_app.web.pages.report_tabs import place_in_report
from citeproof_app.web.routing import Routes
from citeproof_common.errors import invalid
from citeproof_common.messages import msg
from citeproof_views.monitors.wrong_facts import MARKS

routes = Routes()
_BRAND_ACTIONS = {
    "make-rival": pb.BRAND_ACTION_MAKE_RIVAL,
    "dismiss": pb.BRAND_ACTION_DISMISS,
    "restore": pb.BRAND_ACTION_RESTORE,
}
_EVIDENCE_FORMATS = {"html": EXPORT_FORMAT_HTML, "markdown": EXPORT_FORMAT_MARKDOWN}


@routes.form("/monitors/{id}/brands", show)
async def review_brand(page_request: PageRequest) -> Response:
    """Make an unlisted brand a rival, dismiss it, or restore it."""
    request = pb.ReviewBrandRequest(
        monitor_id=page_request.path(),
        name=page_request.text("brand"),
        spellings=page_request.texts("spelling"),
        action=_BRAND_ACTIONS.get(page_request.text("choice"), pb.BRAND_ACTION_UNSPECIFIED),
    )
    await page_request.call(page_request.rpc.monitors.ReviewBrand, request)
    return _go_back(page_request)


@routes.form("/monitors/{id}/wrong-facts", show)
async def mark_wrong_fact(page_request: PageRequest) -> Response:
    """Mark a wrong fact as fixed or as a false alarm, or open it again."""
    request = pb.MarkWrongFactRequest(
        monitor_id=page_request.path(),
        id=page_request.text("fact"),
        status=MARKS.get(page_request.text("mark"), WRONG_FACT_STATUS_UNSPECIFIED),
    )
    await page_request.call(page_request.rpc.monitors.MarkWrongFact, request)
    return _go_back(page_request)


@routes.page("/monitors/{id}/wrong-facts/export", is_download=True)
async def export_wrong_facts(page_request: PageRequest) -> Response:
    """Download the evidence file, with the page's filters, in the reader's language."""
    export_format = _EVIDENCE_FORMATS.get(page_request.query("format").lower() or "html")
    if export_format is None:
        raise invalid("format", msg("Wrong facts can be exported as HTML or MARKDOWN."))
    request = pb.ExportWrongFactsRequest(
        report=report_request(page_request, await get_monitor(page_request)),
        format=export_format,
        language=page_request.language,
    )
    exported = await page_request.call(page_request.rpc.monitors.ExportWrongFacts, request)
    return download(exported.file_name, exported.content)


@routes.form("/monitors/{id}/rescore", show)
async def rescore(page_request: PageRequest) -> Response:
    """Start to read the earlier answers with the local judge, which is free."""
    # With no request id, the same page can start again after a failure. A repeat reads nothing twice.
    request = pb.RescoreMonitorRequest(id=page_request.path())
    await page_request.call(page_request.rpc.monitors.RescoreMonitor, request)
    return _go_back(page_request)


def _go_back(page_request: PageRequest) -> Response:
    return go_to(report_link(page_request, page_request.path(), **place_in_report(page_request)))
