"""The documents that hold a monitor's facts, as its settings list them."""

from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo

from citeproof.gateway.v1.judgment_pb2 import Document
from citeproof.gateway.v1.library_pb2 import DocumentInfo
from citeproof_views.formats import date_and_time
from citeproof_views.i18n import tr


def describe(document: Document) -> str:
    """Return a document's name and the day from which it applies, as in "prices.pdf, from 2031-03-01"."""
    name = document.name or document.library_id
    return tr("{name}, from {date}", name=name, date=document.published_date) if document.published_date else name


def describe_with_id(document: Document) -> str:
    """Return `describe`'s text with the document's id in the library, by which a command can name it."""
    return (
        f"{describe(document)} ({document.library_id})" if document.name and document.library_id else describe(document)
    )


def replacement_note(document: Document) -> str:
    """Say that a new document takes the place of one with its name and date."""
    return tr(
        "The new “{name}” replaces the earlier document with the same name and date. "
        "To keep both, give the new one another date or name.",
        name=document.name,
    )


def library_names(documents: Sequence[DocumentInfo], zone: tzinfo | None) -> dict[str, str]:
    """Return each document's name by its id. Documents that share a name also say when they were added."""
    counts = Counter(document.name for document in documents)
    names = {}
    for document in documents:
        names[document.id] = document.name
        if counts[document.name] > 1:
            added = date_and_time(document.created_at, zone)
            names[document.id] = tr("{name}, added {time}", name=document.name, time=added)
    return names
