"""What answers hold for and against each brand, counted together where their words are alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citeproof.gateway.v1 import brand_pb2
from citeproof.gateway.v1.analysis_pb2 import EngineResult
from citeproof.gateway.v1.report_pb2 import AlsoNamed, BrandReasons, RecurringReason
from citeproof_citation.brand_totals import names_of
from citeproof_citation.named_brands import kind_of
from citeproof_citation.parties import Parties
from citeproof_citation.reports.also_named import UnlistedBrands
from citeproof_citation.reports.counts import Cell
from citeproof_citation.reports.tables import Table
from citeproof_citation.reports.wording import are_alike, terms_of

_MAX_LISTED = 5
_MAX_UNLISTED_BRANDS = 10
# For one side of one brand: how many wordings are looked at, and how many groups they may form. These bound the time.
_MAX_WORDINGS = 500
_MAX_GROUPS = 100


class _Side(NamedTuple):
    """The reasons for one brand, or those against it."""

    kind: int
    # A party's title, or an unlisted brand's name.
    brand: str
    is_for: bool


@dataclass
class ReasonCount:
    """The answers that give a reason with the same terms."""

    count: int
    # The fields of a `_Side`.
    kind: int
    brand: str
    is_for: bool
    # Joined by spaces.
    terms: str
    # The first answer's words, and its analysis.
    text: str
    analysis_id: str

    def add(self, other: "ReasonCount") -> None:
        self.count += other.count


def reasons_in(result: EngineResult, analysis_id: str) -> Table[ReasonCount]:
    """Return the table of one answer."""
    table = Table[ReasonCount]()
    for brand in result.brands:
        for is_for, texts in ((True, brand.reasons_for), (False, brand.reasons_against)):
            side = _Side(brand.kind, brand.listed_as or brand.name, is_for)
            for terms, text in _distinct_reasons(texts, brand):
                key = f"{side.kind} {side.is_for:d} {side.brand}: {terms}"
                table.entries[key] = ReasonCount(1, *side, terms, text, analysis_id)
    return table


def recurring_reasons(
    tables: Mapping[Cell, Table[ReasonCount]],
    parties: Parties,
    unlisted: UnlistedBrands,
    most_named: Sequence[AlsoNamed],
) -> Iterator[BrandReasons]:
    """Yield the reasons of each party, and of the most named unlisted brands. A brand with none is left out."""
    wordings: dict[_Side, dict[str, RecurringReason]] = defaultdict(dict)
    for cell, table in tables.items():
        for entry in table.entries.values():
            name = unlisted.name_of(entry.brand) if entry.kind == brand_pb2.BRAND_KIND_OTHER else entry.brand
            by_terms = wordings[_Side(entry.kind, name, entry.is_for)]
            if entry.terms not in by_terms:
                by_terms[entry.terms] = RecurringReason(text=entry.text, analysis_id=entry.analysis_id)
            _count(by_terms[entry.terms], entry.count, [cell.engine])

    brands = [(kind_of(index), party.title) for index, party in enumerate(parties.all)]
    brands += [(brand_pb2.BRAND_KIND_OTHER, brand.name) for brand in most_named[:_MAX_UNLISTED_BRANDS]]
    for kind, name in dict.fromkeys(brands):
        reasons_for = _recurring(wordings[_Side(kind, name, is_for=True)])
        reasons_against = _recurring(wordings[_Side(kind, name, is_for=False)])
        if reasons_for or reasons_against:
            yield BrandReasons(brand=name, kind=kind, reasons_for=reasons_for, reasons_against=reasons_against)


def _distinct_reasons(texts: Sequence[str], brand: brand_pb2.NamedBrand) -> Iterator[tuple[str, str]]:
    """Yield the joined terms and the text of each reason. An answer that repeats a reason gives it once."""
    seen: list[frozenset[str]] = []
    for text in texts:
        # The brand's name would make any two short reasons look alike.
        terms = terms_of(text) - terms_of(" ".join(names_of(brand)))
        if terms and not any(are_alike(terms, earlier) for earlier in seen):
            seen.append(terms)
            yield " ".join(sorted(terms)), text


def _recurring(by_terms: Mapping[str, RecurringReason]) -> list[RecurringReason]:
    """Return the most frequent groups of like wordings, each in its most frequent wording."""
    groups: dict[frozenset[str], RecurringReason] = {}
    for joined in sorted(by_terms, key=lambda joined: -by_terms[joined].count)[:_MAX_WORDINGS]:
        reason = by_terms[joined]
        terms = frozenset(joined.split())
        group = next((group for known, group in groups.items() if are_alike(known, terms)), None)
        if group is not None:
            _count(group, reason.count, reason.engines)
        elif len(groups) < _MAX_GROUPS:
            groups[terms] = reason
    recurring = [group for group in groups.values() if group.count > 1]
    return sorted(recurring, key=lambda group: -group.count)[:_MAX_LISTED]


def _count(reason: RecurringReason, answers: int, engines: Sequence[str]) -> None:
    reason.count += answers
    reason.engines[:] = sorted({*reason.engines, *engines})
