"""Reading sources into indexes, and keeping the latest, since engines and claims come back to the same pages."""

import asyncio
import hashlib
import logging
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from citeproof._errors import invalid, quoted
from citeproof.judgment.v1.judgment_pb2 import Source
from citeproof_judgment.documents.document import Unreadable
from citeproof_judgment.documents.files import read_file, read_text
from citeproof_judgment.pipeline.index import Index

_MAX_CHARACTERS_IN_ALL = 10_000_000
# An index with all its vectors takes about 40 bytes a character.
_KEPT_CHARACTERS = 5_000_000
_SMALLEST_ENTRY = 1000
_LONG_BYTES = 256 * 1024
_log = logging.getLogger(__name__)


class Shelf:
    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[str, bytes], Index] = OrderedDict()
        self._characters = 0
        # Long sources wait for one another, and short ones never for them.
        self._readers = {is_long: ThreadPoolExecutor(1, thread_name_prefix="reading") for is_long in (False, True)}

    def close(self) -> None:
        for reader in self._readers.values():
            reader.shutdown(wait=False, cancel_futures=True)

    async def index(self, workspace: str, source: Source) -> Index:
        """Raises `Unreadable`."""
        if source.problem:
            raise Unreadable(source.problem)
        wire = source.SerializeToString()
        key = (workspace, await asyncio.to_thread(lambda: hashlib.sha256(wire).digest()))
        if key not in self._kept:
            reading = self._readers[len(wire) > _LONG_BYTES].submit(lambda: self._kept.get(key) or _read(source))
            self._keep(key, index := await asyncio.wrap_future(reading))
            return index
        self._kept.move_to_end(key)
        return self._kept[key]

    async def documents(self, workspace: str, sources: Sequence[Source]) -> list[Index]:
        """Those that the caller gave, which have to be readable."""
        indexes, characters = [], 0
        for number, source in enumerate(sources):
            try:
                indexes.append(await self.index(workspace, source))
            except Unreadable as error:
                raise invalid(f"documents[{number}]", f"{quoted(source.name)} can't be read: {error}") from None
            if (characters := characters + len(indexes[-1].document.text)) > _MAX_CHARACTERS_IN_ALL:
                raise invalid("documents", f"hold more than {_MAX_CHARACTERS_IN_ALL:,} characters of text in all")
        return indexes

    def _keep(self, key: tuple[str, bytes], index: Index) -> None:
        if key not in self._kept:
            self._kept[key] = index
            self._characters += _weight(index)
        while self._characters > _KEPT_CHARACTERS:
            self._characters -= _weight(self._kept.popitem(last=False)[1])


def _read(source: Source) -> Index:
    try:
        if source.HasField("content"):
            return Index(read_file(source.content, source.name, source.content_type))
        return Index(read_text(source.text))
    except Unreadable:
        raise
    except Exception:  # one stranger's page must not cost the verdicts on the others
        _log.exception("Reading a source failed")
        raise Unreadable("reading it failed; the judgment service's log says why") from None


def _weight(index: Index) -> int:
    return max(len(index.document.text), _SMALLEST_ENTRY)
