"""Telling what one person changed in a monitor's form from what others changed while the form was open."""

import base64
import copy

from google.protobuf.message import DecodeError

from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof_common.errors import InvalidArgument
from citeproof_common.messages import msg

_FORM_FIELDS = (
    "name",
    "queries",
    "my_domain",
    "other_domains",
    "my_brand",
    "brand_aliases",
    "competitors",
    "engines",
    "locales",
    "samples",
    "budget_usd",
    "cron",
    "time_zone",
    "webhook_url",
    "verify",
    "find_brands",
    "facts",
)
# Two people's edits of these are merged. Not the engines: a list that ends up empty would stand for all of them.
MERGED_FIELDS = ("queries", "other_domains", "brand_aliases", "competitors", "locales", "facts")


def changed_fields(before: Monitor, after: Monitor) -> list[str]:
    """Return those of the form's fields in which two versions of a monitor differ."""
    return [field for field in _FORM_FIELDS if _value(before, field) != _value(after, field)]


def fields_to_save(original: Monitor, typed: Monitor, stored: Monitor) -> list[str]:
    """Return the fields that the user changed since the form showed `original`, unless they are stored already."""
    unsaved = changed_fields(stored, typed)
    return [field for field in changed_fields(original, typed) if field in unsaved]


def with_others_entries(original: Monitor, typed: Monitor, stored: Monitor) -> Monitor:
    """Return what was typed, with the entries that others have added to its lists, and without those they removed."""
    merged = copy.deepcopy(typed)
    for field in MERGED_FIELDS:
        before, mine, theirs = (list(getattr(monitor, field)) for monitor in (original, typed, stored))
        if theirs == before:
            continue
        kept = [entry for entry in mine if entry in theirs or entry not in before]
        added = [entry for entry in theirs if entry not in before and entry not in mine]
        if field == "facts":  # a document that both gave a date keeps the user's
            kept_ids = {document.library_id for document in kept}
            added = [document for document in added if document.library_id not in kept_ids]
        del getattr(merged, field)[:]
        getattr(merged, field).extend(kept + added)
    return merged


def overwritten_fields(original: Monitor, merged: Monitor, stored: Monitor) -> list[str]:
    """Return the fields in which saving `merged` would undo what others changed since the form showed `original`."""
    to_save = fields_to_save(original, merged, stored)
    fields = [field for field in changed_fields(original, stored) if field in to_save and field not in MERGED_FIELDS]
    if any(document not in original.facts and document not in merged.facts for document in stored.facts):
        fields.append("facts")
    return fields


def _value(monitor: Monitor, field: str) -> object:
    if field == "engines":  # checkboxes have no order
        return set(monitor.engines)
    if field == "budget_usd" and not monitor.HasField("budget_usd"):  # it would read as a budget of 0
        return None
    return getattr(monitor, field)


def encode(monitor: Monitor) -> str:
    """Return a monitor as the value of a hidden input."""
    return base64.b64encode(monitor.SerializeToString()).decode()


def decode(value: str) -> Monitor | None:
    """Return the monitor that a hidden input holds, or None if the input is empty."""
    try:
        return Monitor.FromString(base64.b64decode(value, validate=True)) if value else None
    except (ValueError, DecodeError):
        raise InvalidArgument(msg("The form was damaged on its way. Open the page again.")) from None
