"""Checking the documents of facts that a monitor is given."""

from collections import Counter
from collections.abc import Sequence

from citeproof.gateway.v1.judgment_pb2 import Document
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof_common.dates import as_date
from citeproof_common.errors import InvalidArgument, invalid
from citeproof_common.messages import UserMessage, msg
from citeproof_gateway.analyze.fact_sheets import check_readable, described_library_facts, library_sheet
from citeproof_gateway.monitors.store import MonitorStore


def check_in_library(facts: Sequence[Document]) -> None:
    """Refuse facts that are not given by their id in the library. A monitor's record is too small for files."""
    for index, document in enumerate(facts):
        if not document.library_id:
            problem = msg("A monitor's facts must be in the library. Add the document there, and give its id.")
            raise invalid(f"facts[{index}]", problem)


def document_ids(monitor: Monitor) -> list[str]:
    """Return the documents that a monitor's job or a run's holds, so that they outlast their place in the library."""
    return [document.library_id for document in monitor.facts]


def with_distinct_names(facts: Sequence[Document]) -> list[Document]:
    """Return the facts as a check takes them. A name that several share gains its date: "prices.pdf (2031-03)"."""
    counts = Counter(document.name for document in facts)
    named = []
    for document in facts:
        name, date = document.name, document.published_date
        if date and counts[name] > 1:
            name = f"{name} ({date})"
        named.append(Document(library_id=document.library_id, name=name, published_date=date))
    return named


async def describe_facts(monitor: Monitor, held: Sequence[Document], store: MonitorStore) -> list[UserMessage]:
    """Fill in the names and dates of a monitor's facts, refuse any that can't be read, and return the warnings.

    `held` are the facts that the monitor has had so far. They need not be in the library any more.
    """
    if list(monitor.facts) == list(held):
        return []
    described = [
        await _described(document, held, f"facts[{index}]", store) for index, document in enumerate(monitor.facts)
    ]
    warnings = await check_readable(store.workspace, [library_sheet(sheet) for sheet in described], store.peers)
    del monitor.facts[:]
    monitor.facts.extend({(sheet.library_id, sheet.published_date): sheet for sheet in described}.values())
    return warnings


async def _described(document: Document, held: Sequence[Document], field: str, store: MonitorStore) -> Document:
    """Return a document with its name and date. One that has left the library keeps the name that the monitor has."""
    applies_from = as_date(document.published_date, f"{field}.publishedDate")
    known = next((known for known in held if known.library_id == document.library_id), None)
    # It is sent back as the monitor gave it out, so an empty date was cleared and does not stand for the library's.
    if known and document.name:
        return Document(library_id=known.library_id, name=document.name, published_date=applies_from)
    try:
        return await described_library_facts(store.workspace, document, field, store.peers)
    except InvalidArgument:
        if known is None:
            raise
    return Document(library_id=known.library_id, name=known.name, published_date=applies_from)
