"""A report's wrong facts, with what users have marked."""

import copy
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from citeproof.citation.v1.citation_pb2 import WrongFactMark
from citeproof.gateway.v1 import wrong_fact_pb2 as pb
from citeproof.gateway.v1.judgment_pb2 import Origin, SpreadingPage
from citeproof_citation.reports.counts import Cell
from citeproof_citation.reports.details import most_frequent
from citeproof_citation.reports.tables import Table
from citeproof_citation.reports.wrong_facts import Sightings

_MAX_LISTED = 200
_MAX_QUERIES = 10
_MAX_WORDINGS = 20
_NEEDING_WORK = (pb.WRONG_FACT_STATUS_OPEN, pb.WRONG_FACT_STATUS_BACK)


class WorkList:
    """`tables` has every cell, since a wrong fact's status does not depend on the report's filter."""

    def __init__(
        self,
        tables: Mapping[Cell, Table[Sightings]],
        marks: Sequence[WrongFactMark],
        passes_filter: Callable[[Cell], bool],
    ) -> None:
        self._tables = tables
        self._passes_filter = passes_filter
        self._cells_by_id: dict[str, dict[Cell, Sightings]] = defaultdict(dict)
        for cell, table in tables.items():
            for fact_id, sightings in table.entries.items():
                self._cells_by_id[fact_id][cell] = sightings
        # The latest mark with each id, and with each wording.
        self._marks: dict[str, WrongFactMark] = {}
        for mark in sorted(marks, key=_time_of):
            self._marks |= dict.fromkeys([mark.id, *mark.wordings], mark)

    def wrong_facts(self) -> list[pb.WrongFact]:
        """Return those that need work first, and then the most frequent."""
        found = [wrong_fact for wrong_fact in map(self.find, self._cells_by_id) if wrong_fact]
        found.sort(key=lambda fact: (fact.status not in _NEEDING_WORK, -fact.count, fact.id))
        return found[:_MAX_LISTED]

    def find(self, fact_id: str) -> pb.WrongFact | None:
        """Return a wrong fact, or None if no answer that passes the filter has it."""
        everywhere = self._cells_by_id.get(fact_id, {})
        by_cell = {cell: sightings for cell, sightings in everywhere.items() if self._passes_filter(cell)}
        if not by_cell:
            return None
        wrong_fact = _summed(by_cell)
        wrong_fact.id = fact_id
        wrong_fact.still_happens = any(seen.last_run == self._tables[cell].last_run for cell, seen in by_cell.items())
        self._fill_status(wrong_fact, list(everywhere.values()))
        return wrong_fact

    def wordings(self, fact_id: str) -> list[str]:
        """Return the wordings by which a mark can find a wrong fact again, the earliest first."""
        earliest_first = sorted(self._cells_by_id.get(fact_id, {}).values(), key=lambda seen: seen.first_at)
        return list(dict.fromkeys(seen.wording for seen in earliest_first))[:_MAX_WORDINGS]

    def _fill_status(self, wrong_fact: pb.WrongFact, everywhere: Sequence[Sightings]) -> None:
        keys = [wrong_fact.id, *(seen.wording for seen in everywhere)]
        mark = max((self._marks[key] for key in keys if key in self._marks), key=_time_of, default=None)
        if mark is None or mark.status == pb.WRONG_FACT_STATUS_OPEN:
            wrong_fact.status = pb.WRONG_FACT_STATUS_OPEN
            return
        is_said_since = any(seen.last_at > _time_of(mark) for seen in everywhere)
        is_back = mark.status == pb.WRONG_FACT_STATUS_FIXED and is_said_since
        wrong_fact.status = pb.WRONG_FACT_STATUS_BACK if is_back else mark.status
        wrong_fact.marked_at.CopyFrom(mark.marked_at)


def _summed(by_cell: Mapping[Cell, Sightings]) -> pb.WrongFact:
    first, *others = by_cell.values()
    total = copy.copy(first)
    for sightings in others:
        total.add(sightings)
    queries: Counter[str] = Counter()
    for cell, sightings in by_cell.items():
        queries[cell.query] += sightings.count
    origins = most_frequent(total.origins, len(total.origins))
    wrong_fact = pb.WrongFact(
        count=total.count,
        engines=sorted({cell.engine for cell in by_cell}),
        queries=[query for query, _ in most_frequent(queries, _MAX_QUERIES)],
        origins=[pb.OriginCount(origin=Origin.Value(name), count=count) for name, count in origins],
        pages=[SpreadingPage(**page) for page in total.pages.values()],
    )
    for field, value in total.latest.items():
        setattr(wrong_fact, field, value)
    wrong_fact.first_seen_at.FromMicroseconds(total.first_at)
    wrong_fact.last_seen_at.FromMicroseconds(total.last_at)
    return wrong_fact


def _time_of(mark: WrongFactMark) -> int:
    return mark.marked_at.ToMicroseconds()
