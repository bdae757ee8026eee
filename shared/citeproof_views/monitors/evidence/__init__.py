"""Writing the wrong facts that need work as an evidence file, with a draft correction request for each third party."""

from citeproof.gateway.v1.chart_service_pb2 import EXPORT_FORMAT_HTML, EXPORT_FORMAT_MARKDOWN
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.monitor_service_pb2 import ExportWrongFactsRequest, ExportWrongFactsResponse
from citeproof.gateway.v1.report_pb2 import Report
from citeproof_common.errors import invalid
from citeproof_common.messages import msg
from citeproof_views.i18n import in_language
from citeproof_views.monitors import summary
from citeproof_views.monitors.evidence import writers
from citeproof_views.monitors.evidence.content import blocks_of
from citeproof_views.monitors.exports import check_language, report_file_name

EXTENSIONS = {EXPORT_FORMAT_HTML: "html", EXPORT_FORMAT_MARKDOWN: "md"}


def check_request(request: ExportWrongFactsRequest) -> None:
    """Refuse a format or a language that does not exist. A caller may do so before it works the report out."""
    if request.format and request.format not in EXTENSIONS:
        raise invalid("format", msg("Wrong facts can be exported as HTML or MARKDOWN."))
    check_language(request.language)


def export(monitor: Monitor, report: Report, request: ExportWrongFactsRequest) -> ExportWrongFactsResponse:
    """Return the evidence file, in the requested language or else in that of the monitor's queries."""
    check_request(request)
    export_format = request.format or EXPORT_FORMAT_HTML
    write = writers.as_html_file if export_format == EXPORT_FORMAT_HTML else writers.as_markdown_file
    with in_language(request.language or summary.language_of(monitor)):
        content = write(blocks_of(monitor, report)).encode()
    name = report_file_name("wrong-facts", monitor, report.scope, EXTENSIONS[export_format])
    return ExportWrongFactsResponse(file_name=name, content=content)
