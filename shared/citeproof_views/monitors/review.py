"""What is said about a monitor before it is saved: its import, its next runs, and any clash with another edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from zoneinfo import ZoneInfo

from babel.dates import format_date

from citeproof.gateway.v1.monitor_pb2 import Monitor, MonitorQuery, RunEstimate
from citeproof_views.formats import exact_usd
from citeproof_views.i18n import current_language, tr, tr_plural
from citeproof_views.monitors import fact_documents
from citeproof_views.monitors.summary import local_time

_QUERIES_QUOTED = 3


@dataclass(frozen=True)
class Conflict:
    """A setting to which two people gave different values."""

    setting: str
    # Each side's entries, without those that both have.
    theirs: list[str]
    yours: list[str]
    # How many entries both have. Only a list can have any.
    shared: int


def first_queries(queries: Sequence[MonitorQuery]) -> str:
    """Return the first few queries in quotes."""
    quoted = [f"“{query.text}”" for query in queries[:_QUERIES_QUOTED]]
    if len(queries) > _QUERIES_QUOTED:
        quoted.append("…")
    return ", ".join(quoted)


def import_summary(file_name: str, queries: Sequence[MonitorQuery]) -> str:
    """Say how many queries a file gave, and which come first."""
    return tr_plural(
        "Read {count} query from {file}: {queries}",
        "Read {count} queries from {file}: {queries}",
        len(queries),
        file=file_name,
        queries=first_queries(queries),
    )


def next_runs(estimate: RunEstimate, monitor: Monitor) -> list[str]:
    """Return the next run times in the monitor's time zone, such as "2031-03-17 09:00 KST (Mon)"."""
    times = []
    for moment in estimate.schedule.next_run_times:
        day = moment.ToDatetime(UTC).astimezone(ZoneInfo(monitor.time_zone)).date()
        weekday = format_date(day, "EEE", locale=current_language())
        times.append(f"{local_time(moment, monitor)} ({weekday})")
    return times


def setting_name(field: str) -> str:
    """Return the label of a monitor's field, as its form has it."""
    names = {
        "name": tr("Name"),
        "queries": tr("Queries"),
        "my_domain": tr("Your site"),
        "other_domains": tr("Your other sites"),
        "my_brand": tr("Your brand"),
        "brand_aliases": tr("Other names of your brand"),
        "competitors": tr("Rivals"),
        "engines": tr("Engines"),
        "locales": tr("Search from"),
        "samples": tr("Samples of each query"),
        "budget_usd": tr("Budget of a run, USD"),
        "cron": tr("Schedule"),
        "time_zone": tr("Time zone"),
        "webhook_url": tr("Webhook"),
        "verify": tr("Verification"),
        "find_brands": tr("Finding every brand"),
        "facts": tr("Your facts"),
    }
    return names[field]


def conflict(field: str, theirs: Monitor, yours: Monitor) -> Conflict:
    """Return how two versions of a monitor differ in one field."""
    their_entries = _entries(theirs, field)
    your_entries = _entries(yours, field)
    shared = set(their_entries) & set(your_entries)
    return Conflict(
        setting_name(field),
        theirs=[entry for entry in their_entries if entry not in shared],
        yours=[entry for entry in your_entries if entry not in shared],
        shared=len(shared),
    )


def _entries(monitor: Monitor, field: str) -> list[str]:
    """Return a field's value as text: an entry for each item of a list, and none if the field is empty."""
    value = getattr(monitor, field)
    match field:
        case "engines" | "other_domains":
            return list(value)
        case "facts":
            return [fact_documents.describe(document) for document in value]
        case "budget_usd":
            return [exact_usd(value)] if value else []
        case _:
            return [str(value)] if value else []
