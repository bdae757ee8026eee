"""Limits that more than one service keeps to."""

from citeproof._errors import invalid

MAX_DOCUMENT_BYTES = 50 * 2**20
_MAX_CHARACTERS_IN_ALL = 10_000_000


def check_characters_in_all(characters: int) -> None:
    """Of the text of one request's documents."""
    if characters > _MAX_CHARACTERS_IN_ALL:
        raise invalid("documents", f"hold more than {_MAX_CHARACTERS_IN_ALL:,} characters of text in all")
