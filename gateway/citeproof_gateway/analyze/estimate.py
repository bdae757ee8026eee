"""What an analysis would cost."""

from citeproof.gateway.v1.gateway_pb2 import EstimateAnalysisRequest, EstimateAnalysisResponse
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM, Judge
from citeproof.provider.v1.provider_pb2 import DescribeLlmRequest, DescribeLlmResponse, PlanQuestionRequest, Question
from citeproof_common.messages import UserMessage, add_messages, msg
from citeproof_gateway.engine_prices import describe_engines, estimate_answer
from citeproof_gateway.limits import check_enum
from citeproof_gateway.peers import Peers
from citeproof_gateway.verify.choice import choose_judge


async def estimate_analysis(request: EstimateAnalysisRequest, peers: Peers) -> EstimateAnalysisResponse:
    """Return the list price of the engines' answers, with a warning for each cost that it leaves out."""
    check_enum(Judge, request.judge, "judge")
    to_plan = PlanQuestionRequest(question=Question(models=request.models), engines=request.engines, has_answers=True)
    planned = await peers.provider.call(peers.provider.rpc.PlanQuestion, to_plan)
    described = (await describe_engines(request.models, peers)).engines
    response = EstimateAnalysisResponse()
    warnings = []
    for name in planned.engines:
        terms = described[name]
        if not terms.has_key:
            warnings.append(msg("{engine} has no key, so it will not be asked.", engine=name))
            continue
        response.engines.append(estimate_answer(name, terms))
        if not terms.has_price:
            warnings.append(msg("No price is known for {model}, so its tokens will cost extra.", model=terms.model))
    response.cost_usd = round(sum(engine.answer_usd for engine in response.engines), 6)
    checks_sentences = request.verify or request.has_facts
    if checks_sentences or request.find_brands:
        response.judge = await choose_judge(request, peers)
    if response.judge == JUDGE_LLM:
        llm = await peers.provider.call(peers.provider.rpc.DescribeLlm, DescribeLlmRequest())
        if checks_sentences:
            warnings.append(_llm_judge_warning(llm))
        if request.find_brands:
            warnings.append(msg("The LLM, {model}, is paid once for each answer, to find its brands.", model=llm.model))
    add_messages(response, "warnings", warnings)
    return response


def _llm_judge_warning(llm: DescribeLlmResponse) -> UserMessage:
    if llm.HasField("input_price"):
        return msg("The LLM judge, {model}, is paid for each sentence that it checks.", model=llm.model)
    return msg(
        "The LLM judge, {model}, is paid for each sentence that it checks. No price is known for it.", model=llm.model
    )
