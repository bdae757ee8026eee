"""The inputs for the fact check in an analysis's forms: files, pasted text and library documents, with a date."""

from collections.abc import Sequence

from citeproof.gateway.v1.judgment_pb2 import Document
from citeproof.gateway.v1.library_pb2 import DocumentInfo, ListDocumentsRequest
from citeproof_app.web.page_request import PageRequest
from citeproof_common.dates import as_date
from citeproof_views.i18n import tr

_MAX_LIBRARY_CHOICES = 100


async def library_choices(page_request: PageRequest) -> Sequence[DocumentInfo]:
    """Return the library's documents that the form offers. There are none if the call fails."""
    request = ListDocumentsRequest(page_size=_MAX_LIBRARY_CHOICES)
    listed = await page_request.call_optional(page_request.call(page_request.rpc.library.ListDocuments, request))
    return listed.documents if listed else []


def changes_facts(page_request: PageRequest, added: Sequence[Document]) -> bool:
    """Return whether the form adds facts, or removes any of an earlier analysis's."""
    return bool(added or page_request.texts("removedFacts"))


async def added_facts(page_request: PageRequest) -> list[Document]:
    """Return the documents that were chosen or pasted, each with the form's date."""
    documents = await page_request.files("factsFiles")
    if text := page_request.text("factsText"):
        documents.append(Document(name=tr("Pasted facts"), text=text))
    documents += [Document(library_id=document_id) for document_id in page_request.texts("factsLibrary")]
    applies_from = as_date(page_request.text("factsDate"), "factsDate")
    for document in documents:
        document.published_date = applies_from
    return documents


def all_facts(page_request: PageRequest, earlier: Sequence[Document], added: Sequence[Document]) -> list[Document]:
    """Return the earlier facts that were not removed and then the added ones, and note the input of each."""
    removed = page_request.texts("removedFacts")
    kept = [document for index, document in enumerate(earlier) if str(index) not in removed]
    inputs = ["removedFacts"] * len(kept) + [_input_of(document) for document in added]
    page_request.inputs_by_field["facts"] = ("factsFiles", 0)
    for index, name in enumerate(inputs):
        page_request.inputs_by_field[f"facts[{index}]"] = (name, 0)
    return [*kept, *added]


def _input_of(document: Document) -> str:
    if document.library_id:
        return "factsLibrary"
    return "factsText" if document.text else "factsFiles"
