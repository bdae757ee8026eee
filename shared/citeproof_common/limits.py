"""Limits that more than one service keeps to."""

from collections.abc import Sized

from citeproof_common.errors import invalid
from citeproof_common.messages import msg

MAX_MESSAGE_BYTES = 64 * 2**20
MAX_DOCUMENT_BYTES = 50 * 2**20
_MAX_CHARACTERS_IN_ALL = 10_000_000


def check_length(text: str, limit: int, field: str) -> None:
    """Refuse a text that has more than `limit` characters."""
    if len(text) > limit:
        problem = msg(
            "The text has {count} characters, and the limit is {limit}.", count=f"{len(text):,}", limit=f"{limit:,}"
        )
        raise invalid(field, problem)


def check_count(items: Sized, limit: int, field: str) -> None:
    """Refuse a list that has more than `limit` entries."""
    if len(items) > limit:
        problem = msg(
            "The list has {count} entries, and the limit is {limit}.", count=f"{len(items):,}", limit=f"{limit:,}"
        )
        raise invalid(field, problem)


def check_characters_in_all(characters: int, field: str = "documents") -> None:
    """Refuse a request whose documents hold too much text together."""
    if characters > _MAX_CHARACTERS_IN_ALL:
        limit = f"{_MAX_CHARACTERS_IN_ALL:,}"
        raise invalid(field, msg("The documents hold more than {limit} characters of text in all.", limit=limit))
