"""The sums behind the lists that need a judge: unlisted brands, reasons and wrong facts.

Each list has a table for each cell. Tables add up, and a huge sum keeps only its most frequent entries.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, Protocol, Self, TypeVar

from citeproof_citation.reports.counts import Cell

# A sum is whole while its tables have this many entries together.
_MAX_ENTRIES = 10_000
# Beyond that, each cell keeps an equal part of them, but at least this many.
_MIN_ENTRIES_OF_A_CELL = 10


class Entry(Protocol):
    """A dataclass whose fields are JSON values. Their order is stored, so it must not change."""

    # How many answers have it.
    count: int

    def add(self, other: Self) -> None: ...


EntryT = TypeVar("EntryT", bound=Entry)


@dataclass
class Table(Generic[EntryT]):
    entries: dict[str, EntryT] = field(default_factory=dict)
    # The number of the latest run with an answer that was read for this list.
    last_run: int = 0

    def add(self, other: "Table[EntryT]") -> None:
        """Add another table, which must not be used afterwards."""
        self.last_run = max(self.last_run, other.last_run)
        for key, entry in other.entries.items():
            if key in self.entries:
                self.entries[key].add(entry)
            else:
                self.entries[key] = entry

    def count(self, keys: Iterable[str]) -> int:
        """Return the sum of these entries' counts."""
        return sum(self.entries[key].count for key in keys if key in self.entries)


def pack_tables(tables: Mapping[Cell, Table[EntryT]]) -> bytes:
    """Return the stored form: compressed JSON with a row for each cell, or nothing if there is no cell."""
    if not tables:
        return b""
    limit = _MAX_ENTRIES
    if sum(len(table.entries) for table in tables.values()) > _MAX_ENTRIES:
        limit = max(_MAX_ENTRIES // len(tables), _MIN_ENTRIES_OF_A_CELL)
    rows = []
    for cell, table in tables.items():
        # Of equally frequent entries, those that appeared last are kept, since they may yet recur.
        kept = sorted(table.entries.items(), key=lambda item: item[1].count)[-limit:]
        rows.append([cell, table.last_run, {key: list(vars(entry).values()) for key, entry in kept}])
    return zlib.compress(json.dumps(rows, separators=(",", ":"), ensure_ascii=False).encode(), level=1)


def unpack_tables(packed_parts: Iterable[bytes], entry_type: Callable[..., EntryT]) -> dict[Cell, Table[EntryT]]:
    """Return the sum of several stored forms. A cell that it lacks gets an empty table when it is looked up."""
    tables: dict[Cell, Table[EntryT]] = defaultdict(Table)
    for packed in filter(None, packed_parts):
        for cell, last_run, entries in json.loads(zlib.decompress(packed)):
            tables[Cell(*cell)].add(Table({key: entry_type(*fields) for key, fields in entries.items()}, last_run))
    return tables
