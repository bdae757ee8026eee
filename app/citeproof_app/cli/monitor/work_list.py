"""The commands that list, export and mark a monitor's wrong facts."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Group, RenderableType

from citeproof import Monitor
from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.chart_service_pb2 import ExportFormat
from citeproof.gateway.v1.report_pb2 import Report
from citeproof_app.cli import terminal
from citeproof_app.cli.connection import connect
from citeproof_app.cli.monitor import out_files
from citeproof_app.cli.monitor.report_display import display_language, render_unread_runs
from citeproof_app.cli.monitor.reports import Filters
from citeproof_app.cli.monitor.wrong_fact_display import render_wrong_facts
from citeproof_app.cli.terminal import line
from citeproof_app.monitor_lookup import find_monitor
from citeproof_common.errors import quoted
from citeproof_common.messages import msg
from citeproof_views.i18n import in_language, tr, tr_plural
from citeproof_views.monitors import evidence, scope, summary, wrong_facts
from citeproof_views.monitors.labels import section_title


@dataclass(frozen=True, kw_only=True)
class ListOptions:
    """The flags of `monitor wrong-facts`, apart from the filters."""

    with_closed: bool
    out_paths: Sequence[str]
    language: str
    as_json: bool


def show(id_or_name: str, filters: Filters, options: ListOptions, server: str) -> None:
    """Print a monitor's wrong facts, or write the evidence to the `--out` files."""
    formats_by_path = {path: _export_format(path) for path in options.out_paths}
    request = pb.GetReportRequest()
    with connect(server) as client, terminal.console(stderr=True).status(tr("Working out the report…")):
        monitor = find_monitor(client, id_or_name)
        filters.apply_to(request, monitor)
        for path, export_format in formats_by_path.items():
            exported = client.export_wrong_facts(
                pb.ExportWrongFactsRequest(report=request, format=export_format, language=options.language)
            )
            out_files.save(path, exported.content, as_json=options.as_json)
        if formats_by_path and not options.as_json:
            return
        report = client.get_report(request)
    if options.as_json:
        terminal.print_json(pb.GetReportResponse(report=report))
        return
    with in_language(options.language or display_language(monitor)):
        _print_list(monitor, report, with_closed=options.with_closed)


def mark(id_or_name: str, wrong_fact_id: str, status: str, language: str, server: str, as_json: bool) -> None:
    """Mark a wrong fact as fixed or as a false alarm, or open it again."""
    with connect(server) as client:
        monitor = find_monitor(client, id_or_name)
        fact = client.mark_wrong_fact(monitor.id, wrong_fact_id, wrong_facts.MARKS[status])
    if as_json:
        terminal.print_json(pb.MarkWrongFactResponse(wrong_fact=fact))
        return
    with in_language(language or display_language(monitor)):
        terminal.console().print(line(f"[{wrong_facts.status_name(fact)}] “{fact.text}”"))


def _print_list(monitor: Monitor, report: Report, *, with_closed: bool) -> None:
    open_facts, closed_facts = wrong_facts.needing_work(report), wrong_facts.closed(report)
    parts: list[RenderableType] = [line(monitor.name, "bold"), line(scope.describe(report.scope), "dim")]
    if monitor.is_example:
        parts.append(line(summary.example_notice(), "yellow"))
    parts += render_unread_runs(monitor, report)
    parts += render_wrong_facts(section_title("wrong_facts"), open_facts, report.scope)
    if not open_facts:
        parts += ["", line(wrong_facts.why_none(monitor, report))]
    if with_closed:
        parts += render_wrong_facts(section_title("closed_facts"), closed_facts, report.scope)
    elif closed_facts:
        hidden = tr_plural(
            "{count} more is fixed or a false alarm (--all).",
            "{count} more are fixed or false alarms (--all).",
            len(closed_facts),
        )
        parts += ["", line(hidden, "dim")]
    console = terminal.console()
    console.print(Group(*parts))
    if open_facts:
        console.print()
        for text in _next_steps(monitor):
            console.print(line(text), soft_wrap=True)


def _next_steps(monitor: Monitor) -> list[str]:
    return [
        wrong_facts.caution(),
        tr("To see its answers: citeproof monitor answers {id} --wrong-fact ID", id=monitor.id),
        tr("To mark one: citeproof monitor mark {id} ID fixed", id=monitor.id),
        tr(
            "To save the evidence and draft requests: citeproof monitor wrong-facts {id} --out evidence.html",
            id=monitor.id,
        ),
    ]


def _export_format(path: str) -> ExportFormat.ValueType:
    problem = msg("The file name {path} must end in .html or .md.", path=quoted(path))
    return out_files.format_of(path, evidence.EXTENSIONS, problem)
