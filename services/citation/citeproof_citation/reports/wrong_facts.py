"""Grouping the statements that contradict the user's facts, and summing what is known of each group."""

import hashlib
from dataclasses import dataclass
from typing import Any

from citeproof.citation.v1.citation_pb2 import Sample
from citeproof.gateway.v1.analysis_pb2 import EngineResult
from citeproof.gateway.v1.judgment_pb2 import VERDICT_CONTRADICTED, FactCheck, Origin
from citeproof_citation.brands.folding import fold
from citeproof_citation.reports.tables import Table
from citeproof_citation.reports.wording import Figure, FigureKind, figures_in_cell, figures_with_kinds

_MAX_PAGES = 20
_MAX_TEXT_CHARACTERS = 500
_DIGEST_CHARACTERS = 12


@dataclass
class Sightings:
    """The answers that have one wrong fact. Its id is the entry's key."""

    count: int
    # When the first and the last were asked for, in microseconds since 1970, and the number of the last one's run.
    first_at: int
    last_at: int
    last_run: int
    # A digest of the first one's words. A reworded fact changes the id, and leaves this as it is.
    wording: str
    # The fields of a WrongFact that come from the last one.
    latest: dict[str, str]
    # How many have each origin, by its name.
    origins: dict[str, int]
    # The fields of each SpreadingPage, by its URL.
    pages: dict[str, dict[str, Any]]

    def add(self, other: "Sightings") -> None:
        self.count += other.count
        self.last_run = max(self.last_run, other.last_run)
        self.first_at, self.wording = min((self.first_at, self.wording), (other.first_at, other.wording))
        is_other_later = other.last_at > self.last_at
        if is_other_later:
            self.last_at, self.latest = other.last_at, other.latest
        origins = dict(self.origins)
        for origin, count in other.origins.items():
            origins[origin] = origins.get(origin, 0) + count
        self.origins = origins
        # A page's later words replace its earlier ones.
        earlier, later = (self.pages, other.pages) if is_other_later else (other.pages, self.pages)
        pages = earlier | later
        for url in earlier.keys() & later.keys():
            pages[url] = later[url] | {"count": earlier[url]["count"] + later[url]["count"]}
        self.pages = {
            url: pages[url] for url in sorted(pages, key=lambda url: (-pages[url]["count"], url))[:_MAX_PAGES]
        }


def wrong_facts_in(result: EngineResult, sample: Sample, engine: str) -> Table[Sightings]:
    """Return the table of one answer. Of several statements with one wrong fact, the best traced one counts."""
    checks = [statement.fact_check for statement in result.statements]
    asked_at = sample.asked_at.ToMicroseconds()
    table = Table[Sightings](last_run=sample.run_number)
    for check in sorted(checks, key=lambda check: check.origin):
        if check.verdict != VERDICT_CONTRADICTED:
            continue
        latest = {
            "text": check.wrong_words[:_MAX_TEXT_CHARACTERS],
            "quote": check.quote,
            "document": check.document,
            "position": check.position,
            "analysis_id": sample.analysis_id,
            "engine": engine,
        }
        stated_values = {figure.value for figure in _stated_figures(check.quote)}
        sightings = Sightings(
            count=1,
            first_at=asked_at,
            last_at=asked_at,
            last_run=sample.run_number,
            wording=_digest(_letters_of(check.wrong_words), *sorted(stated_values)),
            latest=latest,
            origins={Origin.Name(check.origin): 1},
            pages=_pages_of(check),
        )
        table.entries.setdefault(id_of(check), sightings)
    return table


def id_of(check: FactCheck) -> str:
    """Return the id of a contradicted statement's group: a digest of the fact, and of the figures said in its place.

    So "It costs $8" and "월 8달러입니다" are one wrong fact, and "It costs $25" is another. Marks are stored under
    these ids, so the rule must not change.
    """
    return _digest(_letters_of(check.quote), *sorted(_wrong_figures(check)))


def _wrong_figures(check: FactCheck) -> set[str]:
    """Return those of a statement's figures that are most likely said in place of the fact's."""
    said = figures_with_kinds(check.wrong_words)
    stated = _stated_figures(check.quote)
    stated_values = {figure.value for figure in stated}
    stated_kinds = {figure.kind for figure in stated}
    # Against a price, "$8 for 1 user" is wrong in its 8.
    replacements = [figure for figure in said if figure.kind in stated_kinds and figure.value not in stated_values]
    # "Solo costs $30" replaces nothing in "Solo costs $12 and Team costs $30", so all its own figures count.
    figures = replacements or said
    # In "As of 2031 it costs $8", the year is not what is wrong.
    without_years = [figure for figure in figures if figure.kind is not FigureKind.YEAR]
    return {figure.value for figure in without_years or figures}


def _stated_figures(quote: str) -> list[Figure]:
    """Return a fact's figures. A table's row is quoted as "Plan | 2031 price … Solo | $12", and its header has none."""
    header, separator, row = quote.partition(" … ")
    if not separator or "|" not in header:
        return figures_with_kinds(quote)
    titles, cells = header.split("|"), row.split("|")
    if len(titles) != len(cells):
        return figures_with_kinds(row)
    return [figure for title, cell in zip(titles, cells, strict=True) for figure in figures_in_cell(cell, title)]


def _pages_of(check: FactCheck) -> dict[str, dict[str, Any]]:
    return {
        page.url: {
            "url": page.url,
            "quote": page.quote[:_MAX_TEXT_CHARACTERS],
            "position": page.position,
            "is_own": page.is_own,
            "site": page.site,
            "count": 1,
        }
        for page in check.pages[:_MAX_PAGES]
    }


def _letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _digest(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:_DIGEST_CHARACTERS]
