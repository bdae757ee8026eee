"""The numbers behind every figure. They add up, so a report never has to read an answer."""

import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citeproof_citation.parties import ME

Numbers = NDArray[np.int64]
_STORED_NUMBER_TYPE = "<i8"


class Cell(NamedTuple):
    """One query asked of one engine in one locale. Its answers are counted together."""

    query: str
    locale: str
    engine: str
    # Whether the query itself names the user's brand or site.
    names_brand: bool


class Column(IntEnum):
    """What is summed over a cell's answers, for each party. The order is stored, so it must not change.

    The sums of squares and products give variances.
    """

    # These five are the same for every party.
    ANSWERS = 0
    FAILED = 1
    NOT_SHOWN = 2
    ALL_MENTIONS = 3
    ALL_MENTIONS_SQUARED = 4
    # The answers of which it is known whether they cite the party. A link that hides its page can leave that open.
    CITATION_KNOWN = 5
    # The answers that cite the party, and those that name it.
    CITED = 6
    NAMED = 7
    MENTIONS = 8
    MENTIONS_SQUARED = 9
    MENTIONS_TIMES_ALL = 10
    RANKS = 11
    RANKS_SQUARED = 12
    # These two are the same for every party: the answers that name any party, and the runs that planned the cell.
    NAMES_ANYONE = 13
    RUNS = 14

    # The rest count only the answers that were read for brands. These four are the same for every party.
    READ_FOR_BRANDS = 15
    NAMES_ANY_BRAND = 16
    ALL_BRANDS_MENTIONS = 17
    ALL_BRANDS_MENTIONS_SQUARED = 18
    # Like NAMED to RANKS_SQUARED, but among all the brands of each answer.
    OVERALL_NAMED = 19
    OVERALL_MENTIONS = 20
    OVERALL_MENTIONS_SQUARED = 21
    OVERALL_MENTIONS_TIMES_ALL = 22
    OVERALL_RANKS = 23
    OVERALL_RANKS_SQUARED = 24
    # The last rank of each answer that names the party.
    LAST_RANKS = 25
    # The answers that do not name the party, and those whose stance toward it was read.
    STANCE_KNOWN = 26
    RECOMMENDED = 27
    WARNED = 28


# The columns that take the place of others when all brands are counted, and not only the listed ones.
_AMONG_ALL_BRANDS = {
    Column.ANSWERS: Column.READ_FOR_BRANDS,
    Column.ALL_MENTIONS: Column.ALL_BRANDS_MENTIONS,
    Column.ALL_MENTIONS_SQUARED: Column.ALL_BRANDS_MENTIONS_SQUARED,
    Column.NAMED: Column.OVERALL_NAMED,
    Column.MENTIONS: Column.OVERALL_MENTIONS,
    Column.MENTIONS_SQUARED: Column.OVERALL_MENTIONS_SQUARED,
    Column.MENTIONS_TIMES_ALL: Column.OVERALL_MENTIONS_TIMES_ALL,
    Column.RANKS: Column.OVERALL_RANKS,
    Column.RANKS_SQUARED: Column.OVERALL_RANKS_SQUARED,
}


def _column_count(*, with_brands: bool) -> int:
    return len(Column) if with_brands else Column.READ_FOR_BRANDS


@dataclass(frozen=True)
class Counts:
    cells: list[Cell]
    # Indexed by cell, party and column. To save time and space, the columns from READ_FOR_BRANDS on may be left out.
    numbers: Numbers

    @classmethod
    def sum_of(cls, parts: Sequence["Counts"], party_count: int, *, with_brands: bool = True) -> "Counts":
        cells = list(dict.fromkeys(cell for part in parts for cell in part.cells))
        index_of = {cell: index for index, cell in enumerate(cells)}
        numbers = np.zeros((len(cells), party_count, _column_count(with_brands=with_brands)), dtype=np.int64)
        for part in parts:
            shared = min(part.numbers.shape[2], numbers.shape[2])
            numbers[[index_of[cell] for cell in part.cells], :, :shared] += part.numbers[:, :, :shared]
        return cls(cells, numbers)

    @classmethod
    def unpack(cls, packed_parts: Iterable[bytes], party_count: int, *, with_brands: bool = True) -> "Counts":
        """Return the sum of several stored counts."""
        parts = []
        for packed in packed_parts:
            cells_json, _, number_bytes = zlib.decompress(packed).partition(b"\n")
            if cells := [Cell(*cell) for cell in json.loads(cells_json)]:
                numbers = np.frombuffer(number_bytes, _STORED_NUMBER_TYPE).reshape(len(cells), party_count, -1)
                parts.append(cls(cells, numbers))
        return cls.sum_of(parts, party_count, with_brands=with_brands)

    def pack(self) -> bytes:
        """Return the stored form: a line of JSON for the cells, and then the numbers, compressed together."""
        column_count = _column_count(with_brands=self.has_brands())
        number_bytes = self.numbers[:, :, :column_count].astype(_STORED_NUMBER_TYPE).tobytes()
        return zlib.compress(json.dumps(self.cells).encode() + b"\n" + number_bytes, level=1)

    def select(self, indexes: Sequence[int]) -> "Counts":
        """Return the counts of the cells at these indexes."""
        return Counts([self.cells[index] for index in indexes], self.numbers[list(indexes)])

    def where(self, is_wanted: Callable[[Cell], bool]) -> "Counts":
        """Return the counts of the cells that pass a test."""
        return self.select([index for index, cell in enumerate(self.cells) if is_wanted(cell)])

    def total(self, column: Column) -> int:
        """Return the user's sum of a column over all the cells."""
        return int(self.numbers[:, ME, column].sum()) if column < self.numbers.shape[2] else 0

    def mentioned_parties(self) -> list[int]:
        """Return the indexes of the parties that any answer names."""
        indexes: list[int] = np.flatnonzero(self.numbers[:, :, Column.MENTIONS].sum(axis=0)).tolist()
        return indexes

    def outcomes(self) -> Numbers:
        """Return how many of each cell's calls did not fail. A search that shows no AI answer is no failure."""
        return self.numbers[:, ME, Column.ANSWERS] + self.numbers[:, ME, Column.NOT_SHOWN]

    def has_brands(self) -> bool:
        """Return whether any of the answers was read for brands."""
        return self.total(Column.READ_FOR_BRANDS) > 0

    def among_all_brands(self) -> "Counts":
        """Return the counts of the answers that were read for brands, with ranks and mentions among all brands.

        They can be weighted, and turned into a rank or a share, like any other counts.
        """
        numbers = self.numbers.copy()
        numbers[:, :, list(_AMONG_ALL_BRANDS)] = self.numbers[:, :, list(_AMONG_ALL_BRANDS.values())]
        # Searches that showed no answer keep their proportion to the answers, and so a cell keeps its weight.
        answers, read = self.numbers[:, :, Column.ANSWERS], self.numbers[:, :, Column.READ_FOR_BRANDS]
        not_shown = self.numbers[:, :, Column.NOT_SHOWN]
        numbers[:, :, Column.NOT_SHOWN] = np.where(answers > 0, not_shown * read // np.maximum(answers, 1), not_shown)
        return Counts(self.cells, numbers)

    def by_query(self) -> Numbers:
        """Return the numbers summed over engines and locales, indexed by query, party and column."""
        row_of_query: dict[str, int] = {}
        rows = [row_of_query.setdefault(cell.query, len(row_of_query)) for cell in self.cells]
        sums = np.zeros((len(row_of_query), *self.numbers.shape[1:]), dtype=self.numbers.dtype)
        np.add.at(sums, np.array(rows, dtype=np.intp), self.numbers)
        return sums
