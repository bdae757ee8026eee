"""What stands for each cell in a span of time: its own answers, or else those of the nearest other period.

A run that is cut short leaves some cells with no answer. Leaving them out would change the mix of queries and engines,
and so move a figure although no engine changed its answers.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from citeproof.gateway.v1.report_pb2 import Completeness
from citeproof_citation.parties import ME
from citeproof_citation.reports.counts import Cell, Column, Counts, Numbers

Flags = NDArray[np.bool_]
# In place of a period's index, for a cell that borrows nothing.
NOT_BORROWED = -1
# A span has enough to stand on if these shares of all its cells, and of each engine's, have answers of their own.
_MIN_SHARE_ANSWERED = 0.8
_MIN_SHARE_OF_AN_ENGINE = 0.5
# A cell that has never been answered is given up once this many runs have planned it.
_RUNS_TO_GIVE_UP = 2


@dataclass(frozen=True)
class Span:
    """The cells that a span's runs planned. The three fields have a row for each cell."""

    own: Counts
    # The same, with borrowed answers in the cells that have none.
    filled: Counts
    # The index in the history of the period that each cell borrows from.
    borrowed_from: Numbers

    @classmethod
    def alone(cls, counts: Counts) -> "Span":
        """Return a span that borrows nothing."""
        return cls(counts, counts, np.full(len(counts.cells), NOT_BORROWED))

    @property
    def cells(self) -> list[Cell]:
        return self.own.cells

    @property
    def is_answered(self) -> Flags:
        """Whether each cell has an outcome of its own."""
        return self.own.outcomes() > 0

    def select(self, indexes: Sequence[int]) -> "Span":
        """Return the span of the cells at these indexes."""
        own = self.own.select(indexes)
        filled = own if self.filled is self.own else self.filled.select(indexes)
        return Span(own, filled, self.borrowed_from[list(indexes)])

    def of_queries(self, *, naming_brand: bool) -> "Span":
        """Return the span of the queries that name the user's brand, or of those that do not."""
        return self.select([index for index, cell in enumerate(self.cells) if cell.names_brand == naming_brand])

    def among_all_brands(self) -> "Span":
        """Return the span of the answers that were read for brands, as `Counts.among_all_brands` does."""
        own = self.own.among_all_brands()
        return Span(own, own if self.filled is self.own else self.filled.among_all_brands(), self.borrowed_from)

    def has_enough_brands(self) -> bool:
        """Return whether enough of the cells were read for brands for a figure to stand on."""
        return self.own.has_brands() and is_enough(self.cells, self.among_all_brands().is_answered)

    def completeness(self) -> Completeness:
        borrowed = int((self.borrowed_from != NOT_BORROWED).sum())
        return Completeness(planned=len(self.cells), answered=int(self.is_answered.sum()), borrowed=borrowed)

    def failed_engines(self) -> list[str]:
        """Return the engines that lack most of their answers, and failed. A run's budget is not an engine's failure."""
        failures = self.own.numbers[:, ME, Column.FAILED].tolist()
        failing = {cell.engine for cell, failed in zip(self.cells, failures, strict=True) if failed}
        return sorted(failing & _mostly_missing_engines(self.cells, self.is_answered))


def is_enough(cells: Sequence[Cell], is_answered: Flags) -> bool:
    """Return whether enough of the cells are answered for a figure to stand on."""
    if is_answered.all():
        return True
    return bool(is_answered.mean() >= _MIN_SHARE_ANSWERED) and not _mostly_missing_engines(cells, is_answered)


def read_on_both_sides(before: Span, after: Span) -> Flags:
    """Return whether each cell was read for brands on both sides of a change. Only those cells can be compared."""
    return (before.filled.among_all_brands().outcomes() > 0) & (after.filled.among_all_brands().outcomes() > 0)


def _mostly_missing_engines(cells: Sequence[Cell], is_answered: Flags) -> set[str]:
    planned = Counter(cell.engine for cell in cells)
    answered = Counter(cell.engine for cell, has_answer in zip(cells, is_answered, strict=True) if has_answer)
    return {engine for engine in planned if answered[engine] < _MIN_SHARE_OF_AN_ENGINE * planned[engine]}


class History:
    """A monitor's periods, oldest first."""

    def __init__(self, periods: Sequence[Counts]) -> None:
        self.periods = periods

    def span_of(self, period: int) -> Span:
        """Return the span of the period with this index."""
        return self.fill(self.periods[period], period)

    def fill(self, own: Counts, period: int) -> Span:
        """Return the span of counts that end with a period.

        A cell with no answer borrows from the latest period up to that one, or else from the earliest after it.
        """
        missing = np.flatnonzero(own.outcomes() == 0).tolist()
        if not missing:
            return Span.alone(own)
        nearest_first = [*range(period, -1, -1), *range(period + 1, len(self.periods))]
        span = Span(own, Counts(own.cells, own.numbers.copy()), np.full(len(own.cells), NOT_BORROWED))
        given_up = set()
        for index in missing:
            cell = own.cells[index]
            lender = next((other for other in nearest_first if cell in self._answered_cells[other]), None)
            if lender is not None:
                span.filled.numbers[index] = self._numbers(lender, cell)
                span.borrowed_from[index] = lender
            elif self._is_given_up(cell, own.numbers[index]):
                given_up.add(index)
        kept = [index for index in range(len(own.cells)) if index not in given_up]
        # With no cell left, the span would look complete, and so give no reason for having no figures.
        return span.select(kept) if kept else span

    def before_and_after(self, period: int) -> tuple[Span, Span]:
        """Return the two sides of a period's changes. Both have the same cells: those that were planned before too."""
        after = self.span_of(period)
        planned_before = {cell for earlier in self.periods[:period] for cell in earlier.cells}
        after = after.select([index for index, cell in enumerate(after.cells) if cell in planned_before])
        previous = Counts(after.cells, np.zeros_like(after.own.numbers))
        for index, cell in enumerate(after.cells):
            if cell in self._row_of_cell[period - 1]:
                previous.numbers[index] = self._numbers(period - 1, cell)
        return self.fill(previous, period - 1), after

    def has_changed_cells(self, period: int) -> bool:
        """Return whether a period answers a cell for the first time, or no longer plans one that the last answered."""
        answered_before = set().union(*self._answered_cells[:period])
        added = self._answered_cells[period] - answered_before
        removed = self._answered_cells[period - 1] - set(self.periods[period].cells)
        return bool(added or removed)

    def _is_given_up(self, cell: Cell, own_numbers: Numbers) -> bool:
        """Return whether a cell with no answer in any period keeps failing. Missing from all, it moves no trend."""
        in_periods = [self._numbers(period, cell) for period, rows in enumerate(self._row_of_cell) if cell in rows]
        sums = np.sum(in_periods or [own_numbers], axis=0)[ME]
        keeps_failing = sums[Column.FAILED] > 0 or cell.engine not in self._working_engines
        return bool(keeps_failing and sums[Column.RUNS] >= _RUNS_TO_GIVE_UP)

    def _numbers(self, period: int, cell: Cell) -> Numbers:
        numbers: Numbers = self.periods[period].numbers[self._row_of_cell[period][cell]]
        return numbers

    @cached_property
    def _row_of_cell(self) -> list[dict[Cell, int]]:
        return [{cell: row for row, cell in enumerate(counts.cells)} for counts in self.periods]

    @cached_property
    def _answered_cells(self) -> list[set[Cell]]:
        return [{counts.cells[row] for row in np.flatnonzero(counts.outcomes()).tolist()} for counts in self.periods]

    @cached_property
    def _working_engines(self) -> set[str]:
        return {cell.engine for cells in self._answered_cells for cell in cells}
