"""The figures across engines. docs/analyze.md defines each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from statistics import fmean

from citeproof.citation.v1.citation_pb2 import ScoreRequest, ScoreResponse
from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof_citation.brand_totals import fill_brand_totals
from citeproof_citation.pages import Locator
from citeproof_citation.parties import ME, Parties, parties_of
from citeproof_citation.results import Standing
from citeproof_citation.rivals import are_named_apart, names_that_may_be_lists
from citeproof_citation.scoring import score_answer
from citeproof_citation.support import fill_support
from citeproof_common.messages import add_messages
from citeproof_common.summary_counts import fill_result_counts

_MIN_ENGINES_FOR_GRADE_A = 3
_MIN_ENGINES_TO_AGREE = 2
# The grades of a site that only one engine cites.
_GRADES_BY_URL_CHECK = {pb.URL_CHECK_ALIVE: pb.GRADE_C, pb.URL_CHECK_DEAD: pb.GRADE_D}


def score(request: ScoreRequest) -> ScoreResponse:
    """Work out each engine's result, and every figure across the engines."""
    parties = parties_of(request.targets)
    response = ScoreResponse()
    analysis = response.figures
    standings = _fill_results(analysis, request, parties)

    _fill_summary(analysis, standings, parties)
    fill_brand_totals(analysis, standings, parties)
    for party in range(ME + 1, len(parties.all)):
        analysis.competitor_analysis.append(_competitor(standings, parties, party))
    if standings:
        mentioned = {party for standing in standings for party in standing.mentions}
        in_answers = partial(are_named_apart, answers=[answer.text for answer in request.answers])
        add_messages(analysis, "warnings", names_that_may_be_lists(parties, mentioned, in_answers))

    engines_by_site = _engines_by_site(standings)
    analysis.cross_validation.CopyFrom(_cross_validation(engines_by_site, len(standings)))
    for standing in standings:
        for citation in standing.result.citations:
            citation.grade = _grade(len(engines_by_site.get(citation.site, ())), citation.url_check)
    return response


def _fill_results(analysis: pb.Analysis, request: ScoreRequest, parties: Parties) -> list[Standing]:
    """Fill in a result for each answer, and return the standings of the successful ones."""
    locator = Locator(request.checks)
    standings = []
    for answer in request.answers:
        if standing := score_answer(analysis.results[answer.engine], answer, request, parties, locator):
            standings.append(standing)
    return standings


def _fill_summary(analysis: pb.Analysis, standings: Sequence[Standing], parties: Parties) -> None:
    results = list(analysis.results.values())
    summary = analysis.summary
    summary.CopyFrom(_totals(results, standings))
    fill_result_counts(summary, results)
    fill_support(summary, [statement for standing in standings for statement in standing.result.statements])
    if parties.all[ME].scopes:
        summary.MergeFrom(_my_citations(standings))
    if parties.all[ME].names:
        summary.MergeFrom(_my_mentions(standings))


def _totals(results: Sequence[pb.EngineResult], standings: Sequence[Standing]) -> pb.Summary:
    citations = [citation for standing in standings for citation in standing.result.citations]
    confidences = [citation.avg_confidence for citation in citations if citation.HasField("avg_confidence")]
    # A supplied answer has no response time.
    times = [standing.result.response_time_ms for standing in standings if standing.result.response_time_ms]
    costs = [result.cost_usd for result in results if result.HasField("cost_usd")]
    costs += [result.judging_cost_usd for result in results if result.HasField("judging_cost_usd")]
    not_shown = sum(result.error_kind == pb.ERROR_KIND_NOT_SHOWN for result in results)
    return pb.Summary(
        not_shown_llms=not_shown,
        total_llms=len(results),
        successful_llms=len(standings),
        failed_llms=len(results) - len(standings) - not_shown,
        total_citations=len(citations),
        unique_domains_cited=len({citation.domain for citation in citations} - {""}),
        avg_confidence_score=_mean(confidences),
        avg_response_time_ms=_mean(times) or 0,
        cost_usd=round(sum(costs), 8) if costs else None,
    )


def _my_citations(standings: Sequence[Standing]) -> pb.Summary:
    cited_by = [standing.engine for standing in standings if ME in standing.citations]
    denominator = _count_certain_engines(standings, ME)
    return pb.Summary(
        citation_rate=_percent(len(cited_by), denominator),
        citation_rate_denominator=denominator,
        citation_rate_by_llm={
            standing.engine: _my_share_of_citations(standing) for standing in standings if ME not in standing.doubts
        },
        my_domain_cited_count=len(cited_by),
        my_domain_cited_by=cited_by,
        my_domain_uncertain_count=len(standings) - denominator,
        avg_citation_position=_mean(citation.position for citation in _citations_of(standings, ME)),
    )


def _my_share_of_citations(standing: Standing) -> float:
    return _percent(len(standing.citations.get(ME, ())), len(standing.result.citations)) or 0.0


def _my_mentions(standings: Sequence[Standing]) -> pb.Summary:
    mentioned_by = [standing.engine for standing in standings if standing.mentions[ME]]
    return pb.Summary(
        brand_mention_rate=_percent(len(mentioned_by), len(standings)),
        brand_mentioned_count=len(mentioned_by),
        brand_mentioned_by=mentioned_by,
        share_of_voice=_share_of_voice(standings, ME),
    )


def _competitor(standings: Sequence[Standing], parties: Parties, party: int) -> pb.CompetitorAnalysis:
    rival = parties.all[party]
    citations = _citations_of(standings, party)
    return pb.CompetitorAnalysis(
        competitor=rival.title,
        citations=[_competitor_citation(citation) for citation in citations],
        citation_rate=_citation_rate(standings, party) if rival.scopes else None,
        avg_position=_mean(citation.position for citation in citations),
        brand_mentions=_count_mentions(standings, party),
        share_of_voice=_share_of_voice(standings, party) if rival.names else None,
    )


def _competitor_citation(citation: pb.UnifiedCitation) -> pb.CompetitorCitation:
    confidence = citation.avg_confidence if citation.HasField("avg_confidence") else None
    return pb.CompetitorCitation(
        llm=citation.source, position=citation.position, url=citation.url, confidence=confidence
    )


def _citations_of(standings: Sequence[Standing], party: int) -> list[pb.UnifiedCitation]:
    return [citation for standing in standings for citation in standing.citations.get(party, ())]


def _citation_rate(standings: Sequence[Standing], party: int) -> float | None:
    citing_engines = sum(party in standing.citations for standing in standings)
    return _percent(citing_engines, _count_certain_engines(standings, party))


def _count_certain_engines(standings: Sequence[Standing], party: int) -> int:
    """Count the engines that certainly cite the party, or certainly do not."""
    return sum(party in standing.citations or party not in standing.doubts for standing in standings)


def _count_mentions(standings: Sequence[Standing], party: int) -> int:
    return sum(standing.mentions[party] for standing in standings)


def _share_of_voice(standings: Sequence[Standing], party: int) -> float | None:
    return _percent(_count_mentions(standings, party), sum(standing.all_mentions for standing in standings))


def _engines_by_site(standings: Sequence[Standing]) -> dict[str, list[str]]:
    engines: dict[str, list[str]] = defaultdict(list)
    for standing in standings:
        for site in {citation.site for citation in standing.result.citations} - {""}:
            engines[site].append(standing.engine)
    return engines


def _cross_validation(engines_by_site: dict[str, list[str]], successful_engines: int) -> pb.CrossValidation:
    agreed_sites = [
        pb.CrossValidatedDomain(domain=site, count=len(engines), engines=engines)
        for site, engines in engines_by_site.items()
        if len(engines) >= _MIN_ENGINES_TO_AGREE
    ]
    can_agree = successful_engines >= _MIN_ENGINES_TO_AGREE and bool(engines_by_site)
    return pb.CrossValidation(
        cross_validated_domains=sorted(agreed_sites, key=lambda site: (-site.count, site.domain)),
        validation_score=len(agreed_sites) / len(engines_by_site) if can_agree else None,
    )


def _grade(citing_engines: int, check: pb.UrlCheck.ValueType) -> pb.Grade.ValueType:
    if citing_engines >= _MIN_ENGINES_FOR_GRADE_A:
        return pb.GRADE_A
    if citing_engines >= _MIN_ENGINES_TO_AGREE:
        return pb.GRADE_B
    return _GRADES_BY_URL_CHECK.get(check, pb.GRADE_UNGRADED)


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
