"""Which requests can cost money."""

from google.protobuf.message import Message

from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1.chart_service_pb2 import CreateChartRequest, RejudgeChartRequest
from citeproof.gateway.v1.judge_score_pb2 import ScoreJudgeRequest
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM
from citeproof.gateway.v1.monitor_service_pb2 import CreateMonitorRequest, RescoreMonitorRequest, RunMonitorRequest
from citeproof.gateway.v1.research_pb2 import PlanResearchRequest, ResearchRequest
from citeproof.persistence.v1.persistence_pb2 import (
    KIND_CHART,
    KIND_RESEARCH,
    KIND_RUN,
    KIND_UNSPECIFIED,
    CountCallRequest,
    Kind,
)
from citeproof.provider.v1.provider_pb2 import DescribeLlmRequest
from citeproof_gateway.peers import Peers
from citeproof_gateway.verify.choice import JudgedRequest, choose_judge, needs_judge
from citeproof_gateway.work.requests import Repeatable

_KINDS: dict[type, Kind.ValueType] = {
    CreateChartRequest: KIND_CHART,
    ResearchRequest: KIND_RESEARCH,
    RunMonitorRequest: KIND_RUN,
}


def count_request(workspace: str, request: Message) -> CountCallRequest:
    """Return the request that counts a call. It has the call's request id if a repeat of that would buy nothing."""
    kind = _KINDS.get(type(request), KIND_UNSPECIFIED)
    request_id = request.request_id if isinstance(request, Repeatable) else ""
    return CountCallRequest(workspace=workspace, request_id=request_id, kind=kind)


async def may_spend(request: Message, peers: Peers) -> bool:
    """Return whether serving a request could cost money."""
    match request:
        case pb.AnalyzeRequest():
            asks_engines = bool(request.engines) or not request.answers
            return asks_engines or (needs_judge(request) and await _asks_llm(request, peers))
        case pb.ReanalyzeRequest():
            return needs_judge(request) and await _asks_llm(request, peers)
        case pb.VerifyClaimsRequest() | pb.VerifyTextRequest() | ScoreJudgeRequest():
            return await _asks_llm(request, peers)
        case CreateChartRequest() | RejudgeChartRequest():
            return await _asks_llm(request, peers)
        case ResearchRequest() | PlanResearchRequest():
            available = await peers.provider.call(peers.provider.rpc.DescribeLlm, DescribeLlmRequest())
            uses_paid_search = isinstance(request, ResearchRequest) and "tavily" in available.paper_indexes
            return available.has_writers or uses_paid_search
        case CreateMonitorRequest():  # each of its runs keeps to the limit by itself
            return False
        case RescoreMonitorRequest():  # its default is the local judge, even where an LLM is set
            return request.judge == JUDGE_LLM
        case _:  # whatever can spend takes a request id, so a new kind of request is limited by default
            return "request_id" in request.DESCRIPTOR.fields_by_name


async def _asks_llm(request: JudgedRequest, peers: Peers) -> bool:
    return await choose_judge(request, peers) == JUDGE_LLM
