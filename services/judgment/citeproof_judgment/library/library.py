"""Adding documents, reading them back, and searching a workspace's library."""

import asyncio
import base64
import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

from citeproof.gateway.v1 import library_pb2 as pb
from citeproof.judgment.v1.judgment_pb2 import (
    ReadDocumentRequest,
    SearchLibraryRequest,
    Source,
    StoreDocumentRequest,
    StoreDocumentResponse,
)
from citeproof_common.errors import FailedPrecondition, NotFound, message_of
from citeproof_common.messages import UserMessage, add_messages, msg
from citeproof_judgment.documents.document import Document, Unreadable
from citeproof_judgment.documents.files import READER_VERSION
from citeproof_judgment.library.document_details import describe_document, fill_info
from citeproof_judgment.library.ranking import Ranking
from citeproof_judgment.library.search_entry import SearchEntry, entry_part_name
from citeproof_judgment.models.runtime import Floats
from citeproof_judgment.pipeline.index import Embed
from citeproof_judgment.storage.document_store import ORIGINAL_PART, DocumentStore, serialize_document, text_part_name
from citeproof_judgment.storage.index_cache import IndexCache, named_warnings, unreadable_error
from citeproof_judgment.storage.lru_cache import LruCache

_MAX_CACHED_BYTES = 512 * 2**20
_ENTRIES_PER_BATCH = 50
_ID_BYTES = 10


class Library:
    def __init__(self, document_store: DocumentStore, index_cache: IndexCache, embed: Embed) -> None:
        self._document_store = document_store
        self._index_cache = index_cache
        self._embed = embed
        self._entries = LruCache[SearchEntry](_MAX_CACHED_BYTES, lambda entry: entry.size_bytes)
        # By workspace and id, why a document still has the text that an earlier version of the reader gave.
        self._reread_failures: dict[tuple[str, str], UserMessage] = {}

    async def store(self, request: StoreDocumentRequest) -> StoreDocumentResponse:
        """Store a document, and index it if it goes into the library. Known bytes are not read again."""
        workspace = request.workspace
        source = request.source
        document_id = source.stored.id or await asyncio.to_thread(_id_of, workspace, source)
        known = await self._document_store.find(workspace, document_id)
        info = known.info if known else pb.DocumentInfo(id=document_id)

        new_parts = {}
        if source.HasField("stored") or info.reader_version == READER_VERSION:
            document = await self._stored_document(workspace, info)
        else:
            document = await self._read_given(workspace, source, info, request.field)
            new_parts[ORIGINAL_PART] = source.SerializeToString()
            new_parts[text_part_name(READER_VERSION)] = serialize_document(document)

        was_in_library = bool(known and known.in_library)
        if not was_in_library:
            info.name = source.name
            info.url = request.url
            info.created_at.GetCurrentTime()
        if request.into_library:
            info.published_date = request.published_date or info.published_date
        await self._document_store.save(workspace, info, new_parts, into_library=request.into_library)

        added = pb.AddDocumentResponse(id=info.id, document=info, already_there=was_in_library)
        if request.into_library:
            # Embedding the name shows whether the embedding model is available.
            vector, warnings = await self._try_to_embed(info.name)
            add_messages(added, "warnings", named_warnings(info.name, document) + warnings)
            await self._load_entries(workspace, [info], with_vectors=vector is not None)
        return StoreDocumentResponse(added=added, characters=len(document.text))

    async def find(self, workspace: str, document_id: str) -> pb.DocumentInfo:
        """Return what is known of a library document. Raise `NotFound` unless the library holds it."""
        info = await self._document_store.get_from_library(workspace, document_id)
        return await self._reread_if_outdated(workspace, info)

    async def find_stored(self, workspace: str, document_id: str) -> pb.DocumentInfo:
        """Like `find`, and also for a document that has left the library but that a job still needs."""
        known = await self._document_store.find(workspace, document_id)
        if known is None:
            raise NotFound(msg("Document {id} was deleted.", id=document_id))
        return await self._reread_if_outdated(workspace, known.info) if known.in_library else known.info

    async def read(self, request: ReadDocumentRequest) -> pb.GetDocumentResponse:
        """Return the text of a stored document, or read a new one without storing it."""
        if request.HasField("source"):
            info = pb.DocumentInfo(name=request.source.name)
            document = await self._read_given(request.workspace, request.source, info, "document")
        else:
            info = request.document
            document = await self._stored_document(request.workspace, info)
        response = await asyncio.to_thread(describe_document, document, info)
        warning = self._reread_failures.get((request.workspace, info.id))
        if warning and info.reader_version < READER_VERSION:
            add_messages(response, "warnings", [warning])
        if request.with_content:
            response.content = _bytes_of(await self._document_store.get_original(request.workspace, info.id))
        return response

    async def search(self, request: SearchLibraryRequest) -> pb.SearchLibraryResponse:
        """Return the library's passages that best match a query."""
        response = pb.SearchLibraryResponse()
        infos = await self._list_documents(request.workspace)
        if not infos:
            return response
        vector, warnings = await self._try_to_embed(request.query)
        add_messages(response, "warnings", warnings)
        ranking = Ranking(request.query, vector)
        async for entries in self._entry_batches(request.workspace, infos, with_vectors=vector is not None):
            await asyncio.to_thread(ranking.add, entries)

        infos_by_id = {info.id: info for info in infos}
        documents: dict[str, Document] = {}
        for hit in await asyncio.to_thread(ranking.best, request.most_hits):
            with suppress(NotFound):  # the document was deleted meanwhile
                info = infos_by_id[hit.document_id]
                if info.id not in documents:
                    documents[info.id] = await self._stored_document(request.workspace, info)
                hit.document_name = info.name
                hit.position = documents[info.id].position_at(hit.start)
                hit.content = documents[info.id].text[hit.start : hit.end]
                response.hits.append(hit)
        return response

    async def _stored_document(self, workspace: str, info: pb.DocumentInfo) -> Document:
        return await self._index_cache.document(workspace, Source(stored=info))

    async def _read_source(self, workspace: str, source: Source, info: pb.DocumentInfo) -> Document:
        """Read a source, and fill in what `info` says of it."""
        document = await self._index_cache.document(workspace, source)
        await asyncio.to_thread(fill_info, document, info)
        info.size_bytes = len(_bytes_of(source))
        return document

    async def _read_given(self, workspace: str, source: Source, info: pb.DocumentInfo, field: str) -> Document:
        """Read a source that the caller gave in `field`. An unreadable one is an invalid argument."""
        try:
            return await self._read_source(workspace, source, info)
        except Unreadable as error:
            raise unreadable_error(field, source, error) from None

    async def _reread_if_outdated(self, workspace: str, info: pb.DocumentInfo) -> pb.DocumentInfo:
        """Read a library document again if an earlier version of the reader read it.

        The earlier reading stays stored beside the new one, since charts and research point into its text.
        """
        if info.reader_version >= READER_VERSION or (workspace, info.id) in self._reread_failures:
            return info
        original = await self._document_store.get_original(workspace, info.id)
        try:
            document = await self._read_source(workspace, original, info)
        except Unreadable as error:
            # What was stored has to keep opening. The cause may pass, so the next process tries again.
            self._reread_failures[workspace, info.id] = msg(
                "This is an earlier version's reading. The file could not be read again: {cause}",
                cause=message_of(error),
            )
            return info
        # Reading takes a while, and meanwhile the document may have been deleted or given a date.
        latest = await self._document_store.get_from_library(workspace, info.id)
        info.published_date = latest.published_date or info.published_date
        new_parts = {text_part_name(READER_VERSION): serialize_document(document)}
        await self._document_store.save(workspace, info, new_parts, into_library=True)
        return info

    async def _list_documents(self, workspace: str) -> list[pb.DocumentInfo]:
        infos = []
        for info in await self._document_store.list_library(workspace):
            with suppress(NotFound):  # the document was deleted meanwhile
                infos.append(await self._reread_if_outdated(workspace, info))
        return infos

    async def _try_to_embed(self, text: str) -> tuple[Floats | None, list[UserMessage]]:
        """Return a text's vector and no warnings, or None and a warning if the embedding model is not available."""
        try:
            vectors = await self._embed([text])
        except FailedPrecondition as error:
            return None, [msg("Search is by words alone for now: {cause}", cause=message_of(error))]
        return vectors[0], []

    async def _entry_batches(
        self, workspace: str, infos: Sequence[pb.DocumentInfo], *, with_vectors: bool
    ) -> AsyncIterator[dict[str, SearchEntry]]:
        """Yield search entries in batches, so that a library larger than the cache is searched in bounded memory."""
        for version in {info.reader_version for info in infos}:
            same_version = [info for info in infos if info.reader_version == version]
            for start in range(0, len(same_version), _ENTRIES_PER_BATCH):
                batch = same_version[start : start + _ENTRIES_PER_BATCH]
                yield await self._load_entries(workspace, batch, with_vectors=with_vectors)

    async def _load_entries(
        self, workspace: str, infos: Sequence[pb.DocumentInfo], *, with_vectors: bool
    ) -> dict[str, SearchEntry]:
        """Return the search entries of documents with one reader version, by id. Missing entries are created."""
        part_name = entry_part_name(infos[0].reader_version, with_vectors=with_vectors)
        entries = {}
        uncached = []
        for info in infos:
            if entry := self._entries.get((info.id, part_name)):
                entries[info.id] = entry
            else:
                uncached.append(info)
        if not uncached:
            return entries

        stored = await self._document_store.get_parts(workspace, [info.id for info in uncached], part_name)
        for info in uncached:
            with suppress(NotFound):  # the document was deleted meanwhile
                content = stored.get(info.id) or await self._create_entry(workspace, info, part_name, with_vectors)
                entries[info.id] = self._entries.add((info.id, part_name), SearchEntry.deserialize(content))
        return entries

    async def _create_entry(self, workspace: str, info: pb.DocumentInfo, part_name: str, with_vectors: bool) -> bytes:
        """Make and store a document's search entry, and return it serialized."""
        index = await self._index_cache.index_stored(workspace, info, self._embed if with_vectors else None)
        vectors = index.vectors if with_vectors else None
        content = await asyncio.to_thread(lambda: SearchEntry.from_index(index, vectors).serialize())
        await self._document_store.save_part(workspace, info.id, part_name, content)
        return content


def _bytes_of(source: Source) -> bytes:
    return source.content or source.text.encode()


def _id_of(workspace: str, source: Source) -> str:
    """Return a digest of a source and its workspace, so that an id tells nothing of what another workspace holds."""
    digest = hashlib.sha256(f"{workspace}\n".encode() + _bytes_of(source)).digest()
    return base64.b32encode(digest[:_ID_BYTES]).decode().lower()
