"""Reading the user's facts into editions: the facts of one document that apply from one date."""

import asyncio
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from citeproof.judgment.v1.judgment_pb2 import FactSheet, ReadFactsRequest, ReadFactsResponse, Source
from citeproof_common.errors import invalid, quoted
from citeproof_common.limits import check_characters_in_all
from citeproof_common.messages import add_messages, msg
from citeproof_judgment.documents.document import Document, Unreadable
from citeproof_judgment.documents.sections import TITLE_LEVEL
from citeproof_judgment.facts.dating import start_dates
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
                build = partial(_edition_index, index, [own == date for own in dates], brand)
                edition = await self._index_cache.derived((workspace, index.digest, date, brand), build)
                editions.append(Edition(sheet.source.name, date or sheet.applies_from, edition))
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


def _edition_index(index: Index, is_kept: Sequence[bool], brand: str) -> Index:
    """Return the index of some of a document's sentences, with its headings, and under the brand's name."""
    document = index.document
    dropped = set()
    for number, sentence in enumerate(document.sentences):
        section = index.sections[number]
        is_heading = section is not None and number in section.heading
        if not (is_kept[number] or is_heading or _is_table_header(document.text, sentence.start)):
            dropped.add(_with_its_line(document.text, sentence.start, sentence.end))
    return Index(_under_title(_without(document, sorted(dropped)), " ".join(brand.split())))


def _is_table_header(text: str, offset: int) -> bool:
    """Return whether the line at an offset is the first of a table."""
    start = text.rfind("\n", 0, offset) + 1
    previous_start = text.rfind("\n", 0, max(start - 1, 0)) + 1
    follows_row = start > 0 and text.startswith("|", previous_start)
    return text.startswith("|", start) and not follows_row


def _with_its_line(text: str, start: int, end: int) -> tuple[int, int]:
    """Return a sentence's range, with its line's end if it is a table's row. A blank line would end the table."""
    line_start = text.rfind("\n", 0, start) + 1
    if not text.startswith("|", line_start):
        return start, end
    line_end = text.find("\n", end)
    return line_start, len(text) if line_end < 0 else line_end + 1


def _without(document: Document, ranges: Sequence[tuple[int, int]]) -> Document:
    """Return a document without some ranges of its text, which are in order. The rest keeps its positions."""
    starts = [start for start, _ in ranges]
    ends = [end for _, end in ranges]
    removed_before = [0, *accumulate(end - start for start, end in ranges)]

    def moved(offset: int) -> int:
        passed = bisect_right(ends, offset)
        next_start = starts[passed] if passed < len(starts) else offset
        return min(offset, next_start) - removed_before[passed]

    kept = zip([0, *ends], [*starts, len(document.text)], strict=True)
    return replace(
        document,
        text="".join(document.text[start:end] for start, end in kept),
        positions=[(moved(start), position) for start, position in document.positions],
        heading_levels={moved(start): level for start, level in document.heading_levels.items()},
    )


def _under_title(document: Document, title: str) -> Document:
    """Return a document under a title that outranks its own. The title has no position, since it is not the user's."""
    opening = f"{title}\n\n"
    shift = len(opening)
    levels = {start + shift: level for start, level in document.heading_levels.items()}
    return replace(
        document,
        text=opening + document.text,
        positions=[(0, ""), *((start + shift, position) for start, position in document.positions)],
        heading_levels={0: TITLE_LEVEL - 1, **levels},
    )
