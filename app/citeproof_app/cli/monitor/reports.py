"""The commands that show and export a monitor's report."""

from collections.abc import Sequence
from dataclasses import dataclass

from citeproof import Monitor
from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.chart_service_pb2 import ExportFormat
from citeproof.gateway.v1.report_pb2 import Period
from citeproof_app.cli import terminal
from citeproof_app.cli.connection import connect
from citeproof_app.cli.monitor import out_files
from citeproof_app.cli.monitor.report_display import render_report
from citeproof_app.monitor_lookup import find_monitor
from citeproof_common.dates import set_day_range
from citeproof_common.errors import invalid, quoted
from citeproof_common.messages import msg
from citeproof_views.i18n import tr
from citeproof_views.monitors.exports import EXTENSIONS


@dataclass(frozen=True, kw_only=True)
class Filters:
    """The flags that choose which answers count. An empty one leaves nothing out."""

    first_day: str
    last_day: str
    engine: str
    tag: str
    locale: str
    query: str

    def apply_to(self, request: pb.GetReportRequest | pb.ListAnswersRequest, monitor: Monitor) -> None:
        request.monitor_id = monitor.id
        request.filter.CopyFrom(pb.ReportFilter(engine=self.engine, tag=self.tag, locale=self.locale, query=self.query))
        set_day_range(request, self.first_day, self.last_day, monitor.time_zone)


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    """The other flags of `monitor report`."""

    period: str
    inspect_pages: bool
    out_paths: Sequence[str]
    table: str
    language: str
    full: bool
    as_json: bool


def show(id_or_name: str, filters: Filters, options: ReportOptions, server: str) -> None:
    """Print a monitor's report, or write it to the `--out` files."""
    if options.table and not any(path.lower().endswith(".csv") for path in options.out_paths):
        raise invalid("--table", msg("A table is chosen only for a CSV file. Add --out FILE.csv."))
    formats_by_path = {path: _export_format(path) for path in options.out_paths}
    period = Period.Value(f"PERIOD_{options.period.upper()}")
    request = pb.GetReportRequest(period=period, inspect_pages=options.inspect_pages)
    with connect(server) as client, terminal.console(stderr=True).status(tr("Working out the report…")):
        monitor = find_monitor(client, id_or_name)
        filters.apply_to(request, monitor)
        for path, export_format in formats_by_path.items():
            exported = client.export_report(
                pb.ExportReportRequest(
                    report=request, format=export_format, table=options.table, language=options.language
                )
            )
            out_files.save(path, exported.content, as_json=options.as_json)
        if formats_by_path and not options.as_json:
            return
        report = client.get_report(request)
    if options.as_json:
        terminal.print_json(pb.GetReportResponse(report=report))
    else:
        terminal.console().print(render_report(monitor, report, language=options.language, full=options.full))


def _export_format(path: str) -> ExportFormat.ValueType:
    problem = msg("The file name {path} must end in .xlsx, .csv or .json.", path=quoted(path))
    return out_files.format_of(path, EXTENSIONS, problem)
