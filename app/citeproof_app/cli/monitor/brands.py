"""The command that lists a monitor's unlisted brands, and makes one a rival, dismisses it or restores it."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Group, RenderableType

from citeproof import InvalidArgument, Monitor
from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.report_pb2 import Report
from citeproof_app.cli import terminal
from citeproof_app.cli.connection import connect
from citeproof_app.cli.monitor.brand_display import also_named_section, reasons_section
from citeproof_app.cli.monitor.report_display import display_language, render_unread_runs
from citeproof_app.cli.monitor.reports import Filters
from citeproof_app.cli.monitor.sections import render_section
from citeproof_app.cli.terminal import line
from citeproof_app.monitor_lookup import find_monitor
from citeproof_common.errors import invalid
from citeproof_views.i18n import in_language, tr
from citeproof_views.monitors import brand_lists, scope
from citeproof_views.monitors.figures import has_brands


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The names that each flag was given."""

    rivals: Sequence[str]
    dismissed: Sequence[str]
    restored: Sequence[str]


def review(id_or_name: str, choices: Choices, language: str, server: str, as_json: bool) -> None:
    """Apply each choice in turn, and print a line for it."""

    def apply(flag: str, action: pb.BrandAction.ValueType, name: str, spellings: Sequence[str] = ()) -> Monitor:
        try:
            reviewed = client.review_brand(monitor.id, name, action, spellings=spellings)
        except InvalidArgument as error:
            raise invalid(flag, error.message) from None
        with in_language(language or display_language(monitor)):
            terminal.console(stderr=as_json).print(line(_outcome(action, name)))
        return reviewed

    with connect(server) as client:
        monitor = find_monitor(client, id_or_name)
        # Restoring comes first, so that one command can make a dismissed brand a rival.
        for name in choices.restored:
            monitor = apply("--restore", pb.BRAND_ACTION_RESTORE, name)
        if choices.rivals or choices.dismissed:
            # One report serves all the names. Looking each up would score the history again after each change.
            with terminal.console(stderr=True).status(tr("Working out the report…")):
                report = client.get_report(pb.GetReportRequest(monitor_id=monitor.id))
            for name in choices.rivals:
                monitor = apply("--make-rival", pb.BRAND_ACTION_MAKE_RIVAL, name, _spellings_in(report, name))
            for name in choices.dismissed:
                monitor = apply("--dismiss", pb.BRAND_ACTION_DISMISS, name, _spellings_in(report, name))
    if as_json:
        terminal.print_json(pb.ReviewBrandResponse(monitor=monitor))


def show(id_or_name: str, filters: Filters, language: str, server: str, as_json: bool) -> None:
    """List the brands that the answers name beside the rivals, and the reasons for and against each brand."""
    request = pb.GetReportRequest()
    with connect(server) as client, terminal.console(stderr=True).status(tr("Working out the report…")):
        monitor = find_monitor(client, id_or_name)
        filters.apply_to(request, monitor)
        report = client.get_report(request)
    if as_json:
        terminal.print_json(pb.GetReportResponse(report=report))
        return
    with in_language(language or display_language(monitor)):
        terminal.console().print(_render(monitor, report))


def _spellings_in(report: Report, name: str) -> list[str]:
    """Return the spellings of the report's brand with a name. Given none, the gateway looks the name up."""
    brands = [brand_lists.spellings_of(brand) for brand in report.also_named]
    named = [spellings for spellings in brands if name.casefold() in map(str.casefold, spellings)]
    # One brand's best name can be another's other spelling.
    return min(named, key=lambda spellings: spellings[0].casefold() != name.casefold(), default=[])


def _outcome(action: pb.BrandAction.ValueType, name: str) -> str:
    outcomes = {
        pb.BRAND_ACTION_MAKE_RIVAL: tr("{name} is now a rival, in the whole history.", name=name),
        pb.BRAND_ACTION_DISMISS: tr("{name} no longer counts as a brand.", name=name),
        pb.BRAND_ACTION_RESTORE: tr("{name} counts as a brand again.", name=name),
    }
    return outcomes[action]


def _render(monitor: Monitor, report: Report) -> Group:
    parts: list[RenderableType] = [line(monitor.name, "bold"), line(scope.describe(report.scope), "dim")]
    parts += render_unread_runs(monitor, report)
    if report.also_named:
        parts += render_section(also_named_section(report), full=True)
        command = tr("To track one: citeproof monitor brands {id} --make-rival NAME", id=monitor.id)
        parts.append(line(command, "dim"))
    else:
        parts += ["", line(brand_lists.why_none(report))]
    if not monitor.find_brands and not has_brands(report):
        parts.append(line(tr("To find brands: citeproof monitor edit {id} --find-brands", id=monitor.id)))
    if monitor.dismissed_brands:
        parts += ["", terminal.facts({tr("Dismissed names"): ", ".join(monitor.dismissed_brands)})]
    return Group(*parts, *render_section(reasons_section(report, full=True), full=True))
