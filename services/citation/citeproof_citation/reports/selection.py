"""The part of a monitor's history that a report is about."""

from collections.abc import Callable, Iterable, Iterator

from citeproof.citation.v1.citation_pb2 import MakeReportRequest, PeriodTallies
from citeproof_citation.parties import parties_of
from citeproof_citation.reports.also_named import NameCount, NameTables
from citeproof_citation.reports.counts import Cell, Counts
from citeproof_citation.reports.details import Details, unpack_details
from citeproof_citation.reports.reasons import ReasonCount
from citeproof_citation.reports.spans import History
from citeproof_citation.reports.tables import EntryT, Table, unpack_tables
from citeproof_citation.reports.work_list import WorkList
from citeproof_citation.reports.wrong_facts import Sightings


class Selection:
    """A request's tallies, unpacked, with only the cells that pass its filter."""

    def __init__(self, request: MakeReportRequest) -> None:
        self._request = request
        self.parties = parties_of(request.targets)
        self.tags = {query.text: list(query.tags) for query in request.queries}
        all_periods = [*request.earlier, *request.periods, *request.later]
        self.history = History([self._unpack(period.counts) for period in all_periods])
        # The indexes in the history of the periods that the report shows.
        self.shown = range(len(request.earlier), len(request.earlier) + len(request.periods))
        # All the report's runs together: as they were counted, and with their gaps filled.
        self.totals = self._unpack(tally.counts for tally in request.tallies)
        self.whole = self.history.fill(self.totals, self.shown.stop - 1)

    def details(self) -> Iterator[tuple[Cell, Details]]:
        """Yield the cells' lists. A cell comes once for each tally that has it."""
        for cell, details in unpack_details(tally.details for tally in self._request.tallies if tally.details):
            if self._passes_filter(cell):
                yield cell, details

    def also_named(self) -> NameTables:
        return self._tables((tally.also_named for tally in self._request.tallies), NameCount)

    def also_named_in(self, period: PeriodTallies) -> NameTables:
        return self._tables(period.also_named, NameCount)

    def reasons(self) -> dict[Cell, Table[ReasonCount]]:
        return self._tables((tally.reasons for tally in self._request.tallies), ReasonCount)

    def work_list(self) -> WorkList:
        tables = unpack_tables((tally.wrong_facts for tally in self._request.tallies), Sightings)
        return WorkList(tables, self._request.marks, self._passes_filter)

    def _tables(self, packed: Iterable[bytes], entry_type: Callable[..., EntryT]) -> dict[Cell, Table[EntryT]]:
        return {cell: table for cell, table in unpack_tables(packed, entry_type).items() if self._passes_filter(cell)}

    def _unpack(self, packed: Iterable[bytes]) -> Counts:
        counts = Counts.unpack(packed, len(self.parties.all), with_brands=self._request.with_brands)
        return counts.where(self._passes_filter)

    def _passes_filter(self, cell: Cell) -> bool:
        wanted = self._request.filter
        return (
            wanted.engine in ("", cell.engine)
            and wanted.locale in ("", cell.locale)
            and wanted.query in ("", cell.query)
            and (not wanted.tag or wanted.tag in self.tags.get(cell.query, ()))
        )
