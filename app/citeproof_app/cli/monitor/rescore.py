"""The command that reads a monitor's earlier answers for brands, and checks them against its facts."""

import time
from dataclasses import dataclass

from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from citeproof import Client, Monitor
from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM
from citeproof_app.cli import errors, flags, terminal
from citeproof_app.cli.connection import connect
from citeproof_app.cli.consent import user_agrees_to_spend
from citeproof_app.cli.monitor.report_display import display_language
from citeproof_app.cli.terminal import line
from citeproof_app.monitor_lookup import find_monitor
from citeproof_common.errors import invalid
from citeproof_common.messages import msg
from citeproof_views.i18n import in_language, tr, tr_plural
from citeproof_views.monitors import rescoring

_POLL_SECONDS = 1.0
# Without a terminal there is no progress bar, and progress is printed at most this many times.
_PROGRESS_LINES = 10


@dataclass(frozen=True, kw_only=True)
class Options:
    """The flags of `monitor rescore`."""

    judge_name: str | None
    may_spend: bool
    background: bool
    language: str
    as_json: bool


def start(id_or_name: str, options: Options, server: str) -> int:
    """Start the reading or go on with it, follow it, and return the exit code."""
    if options.background and not server:
        raise invalid(
            "--background", msg("Give --server too. Without a server, the work stops when this command does.")
        )
    with connect(server) as client:
        monitor = find_monitor(client, id_or_name)
        with in_language(options.language or display_language(monitor)):
            return _rescore(client, monitor, options, server)


def _rescore(client: Client, monitor: Monitor, options: Options, server: str) -> int:
    judge = flags.judge(options.judge_name)
    if judge == JUDGE_LLM and not _user_agrees(client, monitor, options.may_spend):
        return 0
    monitor = client.rescore_monitor(monitor.id, judge=judge)
    try:
        if not options.background:
            monitor = _follow(client, monitor)
    except KeyboardInterrupt:
        note = tr("The server goes on reading.") if server else tr("Run the command again to go on from here.")
        terminal.console(stderr=True).print("", line(note), sep="\n")
        raise
    _print_outcome(monitor, options.as_json)
    return errors.FAILED if monitor.rescoring.problem else 0


def _user_agrees(client: Client, monitor: Monitor, may_spend: bool) -> bool:
    """Say how much there is to pay for, and ask unless `--yes` was given or there is nothing to read."""
    runs = client.get_report(pb.GetReportRequest(monitor_id=monitor.id)).runs_to_rescore
    if not runs:
        return True
    cost = tr_plural(
        "The LLM is paid for each answer of {count} run. The monitor's budget does not limit this.",
        "The LLM is paid for each answer of {count} runs. The monitor's budget does not limit this.",
        runs,
    )
    terminal.console(stderr=True).print(line(cost))
    return may_spend or user_agrees_to_spend()


def _follow(client: Client, monitor: Monitor) -> Monitor:
    """Show the progress until the reading ends, and return the monitor as it is then."""
    console = terminal.console(stderr=True)
    columns = (BarColumn(), TextColumn("{task.description}"), TimeRemainingColumn())
    last_step_printed = -1
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("")
        while rescoring.is_under_way(monitor):
            done, total = monitor.rescoring.done_runs, monitor.rescoring.total_runs
            bar.update(task, completed=done, total=total, description=rescoring.progress(monitor))
            step = _PROGRESS_LINES * done // max(total, 1)
            if not console.is_terminal and step > last_step_printed:
                console.print(rescoring.progress(monitor))
                last_step_printed = step
            time.sleep(_POLL_SECONDS)
            monitor = client.get_monitor(monitor.id)
    return monitor


def _print_outcome(monitor: Monitor, as_json: bool) -> None:
    if as_json:
        terminal.print_json(pb.RescoreMonitorResponse(monitor=monitor))
        return
    console = terminal.console()
    has_work = monitor.rescoring.total_runs > 0
    console.print(rescoring.progress(monitor) if has_work else tr("No run needs to be read again."))
    if monitor.rescoring.problem:
        terminal.print_warnings([rescoring.problem(monitor)])
    console.print(tr("To see the report: citeproof monitor report {id}", id=monitor.id), soft_wrap=True)
