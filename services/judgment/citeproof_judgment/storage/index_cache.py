"""Reading sources into indexes, and caching the latest, since engines and claims come back to the same pages."""

import asyncio
import hashlib
import logging
from collections.abc import Callable, Sequence

from citeproof.gateway.v1.library_pb2 import DocumentInfo
from citeproof.judgment.v1.judgment_pb2 import Source
from citeproof_common.capped import TooCostly, run_capped
from citeproof_common.errors import InvalidArgument, invalid, message_of, quoted
from citeproof_common.limits import check_characters_in_all
from citeproof_common.messages import UserMessage, get_message, join_messages, msg
from citeproof_common.runtime.workspaces import FairThread
from citeproof_judgment.documents.document import Document, Unreadable
from citeproof_judgment.documents.files import read_file, read_text
from citeproof_judgment.pipeline.index import Embed, Index
from citeproof_judgment.storage.document_store import (
    DocumentStore,
    deserialize_document,
    text_part_name,
    vectors_part_name,
)
from citeproof_judgment.storage.lru_cache import LruCache

# An index with all its vectors takes about 40 bytes a character.
_MAX_CACHED_CHARACTERS = 5_000_000
_MIN_ENTRY_CHARACTERS = 1000
_LONG_SOURCE_BYTES = 256 * 1024
_log = logging.getLogger(__name__)


class IndexCache:
    """Gives the index of a source, and reads the source only if its index is not cached."""

    def __init__(self, document_store: DocumentStore) -> None:
        self._document_store = document_store
        self._indexes = LruCache[Index](_MAX_CACHED_CHARACTERS, _cached_size)
        # Long sources wait for one another, and short ones never wait for them.
        self._short_reader = FairThread("reading")
        self._long_reader = FairThread("reading")

    def close(self) -> None:
        for reader in (self._short_reader, self._long_reader):
            reader.close()

    async def index(self, workspace: str, source: Source, embed: Embed | None = None) -> Index:
        """Return a source's index, or raise `Unreadable`. `embed` is passed on to `index_stored`."""
        if source.problem:
            raise Unreadable(get_message(source, "problem"))
        if source.HasField("stored"):
            return await self.index_stored(workspace, source.stored, embed)
        serialized = source.SerializeToString()
        digest = await asyncio.to_thread(lambda: hashlib.sha256(serialized).digest())
        key = (workspace, digest)
        index = self._indexes.get(key)
        if index is None:
            reader = self._long_reader if len(serialized) > _LONG_SOURCE_BYTES else self._short_reader
            # Another request may read the same source while this one waits for the reader.
            index = self._indexes.add(key, await reader.run(lambda: self._indexes.peek(key) or _read(source)))
        return index

    async def index_stored(self, workspace: str, info: DocumentInfo, embed: Embed | None = None) -> Index:
        """Return a stored document's index. With `embed`, the index has a vector for every sentence."""
        key = (workspace, info.id, info.reader_version)
        index = self._indexes.get(key)
        if index is None:
            document = await self._load_document(workspace, info)
            index = self._indexes.add(key, await asyncio.to_thread(Index, document))
        if embed:
            await self._load_vectors(workspace, info.id, index, embed)
        return index

    async def derived(self, key: tuple[str, ...], build: Callable[[], Index]) -> Index:
        """Return an index that is built from another. `key` has the workspace, and all else that it depends on."""
        index = self._indexes.get(key)
        if index is None:
            index = self._indexes.add(key, await asyncio.to_thread(build))
        return index

    async def index_documents(
        self, workspace: str, sources: Sequence[Source], embed: Embed | None = None
    ) -> list[Index]:
        """Return the indexes of a request's `documents`. An unreadable one is an invalid argument."""
        indexes = []
        characters = 0
        for number, source in enumerate(sources):
            try:
                index = await self.index(workspace, source, embed)
            except Unreadable as error:
                raise unreadable_error(f"documents[{number}]", source, error) from None
            indexes.append(index)
            characters += len(index.document.text)
            check_characters_in_all(characters)
        return indexes

    async def document(self, workspace: str, source: Source) -> Document:
        """Return a source's text, or raise `Unreadable`. No index is built for a stored document."""
        if not source.HasField("stored"):
            return (await self.index(workspace, source)).document
        index = self._indexes.get((workspace, source.stored.id, source.stored.reader_version))
        if index is None:
            return await self._load_document(workspace, source.stored)
        return index.document

    async def _load_document(self, workspace: str, info: DocumentInfo) -> Document:
        content = await self._document_store.require_part(workspace, info.id, text_part_name(info.reader_version))
        return await asyncio.to_thread(deserialize_document, content)

    async def _load_vectors(self, workspace: str, document_id: str, index: Index, embed: Embed) -> None:
        """Give an index its stored vectors. They are computed and stored the first time."""
        async with index.embedding_lock:
            if index.vectors is not None:
                return
            name = vectors_part_name(index.texts)
            vectors = await self._document_store.get_part(workspace, document_id, name)
            if vectors is None:
                vectors = await index.embed_all(embed)
                await self._document_store.save_part(workspace, document_id, name, vectors)
            index.load_vectors(vectors)


def unreadable_error(field: str, source: Source, error: Unreadable) -> InvalidArgument:
    """Return the error for a request's field that holds an unreadable document."""
    return invalid(field, msg("{name} can't be read: {cause}", name=quoted(source.name), cause=message_of(error)))


def named_warnings(name: str, document: Document) -> list[UserMessage]:
    """Return the warnings from reading a document, each after the document's name."""
    return [join_messages([quoted(name), warning], ": ") for warning in document.warnings]


def _cached_size(index: Index) -> int:
    return max(len(index.document.text), _MIN_ENTRY_CHARACTERS)


def _read(source: Source) -> Index:
    try:
        if source.HasField("content"):
            return Index(run_capped(read_file, source.content, source.name, source.content_type))
        return Index(read_text(source.text))
    except Unreadable:
        raise
    except TooCostly as error:
        raise Unreadable(message_of(error)) from None
    except Exception:  # a page that crashes the reader must not cost the verdicts on the other pages
        _log.exception("Reading a source failed")
        raise Unreadable(msg("Reading the document failed. The judgment service's log says why.")) from None
