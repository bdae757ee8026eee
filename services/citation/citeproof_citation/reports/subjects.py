"""What one number of a report counts: a column of one party's numbers, or an entry of a list."""

from collections.abc import Sequence

from citeproof.citation.v1.citation_pb2 import Tally
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.brand_pb2 import BRAND_KIND_OTHER, NamedBrand
from citeproof_citation.parties import ME, Parties
from citeproof_citation.reports.also_named import NameCount, names_in
from citeproof_citation.reports.counting import ScoredAnswer
from citeproof_citation.reports.counts import Cell, Column, Counts, Numbers
from citeproof_citation.reports.details import NO_PARTY, Details, source_key, unpack_details
from citeproof_citation.reports.tables import unpack_tables
from citeproof_citation.reports.wrong_facts import Sightings, wrong_facts_in
from citeproof_citation.results import Standing
from citeproof_common.errors import invalid, quoted
from citeproof_common.messages import msg

# The answers that each metric counts.
_COUNTED_COLUMNS = {
    pb.METRIC_UNSPECIFIED: Column.ANSWERS,
    pb.METRIC_CITATION_RATE: Column.CITATION_KNOWN,
    pb.METRIC_BRAND_MENTION_RATE: Column.ANSWERS,
    pb.METRIC_RANK: Column.NAMED,
    pb.METRIC_SHARE_OF_VOICE: Column.NAMES_ANYONE,
    pb.METRIC_OVERALL_RANK: Column.OVERALL_NAMED,
    pb.METRIC_OVERALL_SHARE_OF_VOICE: Column.NAMES_ANY_BRAND,
    pb.METRIC_RECOMMENDED_RATE: Column.STANCE_KNOWN,
    pb.METRIC_WARNED_RATE: Column.STANCE_KNOWN,
}
_HIT_COLUMNS = {
    pb.METRIC_CITATION_RATE: Column.CITED,
    pb.METRIC_BRAND_MENTION_RATE: Column.NAMED,
    pb.METRIC_RECOMMENDED_RATE: Column.RECOMMENDED,
    pb.METRIC_WARNED_RATE: Column.WARNED,
}


class Subject:
    """The subject of a figure. For an unlisted brand, `brand_names` are the names under which the sums count it."""

    def __init__(self, figure: pb.Figure, parties: Parties, brand_names: Sequence[str] = ()) -> None:
        self._figure = figure
        self._party_count = len(parties.all)
        self._brand_names = brand_names
        self.party = _find_rival(figure.rival, parties) if figure.rival else ME
        self.is_unlisted_brand = figure.HasField("also_named")
        self.is_in_details = figure.WhichOneof("subject") in ("source", "passed_over", "search")
        self.hit_column = _HIT_COLUMNS.get(figure.metric)
        self.column = _COUNTED_COLUMNS[figure.metric]
        if figure.only_hits and self.hit_column is not None:
            self.column = self.hit_column
        self._source_key = source_key(figure.source.kind, _owner_of(figure.source, parties), figure.source.name)

    def cells_in(self, tally: Tally) -> list[Cell]:
        """Return the cells of a tally that may have answers which are counted."""
        if self.is_unlisted_brand:
            names = unpack_tables([tally.also_named], NameCount)
            return [cell for cell, table in names.items() if table.count(self._brand_names)]
        if self._figure.HasField("wrong_fact"):
            wrong_facts = unpack_tables([tally.wrong_facts], Sightings)
            return [cell for cell, table in wrong_facts.items() if self._figure.wrong_fact in table.entries]
        if self.is_in_details:
            lists = unpack_details([tally.details])
            return [cell for cell, details in lists if details.is_partial or self.count_in_details(details)]
        counts = Counts.unpack([tally.counts], self._party_count)
        counted = counts.numbers[:, self.party, self.column].tolist()
        return [cell for cell, count in zip(counts.cells, counted, strict=True) if count]

    def is_counted(self, answer: ScoredAnswer, numbers: Numbers, details: Details) -> bool:
        """Return whether an answer is counted. `numbers` and `details` are those of that answer alone."""
        if self.is_unlisted_brand:
            return names_in(answer.result).count(self._brand_names) > 0
        if self._figure.HasField("wrong_fact"):
            wrong_facts = wrong_facts_in(answer.result, answer.sample, answer.cell.engine)
            return answer.has_fact_checks and self._figure.wrong_fact in wrong_facts.entries
        if self.is_in_details:
            return self.count_in_details(details) > 0
        return bool(numbers[self.party, self.column])

    def brand_in(self, standing: Standing) -> NamedBrand | None:
        """Return the row of the figure's brand among an answer's brands, if it has one."""
        if not self.is_unlisted_brand:
            return standing.brands.get(self.party)
        unlisted = (brand for brand in standing.result.brands if brand.kind == BRAND_KIND_OTHER)
        return next((brand for brand in unlisted if brand.name in self._brand_names), None)

    def count_in_details(self, details: Details) -> int:
        """Return how many answers of a cell are counted."""
        if self._figure.HasField("passed_over"):
            return details.passed_over.get(self._figure.passed_over, 0)
        if self._figure.HasField("search"):
            return details.searches.get(self._figure.search, 0)
        return details.sites.get(self._source_key) or details.pages.get(self._source_key, 0)


def _owner_of(source: pb.CitedSource, parties: Parties) -> int:
    if source.rival:
        return _find_rival(source.rival, parties)
    return ME if source.kind == pb.SITE_KIND_OWN else NO_PARTY


def _find_rival(title: str, parties: Parties) -> int:
    for index, party in enumerate(parties.all):
        if index != ME and party.title == title:
            return index
    raise invalid("figure.rival", msg("The monitor has no rival called {name}.", name=quoted(title)))
