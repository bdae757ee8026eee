"""The brands that answers name and that the user has not listed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from citeproof.gateway.v1 import brand_pb2
from citeproof.gateway.v1.analysis_pb2 import EngineResult
from citeproof.gateway.v1.report_pb2 import AlsoNamed
from citeproof_citation.brand_totals import names_of
from citeproof_citation.brands.folding import fold
from citeproof_citation.brands.merging import merge_spellings
from citeproof_citation.reports.counts import Cell, Column, Counts
from citeproof_citation.reports.tables import Table

_MAX_SPELLINGS = 20
# Rarer names than these are not merged or listed, which bounds a report's time.
_MAX_NAMES = 2_000


@dataclass
class NameCount:
    """The answers in which an unlisted brand has one best name. That name is the entry's key."""

    count: int
    recommended: int
    warned: int
    other_spellings: list[str]

    def add(self, other: "NameCount") -> None:
        self.count += other.count
        self.recommended += other.recommended
        self.warned += other.warned
        if other.other_spellings:
            self.other_spellings = sorted({*self.other_spellings, *other.other_spellings})[:_MAX_SPELLINGS]


NameTables = Mapping[Cell, Table[NameCount]]


class UnlistedBrand(NamedTuple):
    name: str
    other_spellings: list[str]
    # The keys under which the tables count it.
    keys: list[str]


def names_in(result: EngineResult) -> Table[NameCount]:
    """Return the table of one answer. Two rows that are one brand count once, with the stance of the first."""
    rows = {names_of(brand): brand for brand in result.brands if brand.kind == brand_pb2.BRAND_KIND_OTHER}
    table = Table[NameCount]()
    for merged in merge_spellings(dict.fromkeys(rows, 1)):
        stance = min((rows[names] for names in merged.members), key=lambda row: row.rank).stance
        table.entries[merged.name] = NameCount(
            count=1,
            recommended=int(stance == brand_pb2.STANCE_RECOMMENDED),
            warned=int(stance == brand_pb2.STANCE_WARNED),
            other_spellings=merged.other_spellings[:_MAX_SPELLINGS],
        )
    return table


class UnlistedBrands:
    """The unlisted brands of a report, each with its spellings merged across all the report's answers."""

    def __init__(self, tables: NameTables) -> None:
        self._tables = tables
        answers: Counter[str] = Counter()
        spellings: dict[str, set[str]] = defaultdict(set)
        for table in tables.values():
            for name, entry in table.entries.items():
                answers[name] += entry.count
                spellings[name].update(entry.other_spellings)
        usual = sorted(answers, key=lambda name: (-answers[name], name))[:_MAX_NAMES]
        self._by_key: dict[str, UnlistedBrand] = {}
        self._by_name: dict[str, UnlistedBrand] = {}
        for merged in merge_spellings({(name, *sorted(spellings[name])): answers[name] for name in usual}):
            keys = [names[0] for names in merged.members]
            brand = UnlistedBrand(merged.name, merged.other_spellings[:_MAX_SPELLINGS], keys)
            self._by_name[brand.name] = brand
            self._by_key |= dict.fromkeys(keys, brand)

    def find(self, spelling: str) -> UnlistedBrand | None:
        """Return the brand that has a spelling. One that has it as a best name comes before the others."""
        folded = fold(spelling)
        by_key = (brand for key, brand in self._by_key.items() if fold(key) == folded)
        by_spelling = (brand for brand in self._by_name.values() if folded in map(fold, brand.other_spellings))
        return self._by_key.get(spelling) or next(by_key, None) or next(by_spelling, None)

    def name_of(self, key: str) -> str:
        """Return the name of the brand that is counted under a key."""
        return self._by_key[key].name if key in self._by_key else key

    def most_named(self, counts: Counts, limit: int) -> list[AlsoNamed]:
        """Return the brands that are named most in some cells, without their trends."""
        read = counts.total(Column.READ_FOR_BRANDS)
        sums: dict[str, NameCount] = defaultdict(lambda: NameCount(0, 0, 0, []))
        engines: dict[str, set[str]] = defaultdict(set)
        for cell in counts.cells:
            for key, entry in self._tables.get(cell, Table()).entries.items():
                if key in self._by_key:
                    sums[self.name_of(key)].add(entry)
                    engines[self.name_of(key)].add(cell.engine)
        return [
            AlsoNamed(
                name=name,
                other_spellings=self._by_name[name].other_spellings,
                answers=min(sums[name].count, read),
                recommended=sums[name].recommended,
                warned=sums[name].warned,
                mention_rate=_rate(sums[name].count, read),
                engines=sorted(engines[name]),
            )
            for name in sorted(sums, key=lambda name: (-sums[name].count, name))[:limit]
        ]

    def add_to_trends(self, brands: Iterable[AlsoNamed], period: str, counts: Counts, tables: NameTables) -> None:
        """Add each brand's rate in one period, which has these counts and tables."""
        answers: Counter[str] = Counter()
        for cell in counts.cells:
            for key, entry in tables.get(cell, Table()).entries.items():
                answers[self.name_of(key)] += entry.count
        read = counts.total(Column.READ_FOR_BRANDS)
        for brand in brands:
            brand.trend.add(period=period, rate=_rate(answers[brand.name], read))


def _rate(answers: int, read: int) -> float:
    # An answer counts twice if it has two names that only other answers show to be one brand.
    return 100 * min(answers, read) / read
