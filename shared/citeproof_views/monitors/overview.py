"""How a monitor is doing, as lists say it: its latest figures, and what went wrong."""

from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.monitor_service_pb2 import MonitorOverview
from citeproof_common.messages import get_message
from citeproof_views.i18n import tr, translate
from citeproof_views.monitors import runs
from citeproof_views.monitors.figures import (
    Figure,
    Metric,
    figure_of,
    has_brands,
    metric_name,
    own_standing,
    shown_metrics,
)
from citeproof_views.monitors.summary import local_time


def latest_figures(overview: MonitorOverview) -> dict[Metric, Figure]:
    """Return those of the user's own latest figures that apply."""
    standing = own_standing(overview.latest.slice)
    return {metric: figure for metric in shown_metrics(standing) if (figure := figure_of(standing, metric))}


def named_figures(overview: MonitorOverview) -> dict[str, Figure]:
    """Return `latest_figures` by the metrics' names."""
    with_brands = has_brands(overview.latest.slice)
    return {metric_name(metric, with_brands): figure for metric, figure in latest_figures(overview).items()}


def latest_time(monitor: Monitor, overview: MonitorOverview) -> str:
    """Return when the run that gave the latest figures began, or "" if there are none."""
    return local_time(overview.latest.last_run_at, monitor) if latest_figures(overview) else ""


def figures_note(monitor: Monitor, overview: MonitorOverview) -> str:
    """Say which run the latest figures are from, or why there are none."""
    if overview.latest_problem:
        return translate(get_message(overview, "latest_problem"))
    time = latest_time(monitor, overview)
    if not time:
        return tr("No figures yet.")
    if overview.latest.last_run_at != overview.last_run.created_at:
        return tr("The last run has no figures. These are from the run of {time}, with 95% intervals.", time=time)
    return tr("Figures from the run of {time}, with 95% intervals.", time=time)


def problems(monitor: Monitor, overview: MonitorOverview) -> list[str]:
    """Return why a scheduled run did not start, and what went wrong in the last run."""
    found = runs.problems(overview.last_run)
    if overview.HasField("missed_run"):
        missed = tr(
            "The run that was due at {time} could not start. {cause}",
            time=local_time(overview.missed_run.due_at, monitor),
            cause=get_message(overview.missed_run, "problem"),
        )
        found.insert(0, missed)
    return found
