"""The facts in a monitor's form: a row for each document, and the inputs that add one."""

from itertools import zip_longest

from citeproof.gateway.v1 import library_pb2 as pb
from citeproof.gateway.v1.judgment_pb2 import Document
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof_app.web.page_request import PageRequest
from citeproof_common.dates import as_date
from citeproof_common.errors import InvalidArgument, NotFound, invalid
from citeproof_common.messages import msg
from citeproof_views.monitors import fact_documents


def shown_rows(page_request: PageRequest, monitor: Monitor) -> list[Document]:
    """Return the rows to show: those that were posted, or else the monitor's facts."""
    return list(monitor.facts) if page_request.form is None else _posted_rows(page_request)


def read_facts(page_request: PageRequest) -> list[Document]:
    """Return the documents of the rows that are not ticked for removal."""
    facts: list[Document] = []
    for index, row in enumerate(_posted_rows(page_request)):
        if not _is_removed(page_request, index):
            row.published_date = as_date(row.published_date, f"factDate[{index}]")
            page_request.inputs_by_field[f"facts[{len(facts)}]"] = ("factDate", index)
            facts.append(row)
    return facts


async def add_rows(page_request: PageRequest) -> None:
    """Put the chosen and the uploaded documents into the posted form as rows. An upload goes to the library.

    A browser does not send a file again from a new page, so the form has to refer to a stored copy.
    """
    applies_from = as_date(page_request.text("newFactsDate"), "newFactsDate")
    added = await _chosen_documents(page_request) + await _uploaded_documents(page_request)
    if applies_from and not added:
        raise invalid("newFactsDate", msg("This date is for a new document. Choose or upload one, or clear the date."))
    rows = _posted_rows(page_request)
    earlier_count = len(rows)
    for document in added:
        kept = {row.library_id: row for index, row in enumerate(rows) if not _is_removed(page_request, index)}
        row = kept.get(document.library_id, document)
        row.published_date = applies_from or row.published_date
        if row is document:
            rows.append(row)
    page_request.replace_texts("factId", [row.library_id for row in rows])
    page_request.replace_texts("factName", [row.name for row in rows])
    page_request.replace_texts("factDate", [row.published_date for row in rows])
    page_request.replace_texts("factsFromLibrary", [])
    page_request.replace_texts("newFactsDate", [])
    _remove_superseded(page_request, rows[:earlier_count], rows[earlier_count:])


def _remove_superseded(page_request: PageRequest, earlier: list[Document], added: list[Document]) -> None:
    """Tick for removal each earlier row whose name and date an added one has too, and say so."""
    new = {(row.name, row.published_date) for row in added}
    removed, notes = list(page_request.texts("removedFacts")), list(page_request.texts("replacedFacts"))
    for index, row in enumerate(earlier):
        if not _is_removed(page_request, index) and (row.name, _typed_date(row)) in new:
            removed.append(str(index))
            notes.append(fact_documents.replacement_note(row))
    page_request.replace_texts("removedFacts", removed)
    page_request.replace_texts("replacedFacts", list(dict.fromkeys(notes)))


def _typed_date(row: Document) -> str:
    """Return a row's date in the API's notation. One that is no date stays as typed, for `read_facts` to refuse."""
    try:
        return as_date(row.published_date, "factDate")
    except InvalidArgument:
        return row.published_date


def _is_removed(page_request: PageRequest, index: int) -> bool:
    return str(index) in page_request.texts("removedFacts")


def _posted_rows(page_request: PageRequest) -> list[Document]:
    columns = [page_request.texts(name) for name in ("factId", "factName", "factDate")]
    return [
        Document(library_id=library_id, name=name, published_date=date)
        for library_id, name, date in zip_longest(*columns, fillvalue="")
    ]


async def _chosen_documents(page_request: PageRequest) -> list[Document]:
    library_id = page_request.text("factsFromLibrary")
    if not library_id:
        return []
    try:
        stored = await page_request.call(page_request.rpc.library.GetDocument, pb.GetDocumentRequest(id=library_id))
    except NotFound as error:
        raise invalid("factsFromLibrary", error.message) from None
    return [Document(library_id=library_id, name=stored.name, published_date=stored.document.published_date)]


async def _uploaded_documents(page_request: PageRequest) -> list[Document]:
    documents = []
    for file in await page_request.files("facts"):
        try:
            added = await page_request.call(page_request.rpc.library.AddDocument, pb.AddDocumentRequest(document=file))
        except InvalidArgument as error:
            raise invalid("facts", error.message) from None
        documents.append(Document(library_id=added.id, name=file.name, published_date=added.document.published_date))
    return documents
