"""Looking for a wrong fact in the pages that its statement cites."""

from collections.abc import Mapping

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_common.verdicts import MAX_SCORE_OF_SILENCE
from citeproof_judgment.answer_reading import MAX_PAGES_PER_STATEMENT
from citeproof_judgment.cached_judging import CachedJudging
from citeproof_judgment.facts.claims import BrandClaim
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.statement_verdicts import Page, as_quote, deciding_evidence, position_of


async def trace(claim: BrandClaim, pages: Mapping[int, Page], brands: Brands, judging: CachedJudging) -> None:
    """Add the cited pages that say a wrong claim to its fact check. The origin stays unset if none was read."""
    statement = claim.statement
    check = statement.fact_check
    cited = [pages[position] for position in statement.citation_positions]
    # Each page is judged alone, since every one that spreads the claim is wanted, and not only the best.
    states = {
        page: claim.state([page.index], brands, is_against_facts=False)
        for page in cited[:MAX_PAGES_PER_STATEMENT]
        if page.index
    }
    judgments = dict(zip(states, await judging.judge_all(list(states.values())), strict=True))
    for page, judgment in judgments.items():
        if judgment is not None and judgment.verdict == pb.VERDICT_ENTAIL:
            evidence = deciding_evidence(judgment)
            check.pages.add(url=page.name, quote=as_quote(evidence), position=position_of(evidence))

    if check.pages:
        check.origin = pb.ORIGIN_THIRD_PARTY
    elif cited and all(_clears(page, judgments.get(page), statement) for page in cited):
        check.origin = pb.ORIGIN_ENGINE
    elif any(judgment is not None for judgment in judgments.values()):
        check.origin = pb.ORIGIN_UNTRACED


def _clears(page: Page, judgment: pb.Judgment | None, statement: pb.Statement) -> bool:
    """Return whether a page's judgment shows that the page is not where a wrong claim came from."""
    if judgment is None:
        return False
    if judgment.verdict == pb.VERDICT_CONTRADICTED:
        return True
    # Silence proves nothing if the page was read only in part, or was cited for a neighbouring sentence.
    is_silent = judgment.verdict == pb.VERDICT_NOT_FOUND and judgment.score <= MAX_SCORE_OF_SILENCE
    return is_silent and not page.problem and not statement.citation_inherited
