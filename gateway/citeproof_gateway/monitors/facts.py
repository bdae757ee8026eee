"""Checking the documents of facts that a monitor is given."""

from collections.abc import Sequence

from citeproof.gateway.v1.judgment_pb2 import Document
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof_common.dates import as_date
from citeproof_common.errors import invalid
from citeproof_common.messages import UserMessage, msg
from citeproof_gateway.analyze.fact_sheets import check_readable, described_library_facts, library_sheet
from citeproof_gateway.monitors.store import MonitorStore


def check_in_library(facts: Sequence[Document]) -> None:
    """Refuse facts that are not given by their id in the library. A monitor's record is too small for files."""
    for index, document in enumerate(facts):
        if not document.library_id:
            problem = msg("A monitor's facts must be in the library. Add the document there, and give its id.")
            raise invalid(f"facts[{index}]", problem)


async def describe_facts(monitor: Monitor, held: Sequence[Document], store: MonitorStore) -> list[UserMessage]:
    """Fill in the names and dates of a monitor's facts, refuse any that can't be read, and return the warnings.

    `held` are the facts that the monitor has had so far. They need not be in the library any more.
    """
    if list(monitor.facts) == list(held):
        return []
    held_by_id = {document.library_id: document for document in held}
    described = []
    for index, document in enumerate(monitor.facts):
        field = f"facts[{index}]"
        if known := held_by_id.get(document.library_id):
            described.append(_described_again(document, known, field))
        else:
            described.append(await described_library_facts(store.workspace, document, field, store.peers))
    warnings = await check_readable(store.workspace, [library_sheet(sheet) for sheet in described], store.peers)
    del monitor.facts[:]
    monitor.facts.extend({(sheet.library_id, sheet.published_date): sheet for sheet in described}.values())
    return warnings


def _described_again(document: Document, known: Document, field: str) -> Document:
    """Return a document that the monitor already holds, with its name and date unless it is given new ones."""
    applies_from = as_date(document.published_date, f"{field}.publishedDate") or known.published_date
    return Document(library_id=known.library_id, name=document.name or known.name, published_date=applies_from)
