"""The commands that create, change, show and delete monitors."""

import copy
from collections.abc import Sequence
from itertools import islice
from typing import Any

from rich.table import Column

from citeproof import Aborted, Client, GetReportRequest, Monitor
from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.monitor_pb2 import RunEstimate
from citeproof_app.brand_default import should_find_brands
from citeproof_app.cli import terminal
from citeproof_app.cli.connection import connect
from citeproof_app.cli.monitor import facts
from citeproof_app.cli.monitor.fields import Flags, merge_with_stored, read_fields
from citeproof_app.cli.monitor.list_display import render_monitors
from citeproof_app.cli.monitor.report_display import render_report
from citeproof_app.cli.monitor.run_display import print_runs, render_estimate
from citeproof_app.cli.paging import first_items
from citeproof_app.cli.terminal import line
from citeproof_app.monitor_lookup import find_monitor
from citeproof_common.errors import invalid, quoted
from citeproof_common.messages import get_messages, msg
from citeproof_common.text.locales import locale_name
from citeproof_views.i18n import tr, tr_plural
from citeproof_views.monitors import fact_documents, rescoring, review, summary
from citeproof_views.monitors.labels import heading
from citeproof_views.monitors.runs import budget, spent
from citeproof_views.scored_for import scored_for

_RUNS_SHOWN = 5
_QUERIES_PREVIEWED = 3


def create(flags: Flags, server: str, as_json: bool) -> None:
    """Create a monitor, and show it with its next runs and its cost."""
    with connect(server) as client:
        _check_name_is_free(client, flags["name"])
        given = Monitor(**read_fields(flags, client))
        given.find_brands = should_find_brands(flags["find_brands"], client)
        preview = _preview(client, given)
        if flags["dry_run"]:
            _print_unsaved(preview, as_json)
            return
        monitor = client.create_monitor(given)
    if as_json:
        terminal.print_warnings(get_messages(preview.estimate, "warnings"))
        terminal.print_json(pb.CreateMonitorResponse(monitor=monitor))
    else:
        _print_review(monitor, preview.estimate)
        _print_line(tr("To run it: citeproof monitor run {id}", id=monitor.id))


def edit(id_or_name: str, flags: Flags, server: str, as_json: bool) -> None:
    """Change the fields that flags were given for. Lists are added to, unless `--replace` is among them."""
    with connect(server) as client:
        stored = find_monitor(client, id_or_name)
        fields = read_fields(flags, client)
        if not fields and not flags["remove_facts"]:
            raise invalid("MONITOR", msg("No change was given. See `citeproof monitor edit --help`."))
        _check_name_is_free(client, fields.get("name", ""), stored.id)
        while True:
            values = _edited_values(stored, fields, flags)
            change = Monitor(id=stored.id, **values)
            preview = _preview(client, change, list(values))
            # Only the preview has the name and the date that the library gives a document.
            replaced = facts.superseded(stored.facts, preview.monitor.facts) if "facts" in values else []
            if replaced:
                values["facts"] = facts.without(values["facts"], [document.library_id for document in replaced])
                change = Monitor(id=stored.id, **values)
                preview = _preview(client, change, list(values))
            notes = [fact_documents.replacement_note(document) for document in replaced]
            if flags["dry_run"]:
                terminal.print_warnings(notes)
                _print_unsaved(preview, as_json)
                return
            try:
                monitor = client.update_monitor(change, list(values), etag=stored.etag)
                break
            except Aborted:  # someone else has edited it, so add to the lists as they are now
                stored = client.get_monitor(stored.id)
    terminal.print_warnings(notes)
    if as_json:
        terminal.print_warnings(get_messages(preview.estimate, "warnings"))
        terminal.print_json(pb.UpdateMonitorResponse(monitor=monitor))
    else:
        _print_review(monitor, preview.estimate)
        if _asks_for_more(stored, monitor):
            _print_line(rescoring.how_to_rescore(monitor))


def _edited_values(stored: Monitor, fields: dict[str, Any], flags: Flags) -> dict[str, Any]:
    """Return the new value of each field that an edit changes."""
    values = dict(fields) if flags["replace"] else merge_with_stored(stored, fields)
    if flags["remove_facts"]:
        kept = facts.without(stored.facts, flags["remove_facts"])
        if not (flags["replace"] and "facts" in fields):
            values["facts"] = facts.merge_facts(kept, fields.get("facts", ()))
    return values


def _asks_for_more(before: Monitor, after: Monitor) -> bool:
    """Return whether an edit asks for brands or fact checks that the earlier answers lack."""
    has_new_facts = bool(after.facts) and after.facts != before.facts
    return has_new_facts or (after.find_brands and not before.find_brands)


def _preview(client: Client, monitor: Monitor, fields: Sequence[str] = ()) -> pb.EstimateRunResponse:
    """Return a monitor as it would be saved. The gateway is not told of a dry run's files, which it does not have."""
    known = copy.deepcopy(monitor)
    del known.facts[:]
    known.facts.extend(document for document in monitor.facts if document.library_id)
    preview = client.preview_monitor(known, fields)
    preview.monitor.facts.extend(document for document in monitor.facts if not document.library_id)
    return preview


def create_example(language: str, server: str) -> None:
    """Store the made-up example monitor, and show its report."""
    with connect(server) as client, terminal.console(stderr=True).status(tr("Making up 30 days of answers…")):
        monitor = client.create_example_monitor(language)
        report = client.get_report(GetReportRequest(monitor_id=monitor.id))
    terminal.console().print(render_report(monitor, report))
    terminal.console().print()
    _print_line(tr("To see it by week: citeproof monitor report {id} --period week", id=monitor.id))
    _print_line(tr("To remove it: citeproof monitor delete {id}", id=monitor.id))


def list_recent(limit: int, server: str, as_json: bool) -> None:
    """List the newest monitors, each with its latest figures, its runs and any failure."""
    with connect(server) as client:
        listed = first_items(client.list_monitor_overviews(), limit)
    if as_json:
        monitors = [monitor for monitor, _ in listed]
        terminal.print_json(pb.ListMonitorsResponse(monitors=monitors, overviews=[overview for _, overview in listed]))
    elif listed:
        terminal.console().print(render_monitors(listed))
    else:
        _print_line(tr("There are no monitors yet. Try: citeproof monitor example"))


def show(id_or_name: str, server: str, as_json: bool) -> None:
    """Show a monitor's settings, its queries and its last runs."""
    with connect(server) as client:
        monitor = find_monitor(client, id_or_name)
        runs = list(islice(client.list_runs(monitor.id), _RUNS_SHOWN + 1))
    if as_json:
        terminal.print_json(pb.GetMonitorResponse(monitor=monitor))
        return
    _print_settings(monitor, with_spending=True)
    queries = terminal.table(Column(heading("query"), overflow="fold"), Column(tr("Tags"), overflow="fold"))
    for query in monitor.queries:
        queries.add_row(line(query.text), line(", ".join(query.tags)))
    terminal.console().print("", queries)
    if runs:
        terminal.console().print()
        print_runs(runs, monitor, _RUNS_SHOWN)


def delete(monitor_id: str, server: str) -> None:
    """Delete a monitor with its runs and answers."""
    with connect(server) as client:
        client.delete_monitor(monitor_id)
    _print_line(tr("Deleted {id}", id=monitor_id))


def _check_name_is_free(client: Client, name: str, own_id: str = "") -> None:
    """Refuse a name that another monitor has, since commands find a monitor by its name."""
    for monitor in client.list_monitors():
        if monitor.name.casefold() == name.strip().casefold() and monitor.id != own_id:
            problem = msg(
                "Monitor {id} is already called {name}. Edit that one, or choose another name.",
                id=monitor.id,
                name=quoted(monitor.name),
            )
            raise invalid("NAME", problem)


def _print_unsaved(preview: pb.EstimateRunResponse, as_json: bool) -> None:
    if as_json:
        terminal.print_json(preview)
    else:
        _print_review(preview.monitor, preview.estimate)
        _print_line(tr("Nothing was saved. To save it, run the command without --dry-run."))


def _print_review(monitor: Monitor, estimate: RunEstimate) -> None:
    """Print a monitor's settings, its next runs, its cost and its warnings."""
    console = terminal.console()
    _print_settings(monitor)
    console.print()
    if monitor.cron:
        console.print(line(tr("Next runs"), "bold"))
        for time in review.next_runs(estimate, monitor):
            console.print(line(time))
        console.print()
    if estimate.engines:
        console.print(render_estimate(estimate))
    else:
        terminal.print_warnings(get_messages(estimate, "warnings"))


def _print_settings(monitor: Monitor, *, with_spending: bool = False) -> None:
    brands = scored_for(monitor)
    rows = {
        tr("Monitor"): f"{monitor.name} ({monitor.id})" if monitor.id else monitor.name,
        tr("Your brand"): brands.mine.text if brands.mine else "",
        tr("Rivals"): ", ".join(rival.text for rival in brands.rivals),
        tr("Dismissed names"): ", ".join(monitor.dismissed_brands),
        tr("Your facts"): "; ".join(fact_documents.describe_with_id(document) for document in monitor.facts),
        tr("Queries"): tr_plural(
            "{queries}, each asked {count} time in a run",
            "{queries}, each asked {count} times in a run",
            monitor.samples,
            queries=monitor.query_count,
        ),
        tr("First queries"): " · ".join(query.text for query in monitor.queries[:_QUERIES_PREVIEWED]),
        tr("Engines"): ", ".join(monitor.engines) or tr("all that have a key"),
        tr("Models"): ", ".join(f"{engine}={model}" for engine, model in monitor.models.items()),
        tr("Locales"): ", ".join(locale_name(locale) for locale in monitor.locales),
    }
    if monitor.verify:
        rows[tr("Verification")] = tr("each sentence is checked against its cited pages")
    if monitor.find_brands:
        rows[tr("Brands")] = tr("every brand that an answer names is found, with the answer's stance")
    if rescoring.is_under_way(monitor):
        rows[tr("Reading earlier answers")] = rescoring.progress(monitor)
    if monitor.cron:
        rows[tr("Schedule")] = tr(
            "{cron} ({time_zone}); next at {time}, if `citeproof serve` is running",
            cron=monitor.cron,
            time_zone=monitor.time_zone,
            time=summary.next_run(monitor),
        )
    rows[tr("Budget")] = budget(monitor)
    rows[tr("Spent in all")] = spent(monitor) if with_spending else ""
    rows[tr("Webhook")] = monitor.webhook_url
    if monitor.webhook_secret:
        rows[tr("Webhook secret")] = tr("{secret} (shown only now)", secret=monitor.webhook_secret)
    terminal.console().print(terminal.facts(rows))


def _print_line(text: str) -> None:
    """Print text unwrapped, so that a command in it can be copied."""
    terminal.console().print(line(text), soft_wrap=True)
