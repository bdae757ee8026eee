"""What an analysis is about to cost, and the settings that it will be made with."""

from citeproof.gateway.v1.analysis_pb2 import SEARCH_DEPTH_LOW, SEARCH_DEPTH_MEDIUM
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest, EstimateAnalysisResponse
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM
from citeproof_common.messages import get_messages
from citeproof_views.formats import usd
from citeproof_views.i18n import tr, tr_plural, translate


def describe_estimate(estimate: EstimateAnalysisResponse | None) -> str:
    """Return the estimated cost, and what it leaves out. None stands for an estimate that could not be had."""
    if estimate is None:
        return tr("The cost can't be estimated just now.")
    if estimate.engines:
        engines = ", ".join(engine.engine for engine in estimate.engines)
        cost = tr("About {cost} to ask {engines}.", cost=usd(estimate.cost_usd), engines=engines)
    elif estimate.judge == JUDGE_LLM:
        cost = tr("No engine is asked.")
    else:
        cost = tr("Free: no engine is asked.")
    return " ".join([cost, *map(translate, get_messages(estimate, "warnings"))])


def describe_rescoring(estimate: EstimateAnalysisResponse | None) -> str:
    """Return what scoring stored answers again costs, given the estimate for finding brands and checking facts."""
    if estimate is None or estimate.judge != JUDGE_LLM:
        return describe_estimate(estimate)
    free_part = tr("No engine is asked, so this is free unless you add brands or facts.")
    return " ".join([free_part, *map(translate, get_messages(estimate, "warnings"))])


def prices_by_engine(estimate: EstimateAnalysisResponse | None) -> dict[str, str]:
    """Return the price of each engine's answer, to show beside its name."""
    engines = estimate.engines if estimate else []
    return {engine.engine: usd(engine.answer_usd) if engine.has_price else tr("price unknown") for engine in engines}


def describe_other_settings(request: AnalyzeRequest) -> list[str]:
    """Return a phrase for each setting of a request that only the API and the command line can choose."""
    phrases = [f"{engine}: {model}" for engine, model in sorted(request.models.items())]
    if request.search_depth == SEARCH_DEPTH_LOW:
        phrases.append(tr("low search depth"))
    if request.search_depth == SEARCH_DEPTH_MEDIUM:
        phrases.append(tr("medium search depth"))
    if request.allowed_domains:
        phrases.append(tr("searching only {sites}", sites=", ".join(request.allowed_domains)))
    if request.blocked_domains:
        phrases.append(tr("not searching {sites}", sites=", ".join(request.blocked_domains)))
    if request.sources:
        phrases.append(tr_plural("{count} supplied page", "{count} supplied pages", len(request.sources)))
    if request.skip_url_checks:
        phrases.append(tr("no cited page is opened"))
    return phrases
