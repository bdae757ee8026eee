"""What is said about reading a monitor's earlier answers for brands and wrong facts."""

from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.report_pb2 import Report
from citeproof_common.messages import get_message
from citeproof_views.formats import usd
from citeproof_views.i18n import tr, tr_plural, translate


def is_under_way(monitor: Monitor) -> bool:
    """Return whether a monitor's earlier answers are being read."""
    return monitor.HasField("rescoring") and not monitor.rescoring.HasField("ended_at")


def unread_runs(report: Report) -> str:
    """Say how many runs lack the brands or the fact checks that the monitor asks for. If none does, return ""."""
    if not report.runs_to_rescore:
        return ""
    return tr_plural(
        "{count} run has not been read for the brands or facts that the monitor now asks for.",
        "{count} runs have not been read for the brands or facts that the monitor now asks for.",
        report.runs_to_rescore,
    )


def how_to_rescore(monitor: Monitor) -> str:
    """Give the command that reads the earlier answers."""
    return tr("To read the earlier answers, with no engine asked: citeproof monitor rescore {id}", id=monitor.id)


def progress(monitor: Monitor) -> str:
    """Return how far the reading has come, as in "3 of 30 runs read", with its cost if it has one."""
    rescoring = monitor.rescoring
    text = tr_plural(
        "{done} of {count} run read", "{done} of {count} runs read", rescoring.total_runs, done=rescoring.done_runs
    )
    return f"{text}, {usd(rescoring.cost_usd)}" if rescoring.cost_usd else text


def problem(monitor: Monitor) -> str:
    """Say why the last reading ended early. If it did not, return ""."""
    return translate(get_message(monitor.rescoring, "problem"))
