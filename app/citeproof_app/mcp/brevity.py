"""Cutting lists and quotations short, since a model reads what the tools return."""

from collections.abc import Sequence
from typing import Any

Result = dict[str, Any]
MAX_ROWS = 10
MAX_QUOTES = 3
MAX_WARNINGS = 3
MAX_QUOTE_CHARACTERS = 300


def listed(name: str, entries: Sequence[object], limit: int) -> Result:
    """Return the first entries under `name`, and how many more there are if any."""
    shown: Result = {name: list(entries[:limit])}
    if len(entries) > limit:
        shown[f"{name}_not_shown"] = len(entries) - limit
    return shown


def shorten(text: str) -> str:
    return text[:MAX_QUOTE_CHARACTERS]
