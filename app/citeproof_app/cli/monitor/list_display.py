"""Laying out the list of monitors for a terminal."""

from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType

from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.monitor_service_pb2 import MonitorOverview
from citeproof_app.cli import terminal
from citeproof_app.cli.terminal import line
from citeproof_views.i18n import tr
from citeproof_views.monitors import runs, summary
from citeproof_views.monitors.overview import figures_note, named_figures, problems


def render_monitors(listed: Iterable[tuple[Monitor, MonitorOverview]]) -> Group:
    """Return a few lines for each monitor, with a blank line between monitors."""
    parts: list[RenderableType] = []
    for monitor, overview in listed:
        if parts:
            parts.append("")
        parts += _monitor_lines(monitor, overview)
    return Group(*parts)


def _monitor_lines(monitor: Monitor, overview: MonitorOverview) -> Iterator[RenderableType]:
    yield line(f"{monitor.id} {monitor.name}", "bold")
    figures = [f"{name} {figure}" for name, figure in named_figures(overview).items()]
    rows = {tr("Latest figures"): " · ".join(figures), "": figures_note(monitor, overview)}
    if not figures:
        rows = {tr("Latest figures"): figures_note(monitor, overview)}
    if overview.HasField("current_run"):
        rows[tr("Under way")] = runs.headline(overview.current_run)
    if overview.HasField("last_run"):
        began = summary.local_time(overview.last_run.created_at, monitor)
        rows[tr("Last run")] = f"{began}, {runs.status_with_losses(overview.last_run)}"
    rows[tr("Next run")] = summary.next_run(monitor)
    rows[tr("Queries")] = f"{monitor.query_count:,}"
    rows[tr("Spent in all")] = runs.spent(monitor)
    yield terminal.facts(rows)
    for problem in problems(monitor, overview):
        yield line(f"! {problem}", "yellow")
