"""Judging each statement about the user's brand against the facts that applied when the answer was given."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof.judgment.v1.judgment_pb2 import Brand, CheckedFacts, CheckFactsRequest
from citeproof_common.messages import UserMessage, add_messages, msg
from citeproof_common.text.statements import read_sentences
from citeproof_judgment.answer_reading import MAX_STATEMENTS_JUDGED, read_pages
from citeproof_judgment.cached_judging import CachedJudging
from citeproof_judgment.documents.table_rows import header_of
from citeproof_judgment.facts.claims import MINE, BrandClaim
from citeproof_judgment.facts.sheets import Edition, FactSheets
from citeproof_judgment.facts.statements import AnswerReader
from citeproof_judgment.facts.tracing import trace
from citeproof_judgment.judging_session import JudgingSession
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.models.runner import ModelRunner
from citeproof_judgment.pipeline.claim_state import CONTRADICTED, ENTAIL, NOT_FOUND, Verdict, verdict_of
from citeproof_judgment.statement_verdicts import as_quote, deciding_evidence, position_of
from citeproof_judgment.storage.index_cache import IndexCache
from citeproof_judgment.storage.verdict_cache import VerdictCache


class _Finding(NamedTuple):
    """What the facts say of one claim."""

    verdict: Verdict
    evidence: Sequence[pb.Evidence] = ()
    document: str = ""


@dataclass(frozen=True, slots=True)
class FactChecker:
    """What all requests' fact checks share."""

    sheets: FactSheets
    index_cache: IndexCache
    verdict_cache: VerdictCache
    models: ModelRunner

    async def check(self, request: CheckFactsRequest, session: JudgingSession) -> CheckedFacts:
        """Return an answer's statements about the user's brand, each with its fact check."""
        answered = request.answer
        editions = await self.sheets.editions(answered.terms.workspace, request.facts, answered.brands[MINE].names[0])
        in_force = [edition for edition in editions if edition.applies_from <= request.answered_on]
        sentences = await asyncio.to_thread(read_sentences, answered.answer, answered.citations)
        reader = await asyncio.to_thread(AnswerReader, request, sentences)
        statements = await reader.statements_about_brand([edition.index for edition in in_force], self.models)

        judging = CachedJudging(answered, session, self.verdict_cache)
        all_claims = [claim for _, claims in statements[:MAX_STATEMENTS_JUDGED] for claim in claims]
        brands_in_facts = await asyncio.to_thread(_brands_in, in_force, answered.brands)
        findings = await _judge_claims(all_claims, in_force, brands_in_facts, judging)
        wrong_claims = []
        for statement, claims in statements:
            if wrong_claim := _fill_fact_check(statement.fact_check, claims, findings):
                wrong_claims.append(wrong_claim)

        cited = {position for claim in wrong_claims for position in claim.statement.citation_positions}
        pages = await read_pages(answered, cited, self.index_cache)
        all_brands = Brands([brand.names for brand in answered.brands])
        for claim in wrong_claims:
            await trace(claim, pages, all_brands, judging)

        checked = CheckedFacts(
            statements=[statement for statement, _ in statements],
            cost_usd=session.cost_usd,
            has_failed=bool(judging.failure),
        )
        add_messages(checked, "warnings", session.warnings)
        add_messages(checked, "warnings", _gaps(judging, len(statements), in_force, request.answered_on))
        return checked


def _gaps(judging: CachedJudging, statement_count: int, in_force: Sequence[Edition], day: str) -> Iterator[UserMessage]:
    """Yield a warning for each reason why statements were not checked."""
    if judging.failure:
        yield msg("Some statements were not checked against your facts. {cause}", cause=judging.failure)
    if statement_count > MAX_STATEMENTS_JUDGED:
        yield msg("Only the first {count} statements are judged.", count=MAX_STATEMENTS_JUDGED)
    if not in_force:
        yield msg("None of your facts applied yet on {day}, the day of this answer.", day=day)


def _brands_in(editions: Sequence[Edition], listed: Sequence[Brand]) -> Brands:
    """Return the user's brand and the rivals that the facts name. Listing another then leaves cached verdicts valid."""
    brands = Brands([brand.names for brand in listed])
    named = {MINE}.union(*(brands.named_in(edition.index.document.text) for edition in editions))
    return Brands([listed[index].names for index in sorted(named)])


async def _judge_claims(
    claims: Sequence[BrandClaim], editions: Sequence[Edition], brands: Brands, judging: CachedJudging
) -> dict[BrandClaim, _Finding]:
    """Return what the newest facts that speak of each claim say. Older facts count only where those are silent."""
    by_date: dict[str, list[Edition]] = defaultdict(list)
    for edition in editions:
        by_date[edition.applies_from].append(edition)
    findings = dict.fromkeys(claims, _Finding(NOT_FOUND))
    for date in sorted(by_date, reverse=True):
        indexes = [edition.index for edition in by_date[date]]
        unsettled = [claim for claim in claims if findings[claim].verdict in (NOT_FOUND, pb.VERDICT_PARTIAL)]
        judgments = await judging.judge_all(
            [claim.state(indexes, brands, is_against_facts=True) for claim in unsettled]
        )
        for claim, judgment in zip(unsettled, judgments, strict=True):
            finding = _finding_of(judgment, by_date[date])
            # Older facts can complete a claim that newer ones support in part, but can't overrule that part.
            if findings[claim].verdict == NOT_FOUND or finding.verdict == ENTAIL:
                findings[claim] = finding
    return findings


def _finding_of(judgment: pb.Judgment | None, editions: Sequence[Edition]) -> _Finding:
    if judgment is None:
        return _Finding(pb.VERDICT_UNCHECKED)
    # Evidence with no position is the title that was put above the facts.
    evidence = [quoted for quoted in deciding_evidence(judgment) if quoted.position]
    if not evidence:
        return _Finding(NOT_FOUND)
    edition = {f"D{number}": edition for number, edition in enumerate(editions, 1)}[evidence[0].document]
    # A table's row means little without its header, so that is quoted before it.
    text = edition.index.document.text
    if header := header_of(text, evidence[0].start):
        start, end = header
        evidence.insert(0, pb.Evidence(content=text[start:end], position=evidence[0].position))
    return _Finding(judgment.verdict, evidence, edition.name)


def _fill_fact_check(
    check: pb.FactCheck, claims: Sequence[BrandClaim], findings: dict[BrandClaim, _Finding]
) -> BrandClaim | None:
    """Fill in a statement's fact check from its claims' findings, and return the first claim that is wrong."""
    found = {claim: findings.get(claim, _Finding(pb.VERDICT_UNCHECKED)) for claim in claims}
    wrong_claim = next((claim for claim in claims if found[claim].verdict == CONTRADICTED), None)
    verdicts = [finding.verdict for finding in found.values()]
    if wrong_claim:
        check.verdict = CONTRADICTED
        check.wrong_words = wrong_claim.text
        deciding = [found[wrong_claim]]
    elif not verdicts or pb.VERDICT_UNCHECKED in verdicts:
        check.verdict = pb.VERDICT_UNCHECKED
        deciding = []
    else:
        check.verdict = verdict_of(verdicts)
        deciding = sorted((finding for finding in found.values() if finding.evidence), key=_is_partial)
    if deciding:
        check.document = deciding[0].document
        quoted = [
            evidence for finding in deciding if finding.document == check.document for evidence in finding.evidence
        ]
        distinct = list({evidence.content: evidence for evidence in quoted}.values())
        check.quote = as_quote(distinct)
        check.position = position_of(distinct)
    return wrong_claim


def _is_partial(finding: _Finding) -> bool:
    return finding.verdict != ENTAIL
