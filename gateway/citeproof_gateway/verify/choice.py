"""Which judge a request gets."""

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof.gateway.v1.chart_service_pb2 import CreateChartRequest, RejudgeChartRequest
from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_NO_MODEL
from citeproof.gateway.v1.gateway_pb2 import (
    AnalyzeRequest,
    EstimateAnalysisRequest,
    ReanalyzeRequest,
    VerifyClaimsRequest,
    VerifyTextRequest,
)
from citeproof.gateway.v1.judge_score_pb2 import EstimateJudgeScoreRequest, ScoreJudgeRequest
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.research_pb2 import ResearchRequest
from citeproof.provider.v1.provider_pb2 import DescribeLlmRequest
from citeproof_common.errors import FailedPrecondition
from citeproof_common.messages import msg
from citeproof_gateway.peers import Peers

ChartRequest = CreateChartRequest | RejudgeChartRequest
JudgedRequest = (
    AnalyzeRequest
    | EstimateAnalysisRequest
    | ReanalyzeRequest
    | VerifyClaimsRequest
    | VerifyTextRequest
    | ChartRequest
    | ResearchRequest
    | EstimateJudgeScoreRequest
    | ScoreJudgeRequest
)


def needs_judge(request: AnalyzeRequest | ReanalyzeRequest | Monitor) -> bool:
    """Return whether an analysis, or each of a monitor's, has work for a judge."""
    return request.verify or request.find_brands or bool(request.facts)


async def choose_judge(request: JudgedRequest, peers: Peers) -> pb.Judge.ValueType:
    """Return the judge that a request names. If it names none, that is the LLM when one is set."""
    if request.judge == pb.JUDGE_LOCAL:
        return pb.JUDGE_LOCAL
    # Patent claims are confidential, so they go to an LLM only when the request asks for that.
    if not request.judge and _holds_patent_claims(request):
        return pb.JUDGE_LOCAL
    llm = await peers.provider.call(peers.provider.rpc.DescribeLlm, DescribeLlmRequest())
    if llm.model:
        return pb.JUDGE_LLM
    if request.judge:
        problem = msg("No LLM is set. Set CITEPROOF_LLM_MODEL, or use the local judge.")
        raise FailedPrecondition(problem, reason=ERROR_REASON_NO_MODEL, field="judge")
    return pb.JUDGE_LOCAL


def _holds_patent_claims(request: JudgedRequest) -> bool:
    if isinstance(request, VerifyClaimsRequest):
        return request.kind == pb.CLAIM_KIND_PATENT_CLAIM
    return isinstance(request, ChartRequest)
