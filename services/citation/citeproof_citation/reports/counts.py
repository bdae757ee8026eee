"""The numbers behind every figure. They add up, so a report never has to read an answer."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


class Cell(NamedTuple):
    query: str
    locale: str
    engine: str
    names_brand: bool


class Column(IntEnum):
    # These are the same for every party. A square or a product is summed over the answers, and gives a variance.
    ANSWERS, FAILED, NOT_SHOWN, ALL_MENTIONS, ALL_MENTIONS_SQUARED = range(5)
    # The answers of which it can be told whether they cite the party, those that do, and those that name it.
    TOLD, CITED, NAMED = range(5, 8)
    MENTIONS, MENTIONS_SQUARED, MENTIONS_BY_ALL, RANKS, RANKS_SQUARED = range(8, 13)


@dataclass(frozen=True)
class Counts:
    cells: list[Cell]
    # By cell, party and column.
    numbers: Numbers

    @classmethod
    def sum_of(cls, parts: Sequence["Counts"], parties: int) -> "Counts":
        cells = list(dict.fromkeys(cell for each in parts for cell in each.cells))
        places = {cell: place for place, cell in enumerate(cells)}
        numbers = np.zeros((len(cells), parties, len(Column)), dtype=np.int64)
        for each in parts:
            numbers[[places[cell] for cell in each.cells]] += each.numbers
        return cls(cells, numbers)

    @classmethod
    def unpacked(cls, packed: Iterable[bytes], parties: int) -> "Counts":
        parts = []
        for each in packed:
            cells, _, numbers = zlib.decompress(each).partition(b"\n")
            shaped = np.frombuffer(numbers, "<i8").reshape(-1, parties, len(Column))
            parts.append(cls([Cell(*cell) for cell in json.loads(cells)], shaped))
        return cls.sum_of(parts, parties)

    def packed(self) -> bytes:
        return zlib.compress(json.dumps(self.cells).encode() + b"\n" + self.numbers.astype("<i8").tobytes(), 1)

    def at(self, places: Sequence[int]) -> "Counts":
        return Counts([self.cells[each] for each in places], self.numbers[list(places)])

    def total(self, column: Column) -> int:
        """The user's."""
        return int(self.numbers[:, 0, column].sum())

    def by_query(self) -> Numbers:
        places: dict[str, int] = {}
        of_cells = np.array([places.setdefault(each.query, len(places)) for each in self.cells], dtype=np.intp)
        summed = np.zeros((len(places), *self.numbers.shape[1:]), dtype=self.numbers.dtype)
        np.add.at(summed, of_cells, self.numbers)
        return summed
