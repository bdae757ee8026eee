"""Scoring one answer, with all that the judgment service found in it."""

from citeproof.citation.v1.citation_pb2 import ScoreRequest
from citeproof.gateway.v1.analysis_pb2 import EngineResult
from citeproof.provider.v1.provider_pb2 import Answer
from citeproof_citation.fact_checks import add_fact_checks
from citeproof_citation.named_brands import add_brands
from citeproof_citation.pages import Locator
from citeproof_citation.parties import Parties
from citeproof_citation.results import Standing, fill_result
from citeproof_citation.support import add_statements


def score_answer(
    result: EngineResult, answer: Answer, request: ScoreRequest, parties: Parties, locator: Locator
) -> Standing | None:
    """Fill in the result of one of a request's answers, all but its grades. Return None if the engine failed."""
    standing = fill_result(result, answer, parties, locator)
    if standing is None:
        return None
    engine = answer.engine
    if engine in request.judged:
        add_statements(result, request.judged[engine], standing.my_mentions, parties)
    if engine in request.checked_facts:
        add_fact_checks(standing, request.checked_facts[engine], parties, is_verified=engine in request.judged)
    if engine in request.found_brands:
        add_brands(standing, request.found_brands[engine], parties)
    return standing
