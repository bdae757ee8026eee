"""Judging each statement about the user's brand against the facts that applied when the answer was given."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof.judgment.v1.judgment_pb2 import CheckedFacts, CheckFactsRequest
from citeproof_common.messages import add_messages, msg
from citeproof_common.text.statements import read_sentences
from citeproof_judgment.answer_reading import MAX_STATEMENTS_JUDGED, read_pages, read_statements
from citeproof_judgment.cached_judging import CachedJudging
from citeproof_judgment.facts.claims import BrandClaim, brands_as_written, claims_of, is_about_my_brand
from citeproof_judgment.facts.sheets import Edition, FactSheets
from citeproof_judgment.facts.tracing import trace
from citeproof_judgment.judging_session import JudgingSession
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.pipeline.claim_state import CONTRADICTED, ENTAIL, NOT_FOUND, Verdict, verdict_of
from citeproof_judgment.statement_verdicts import as_quote, deciding_evidence, position_of
from citeproof_judgment.storage.index_cache import IndexCache
from citeproof_judgment.storage.verdict_cache import VerdictCache


class _Finding(NamedTuple):
    """What the facts say of one claim."""

    verdict: Verdict
    evidence: Sequence[pb.Evidence] = ()
    document: str = ""


async def check_facts(
    request: CheckFactsRequest,
    sheets: FactSheets,
    index_cache: IndexCache,
    session: JudgingSession,
    cache: VerdictCache,
) -> CheckedFacts:
    """Return an answer's statements about the user's brand, each with its fact check."""
    answered = request.answer
    mine = answered.brands[0]
    editions = await sheets.editions(answered.terms.workspace, request.facts, mine.names[0])
    sentences = await asyncio.to_thread(read_sentences, answered.answer, answered.citations)
    pages = await read_pages(answered, {position for sentence in sentences for position in sentence.cited}, index_cache)
    brands = brands_as_written(answered.brands, answered.answer)

    def find_claims() -> list[tuple[pb.Statement, list[BrandClaim]]]:
        my_mentions = [mention.start for mention in mine.mentions]
        read = read_statements(answered, sentences, brands, list(pages.values()))
        about_me = [pair for pair in read if is_about_my_brand(pair[0], my_mentions, brands)]
        return [(statement, claims_of(statement, reading, brands)) for statement, reading in about_me]

    statements = await asyncio.to_thread(find_claims)
    all_claims = [claim for _, claims in statements[:MAX_STATEMENTS_JUDGED] for claim in claims]
    judging = CachedJudging(answered, session, cache)
    in_force = [edition for edition in editions if edition.applies_from <= request.answered_on]
    findings = await _judge_claims(all_claims, in_force, brands, judging)
    for statement, claims in statements:
        wrong_claim = _fill_fact_check(statement.fact_check, claims, findings)
        if wrong_claim:
            await trace(wrong_claim, pages, brands, judging)

    checked = CheckedFacts(statements=[statement for statement, _ in statements], cost_usd=session.cost_usd)
    warnings = session.warnings
    if judging.failure:
        checked.has_failed = True
        warnings.append(msg("Some statements were not checked against your facts. {cause}", cause=judging.failure))
    if len(statements) > MAX_STATEMENTS_JUDGED:
        warnings.append(msg("Only the first {count} statements are judged.", count=MAX_STATEMENTS_JUDGED))
    if not in_force:
        warnings.append(
            msg("None of your facts applied yet on {day}, the day of this answer.", day=request.answered_on)
        )
    add_messages(checked, "warnings", warnings)
    return checked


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
        judgments = await judging.judge_all([claim.state(indexes, brands) for claim in unsettled])
        for claim, judgment in zip(unsettled, judgments, strict=True):
            finding = _finding_of(judgment, by_date[date])
            if finding.verdict != NOT_FOUND:
                findings[claim] = finding
    return findings


def _finding_of(judgment: pb.Judgment | None, editions: Sequence[Edition]) -> _Finding:
    if judgment is None:
        return _Finding(pb.VERDICT_UNCHECKED)
    # Evidence with no position is the title that was put above the facts.
    evidence = [quoted for quoted in deciding_evidence(judgment) if quoted.position]
    if not evidence:
        return _Finding(NOT_FOUND)
    names = {f"D{number}": edition.name for number, edition in enumerate(editions, 1)}
    return _Finding(judgment.verdict, evidence, names[evidence[0].document])


def _fill_fact_check(
    check: pb.FactCheck, claims: Sequence[BrandClaim], findings: dict[BrandClaim, _Finding]
) -> BrandClaim | None:
    """Fill in a statement's fact check from its claims' findings, and return the first claim that is wrong."""
    found = {claim: findings.get(claim, _Finding(pb.VERDICT_UNCHECKED)) for claim in claims}
    wrong_claim = next((claim for claim in claims if found[claim].verdict == CONTRADICTED), None)
    verdicts = [finding.verdict for finding in found.values()]
    if wrong_claim:
        check.verdict = CONTRADICTED
        check.wrong_words = wrong_claim.clause.reading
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
