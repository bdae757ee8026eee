"""Adding a monitor's answers up into a tally."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from citeproof.citation.v1 import citation_pb2 as pb
from citeproof.gateway.v1.analysis_pb2 import ERROR_KIND_NOT_SHOWN, EngineResult
from citeproof.gateway.v1.brand_pb2 import STANCE_RECOMMENDED, STANCE_UNSPECIFIED, STANCE_WARNED
from citeproof.gateway.v1.judgment_pb2 import Statement
from citeproof.gateway.v1.report_pb2 import SITE_KIND_OWN, SITE_KIND_RIVAL
from citeproof_citation.pages import Locator, Page
from citeproof_citation.parties import ME, Parties, parties_of
from citeproof_citation.reports.also_named import NameCount, names_in
from citeproof_citation.reports.counts import Cell, Column, Counts, Numbers
from citeproof_citation.reports.details import NO_PARTY, Details, increment, pack_details, source_key, unpack_details
from citeproof_citation.reports.reasons import ReasonCount, reasons_in
from citeproof_citation.reports.site_kinds import kind_of
from citeproof_citation.reports.tables import pack_tables, unpack_tables
from citeproof_citation.reports.wrong_facts import Sightings, wrong_facts_in
from citeproof_citation.results import Standing
from citeproof_citation.scoring import score_answer
from citeproof_common.verdicts import UNSUPPORTED

_MAX_TEXT_CHARACTERS = 500


class ScoredAnswer(NamedTuple):
    sample: pb.Sample
    cell: Cell
    result: EngineResult
    # None if the engine gave no answer.
    standing: Standing | None

    @property
    def has_fact_checks(self) -> bool:
        """Whether it was checked against facts. A failed check must not look as if a wrong fact had stopped."""
        checked = self.sample.answered.checked_facts.get(self.cell.engine)
        return self.standing is not None and checked is not None and not checked.has_failed


def add_up(request: pb.AddUpRequest) -> pb.Tally:
    """Return one tally of the request's samples, its planned cells and its earlier tallies."""
    parties = parties_of(request.targets)
    numbers: dict[Cell, Numbers] = defaultdict(lambda: no_numbers(parties))
    details: dict[Cell, Details] = defaultdict(Details)
    also_named = unpack_tables((tally.also_named for tally in request.tallies), NameCount)
    reasons = unpack_tables((tally.reasons for tally in request.tallies), ReasonCount)
    wrong_facts = unpack_tables((tally.wrong_facts for tally in request.tallies), Sightings)
    for answer in score_samples(request.samples, parties):
        count_answer(answer, parties, numbers[answer.cell], details[answer.cell])
        if answer.result.has_brands:
            also_named[answer.cell].add(names_in(answer.result))
            reasons[answer.cell].add(reasons_in(answer.result, answer.sample.analysis_id))
        if answer.has_fact_checks:
            wrong_facts[answer.cell].add(wrong_facts_in(answer.result, answer.sample, answer.cell.engine))
    names_brand = {query: _names_brand(query, parties) for query in {cell.query for cell in request.planned}}
    for cell in request.planned:
        numbers[Cell(cell.query, cell.locale, cell.engine, names_brand[cell.query])][:, Column.RUNS] = 1
    for earlier_cell, earlier_details in unpack_details(tally.details for tally in request.tallies):
        details[earlier_cell].add(earlier_details)
    parts = [Counts.unpack((tally.counts for tally in request.tallies), len(parties.all))]
    if numbers:
        parts.append(Counts(list(numbers), np.stack(list(numbers.values()))))
    return pb.Tally(
        counts=Counts.sum_of(parts, len(parties.all)).pack(),
        details=pack_details(details),
        also_named=pack_tables(also_named),
        reasons=pack_tables(reasons),
        wrong_facts=pack_tables(wrong_facts),
    )


def no_numbers(parties: Parties) -> Numbers:
    """Return the numbers of a cell with no answers, indexed by party and column."""
    return np.zeros((len(parties.all), len(Column)), dtype=np.int64)


def score_samples(samples: Iterable[pb.Sample], parties: Parties) -> Iterator[ScoredAnswer]:
    """Yield each engine's outcome in each sample, scored for the parties."""
    for sample in samples:
        locator = Locator(sample.answered.checks)
        names_brand = _names_brand(sample.query, parties)
        for answer in sample.answered.answers:
            result = EngineResult()
            standing = score_answer(result, answer, sample.answered, parties, locator)
            yield ScoredAnswer(sample, Cell(sample.query, sample.locale, answer.engine, names_brand), result, standing)


def count_answer(answer: ScoredAnswer, parties: Parties, numbers: Numbers, details: Details) -> None:
    """Add one outcome to a cell's numbers and lists."""
    if answer.standing:
        _count_standing(answer.standing, numbers)
        if answer.result.has_brands:
            _count_brands(answer.standing, numbers)
        _count_sources(answer.standing.pages, parties, details)
        _count_searches(answer.result, details)
        _count_claims(answer.result, answer.cell.engine, answer.sample.analysis_id, details)
    elif answer.result.error_kind == ERROR_KIND_NOT_SHOWN:
        numbers[:, Column.NOT_SHOWN] += 1
    else:
        numbers[:, Column.FAILED] += 1


def _names_brand(query: str, parties: Parties) -> bool:
    """Return whether a query names the user's site or brand."""
    sites = ["/".join((scope.root.host, *scope.root.path)) for scope in parties.all[ME].scopes]
    if any(site.lower() in query.lower() for site in sites):
        return True
    return any(mention.brand == ME for mention in parties.brands.mentions(query))


def _count_standing(standing: Standing, numbers: Numbers) -> None:
    all_mentions = standing.all_mentions
    numbers[:, Column.ANSWERS] += 1
    numbers[:, Column.ALL_MENTIONS] += all_mentions
    numbers[:, Column.ALL_MENTIONS_SQUARED] += all_mentions**2
    if all_mentions:
        numbers[:, Column.NAMES_ANYONE] += 1
    uncertain_parties = list(standing.doubts.keys() - standing.citations.keys())
    numbers[:, Column.CITATION_KNOWN] += 1
    numbers[uncertain_parties, Column.CITATION_KNOWN] -= 1
    numbers[list(standing.citations), Column.CITED] += 1
    for rank, (party, mentions) in enumerate(standing.mentions.items(), 1):
        row = numbers[party]
        row[Column.NAMED] += 1
        row[Column.MENTIONS] += mentions
        row[Column.MENTIONS_SQUARED] += mentions**2
        row[Column.MENTIONS_TIMES_ALL] += mentions * all_mentions
        row[Column.RANKS] += rank
        row[Column.RANKS_SQUARED] += rank**2


def _count_brands(standing: Standing, numbers: Numbers) -> None:
    all_mentions = standing.all_brands_mentions
    numbers[:, Column.READ_FOR_BRANDS] += 1
    numbers[:, Column.ALL_BRANDS_MENTIONS] += all_mentions
    numbers[:, Column.ALL_BRANDS_MENTIONS_SQUARED] += all_mentions**2
    if all_mentions:
        numbers[:, Column.NAMES_ANY_BRAND] += 1
    numbers[:, Column.STANCE_KNOWN] += 1
    for party, brand in standing.brands.items():
        row = numbers[party]
        row[Column.OVERALL_NAMED] += 1
        row[Column.OVERALL_MENTIONS] += brand.mention_count
        row[Column.OVERALL_MENTIONS_SQUARED] += brand.mention_count**2
        row[Column.OVERALL_MENTIONS_TIMES_ALL] += brand.mention_count * all_mentions
        row[Column.OVERALL_RANKS] += brand.rank
        row[Column.OVERALL_RANKS_SQUARED] += brand.rank**2
        row[Column.LAST_RANKS] += len(standing.result.brands)
        if brand.stance == STANCE_UNSPECIFIED:
            row[Column.STANCE_KNOWN] -= 1
        elif brand.stance == STANCE_RECOMMENDED:
            row[Column.RECOMMENDED] += 1
        elif brand.stance == STANCE_WARNED:
            row[Column.WARNED] += 1


def _count_sources(pages: Iterable[Page], parties: Parties, details: Details) -> None:
    """Count an answer's citations by kind. A site or a page counts once, however often the answer has it."""
    in_this_answer = Details()
    for page in pages:
        place = page.place
        if not place.domain:
            continue
        owner = min((party for party, is_certain in parties.owners(place) if is_certain), default=NO_PARTY)
        if page.cited:
            kind = _site_kind(owner, place.domain)
            increment(in_this_answer.kinds, str(kind))
            in_this_answer.sites[source_key(kind, owner, place.site)] = 1
            if not place.hidden:  # of a hidden page, only the site is known
                in_this_answer.pages[source_key(kind, owner, place.url.clean)] = 1
        elif owner == ME and not place.hidden:
            in_this_answer.passed_over[place.url.clean] = 1
    details.add(in_this_answer)


def _site_kind(owner: int, domain: str) -> int:
    if owner == NO_PARTY:
        return kind_of(domain)
    return SITE_KIND_OWN if owner == ME else SITE_KIND_RIVAL


def _count_searches(result: EngineResult, details: Details) -> None:
    searches = [" ".join(search.split())[:_MAX_TEXT_CHARACTERS] for search in result.search_queries]
    for search in dict.fromkeys(searches):
        increment(details.searches, search)


def _count_claims(result: EngineResult, engine: str, analysis_id: str, details: Details) -> None:
    """Add an answer's unsupported statements about the user's brand. Similar ones in one answer count once."""
    in_this_answer = Details()
    for statement in result.statements:
        if statement.about_brand and statement.verdict in UNSUPPORTED:
            claim = {
                "text": statement.words[:_MAX_TEXT_CHARACTERS],
                "verdict": statement.verdict,
                "quote": statement.quote[:_MAX_TEXT_CHARACTERS],
                "source_url": statement.source_url or _first_cited_url(statement, result),
                "analysis_id": analysis_id,
                "count": 1,
                "engines": [engine],
            }
            in_this_answer.add_claim(claim)
    for claim in in_this_answer.claims:
        details.add_claim(claim | {"count": 1})


def _first_cited_url(statement: Statement, result: EngineResult) -> str:
    for citation in result.citations:
        if citation.position in statement.citation_positions:
            return citation.clean_url
    return ""
