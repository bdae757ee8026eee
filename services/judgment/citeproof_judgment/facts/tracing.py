"""Looking for a wrong fact in the pages that its statement cites."""

from collections.abc import Mapping

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_judgment.answer_reading import MAX_PAGES_PER_STATEMENT
from citeproof_judgment.cached_judging import CachedJudging
from citeproof_judgment.facts.claims import BrandClaim
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.statement_verdicts import Page, as_quote, deciding_evidence, position_of


async def trace(claim: BrandClaim, pages: Mapping[int, Page], brands: Brands, judging: CachedJudging) -> None:
    """Add the cited pages that say a wrong claim to its fact check. The origin stays unset if they leave it open."""
    statement = claim.statement
    check = statement.fact_check
    cited = [pages[position] for position in statement.citation_positions]
    # Each page is judged alone, since every one that spreads the claim is wanted, and not only the best.
    states = {page: claim.state([page.index], brands) for page in cited[:MAX_PAGES_PER_STATEMENT] if page.index}
    verdicts = []
    for page, judgment in zip(states, await judging.judge_all(list(states.values())), strict=True):
        if judgment is None:
            continue
        if judgment.verdict == pb.VERDICT_ENTAIL:
            evidence = deciding_evidence(judgment)
            check.pages.add(url=page.name, quote=as_quote(evidence), position=position_of(evidence))
        # The silence of a page that was read only in part proves nothing.
        if not page.problem or judgment.verdict == pb.VERDICT_CONTRADICTED:
            verdicts.append(judgment.verdict)

    # Nor does the silence of a page that the engine cited for a neighbouring sentence.
    is_cited_for_it = not statement.citation_inherited or pb.VERDICT_CONTRADICTED in verdicts
    if check.pages:
        check.origin = pb.ORIGIN_THIRD_PARTY
    elif cited and len(verdicts) == len(cited) and is_cited_for_it:
        check.origin = pb.ORIGIN_ENGINE
