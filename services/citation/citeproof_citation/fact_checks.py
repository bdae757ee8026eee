"""Putting the fact checks on an answer's statements, and telling where each wrong fact came from."""

import copy

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof.judgment.v1.judgment_pb2 import CheckedFacts
from citeproof_citation.parties import ME, Parties
from citeproof_citation.results import Standing
from citeproof_citation.support import add_judging_notes, mark_about_brand
from citeproof_common.messages import msg, set_message
from citeproof_common.verdicts import MAX_SCORE_OF_SILENCE


def add_fact_checks(standing: Standing, checked: CheckedFacts, parties: Parties, *, is_verified: bool) -> None:
    """Give each statement about my brand its fact check. One that `verify` has not listed is added as UNCHECKED."""
    result = standing.result
    result.has_only_fact_checks = not is_verified
    add_judging_notes(result, checked)
    # The checks may have been made for another brand than the one that is scored now.
    candidates = [copy.deepcopy(statement) for statement in checked.statements]
    mark_about_brand(candidates, standing.my_mentions, parties)
    verified = {(statement.start, statement.end): statement for statement in result.statements}
    for candidate in candidates:
        if not candidate.about_brand:
            continue
        statement = verified.get((candidate.start, candidate.end))
        if statement is None:
            candidate.verdict = pb.VERDICT_UNCHECKED
            set_message(candidate, "reason", msg("It was checked against your facts, and not against its sources."))
            statement = result.statements.add()
            statement.CopyFrom(candidate)
        statement.about_brand = True
        statement.fact_check.CopyFrom(candidate.fact_check)
        if statement.fact_check.verdict == pb.VERDICT_CONTRADICTED:
            if not statement.fact_check.origin:
                is_wholly_wrong = candidate.fact_check.wrong_words == candidate.words
                _trace_by_verdict(statement, is_wholly_wrong=is_wholly_wrong)
            _name_owners(statement.fact_check, standing)
    result.statements.sort(key=lambda statement: statement.start)


def _name_owners(check: pb.FactCheck, standing: Standing) -> None:
    """Say whose each page is that spreads a wrong fact. That decides between OWN_PAGE and THIRD_PARTY."""
    sites = {citation.clean_url: citation.site for citation in standing.result.citations}
    own_urls = {citation.clean_url for citation in standing.citations.get(ME, ())}
    for page in check.pages:
        page.site = sites.get(page.url, "")
        page.is_own = page.url in own_urls
    check.pages.sort(key=lambda page: not page.is_own)
    if check.pages:
        check.origin = pb.ORIGIN_OWN_PAGE if check.pages[0].is_own else pb.ORIGIN_THIRD_PARTY


def _trace_by_verdict(statement: pb.Statement, *, is_wholly_wrong: bool) -> None:
    """Trace a wrong fact whose pages were not at hand, by what `verify` found in them earlier."""
    check = statement.fact_check
    check.origin = pb.ORIGIN_UNTRACED
    if statement.verdict == pb.VERDICT_ENTAIL:
        check.pages.add(url=statement.source_url, quote=statement.quote, position=statement.quote_position)
        return
    # A page that contradicts one part of a statement may still say another part.
    is_denied = statement.verdict == pb.VERDICT_CONTRADICTED and is_wholly_wrong
    is_silent = statement.verdict == pb.VERDICT_NOT_FOUND and statement.score <= MAX_SCORE_OF_SILENCE
    if statement.pages_read == len(statement.citation_positions) and (is_denied or is_silent):
        check.origin = pb.ORIGIN_ENGINE
