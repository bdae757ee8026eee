"""The documents that hold a monitor's facts, as its settings list them."""

from citeproof.gateway.v1.judgment_pb2 import Document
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
