"""From a request's `facts` to the sheets that an analysis keeps. One that can't be read is refused here."""

from collections.abc import Sequence
from contextlib import suppress

from citeproof.gateway.v1.judgment_pb2 import Document
from citeproof.gateway.v1.library_pb2 import DocumentInfo
from citeproof.judgment.v1.judgment_pb2 import FactSheet, ReadFactsRequest, Source
from citeproof.persistence.v1.persistence_pb2 import GetDocumentRequest, Key
from citeproof_common.dates import as_date
from citeproof_common.errors import NotFound, Unavailable, invalid
from citeproof_common.messages import UserMessage, get_messages, msg
from citeproof_gateway.peers import Peers
from citeproof_gateway.verify.answers import JUDGING_SECONDS
from citeproof_gateway.verify.sources import open_documents


async def open_fact_sheets(workspace: str, documents: Sequence[Document], peers: Peers) -> list[FactSheet]:
    """Return a sheet for each document, fetching those that are URLs and finding those in the library."""
    sheets = []
    for index, document in enumerate(documents):
        field = f"facts[{index}]"
        if document.library_id:
            sheets.append(library_sheet(await described_library_facts(workspace, document, field, peers)))
            continue
        [source] = await open_documents(workspace, [document], peers, field=field)
        source.name = document.name or document.url or f"D{index + 1}"
        applies_from = as_date(document.published_date, f"{field}.publishedDate")
        sheets.append(FactSheet(source=source, applies_from=applies_from, url=document.url))
    return sheets


async def described_library_facts(workspace: str, document: Document, field: str, peers: Peers) -> Document:
    """Return a document of facts that is in the library, with the library's name and date unless it has its own."""
    request = GetDocumentRequest(key=Key(workspace=workspace, id=document.library_id))
    try:
        info = (await peers.store.call(peers.store.rpc.GetDocument, request)).info
    except NotFound as error:
        raise invalid(f"{field}.libraryId", error.message) from None
    applies_from = as_date(document.published_date, f"{field}.publishedDate") or info.published_date
    return Document(library_id=info.id, name=document.name or info.name, published_date=applies_from)


def library_sheet(document: Document) -> FactSheet:
    """Return the sheet of a document that `described_library_facts` gave."""
    source = Source(name=document.name, stored=DocumentInfo(id=document.library_id))
    return FactSheet(source=source, applies_from=document.published_date)


def document_of(sheet: FactSheet) -> Document:
    """Return the document that would give a sheet again."""
    source = sheet.source
    document = Document(name=source.name, published_date=sheet.applies_from)
    if sheet.url:
        document.url = sheet.url
    elif source.HasField("stored"):
        document.library_id = source.stored.id
    elif source.HasField("content"):
        document.content = source.content
    else:
        document.text = source.text
    return document


async def check_readable(workspace: str, sheets: Sequence[FactSheet], peers: Peers) -> list[UserMessage]:
    """Refuse a sheet that can't be read, and return the warnings from reading the others."""
    # With judgment down the answers are still worth having, and their results will warn of the missing check.
    with suppress(Unavailable):
        request = ReadFactsRequest(workspace=workspace, facts=sheets)
        read = await peers.judgment.call(peers.judgment.rpc.ReadFacts, request, JUDGING_SECONDS)
        return get_messages(read, "warnings")
    return []


def check_brand_is_given(my_brand: str) -> None:
    """Refuse facts that have no brand to be about."""
    if not my_brand.strip():
        raise invalid("myBrand", msg("The fact check needs your brand's name, to tell which statements are about it."))
