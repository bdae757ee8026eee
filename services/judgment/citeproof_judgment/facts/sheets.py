"""Reading the user's facts into editions: the facts of one document that apply from one date."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from citeproof.judgment.v1.judgment_pb2 import FactSheet, ReadFactsRequest, ReadFactsResponse, Source
from citeproof_common.errors import invalid, quoted
from citeproof_common.limits import check_characters_in_all
from citeproof_common.messages import add_messages, msg
from citeproof_judgment.documents.document import Unreadable
from citeproof_judgment.facts.dating import start_dates
from citeproof_judgment.facts.editions import edition_index
from citeproof_judgment.library.library import Library
from citeproof_judgment.pipeline.index import Index
from citeproof_judgment.storage.index_cache import IndexCache, named_warnings, unreadable_error

# A document with more dates than this is a history or a timetable, and its dates are not applied.
_MAX_DATES = 24


@dataclass(frozen=True, slots=True)
class Edition:
    # The name of its document.
    name: str
    # As 2031-03-01, 2031-03 or 2031, so that text order is time order. Empty for always.
    applies_from: str
    # Its first line is the brand's name, which the document itself may never give.
    index: Index


class FactSheets:
    def __init__(self, library: Library, index_cache: IndexCache) -> None:
        self._library = library
        self._index_cache = index_cache

    async def check(self, request: ReadFactsRequest) -> ReadFactsResponse:
        """Refuse a sheet that can't be read, and return the warnings from reading the others."""
        response = ReadFactsResponse()
        for sheet, index in zip(request.facts, await self._read(request.workspace, request.facts), strict=True):
            warnings = named_warnings(sheet.source.name, index.document)
            if len(set(await asyncio.to_thread(start_dates, index))) > _MAX_DATES:
                name = quoted(sheet.source.name)
                warnings.append(msg("{name} has too many dates, so all its facts are taken as current.", name=name))
            add_messages(response, "warnings", warnings)
        return response

    async def editions(self, workspace: str, sheets: Sequence[FactSheet], brand: str) -> list[Edition]:
        """Return the editions of all the sheets."""
        editions = []
        for sheet, index in zip(sheets, await self._read(workspace, sheets), strict=True):
            dates = await asyncio.to_thread(start_dates, index)
            if len(set(dates)) > _MAX_DATES:
                dates = [""] * len(dates)
            for date in sorted(set(dates)):
                build = partial(edition_index, index, [own == date for own in dates], brand)
                edition = await self._index_cache.derived((workspace, index.digest, date, brand), build)
                editions.append(Edition(sheet.source.name, max(date, sheet.applies_from), edition))
        return editions

    async def _read(self, workspace: str, sheets: Sequence[FactSheet]) -> list[Index]:
        indexes: list[Index] = []
        for number, sheet in enumerate(sheets):
            source = sheet.source
            if source.HasField("stored"):
                source = Source(name=source.name, stored=await self._library.find_stored(workspace, source.stored.id))
            try:
                index = await self._index_cache.index(workspace, source)
            except Unreadable as error:
                raise unreadable_error(f"facts[{number}]", source, error) from None
            if not any(character.isalnum() for text in index.texts for character in text):
                raise invalid(f"facts[{number}]", msg("{name} holds no words.", name=quoted(source.name)))
            indexes.append(index)
            check_characters_in_all(sum(len(index.document.text) for index in indexes), field="facts")
        return indexes
