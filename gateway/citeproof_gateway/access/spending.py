"""Which requests can cost money."""

from google.protobuf.message import Message

from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM
from citeproof_gateway.judging.choice import JudgedRequest, choose_judge
from citeproof_gateway.peers import Peers


def id_of_stored_work(request: Message) -> str:
    """The request id, for a kind of request whose repeat gives the stored record and buys nothing."""
    return request.request_id if isinstance(request, pb.AnalyzeRequest | pb.ReanalyzeRequest) else ""


async def may_spend(request: Message, peers: Peers) -> bool:
    """Whatever can spend takes a request id, so a new kind of request that does is held to the limit by default."""
    match request:
        case pb.AnalyzeRequest():
            return bool(request.engines) or not request.answers or (request.verify and await _asks_llm(request, peers))
        case pb.ReanalyzeRequest():
            return request.verify and await _asks_llm(request, peers)
        case pb.VerifyClaimsRequest() | pb.VerifyTextRequest():
            return await _asks_llm(request, peers)
        case _:
            return "request_id" in request.DESCRIPTOR.fields_by_name


async def _asks_llm(request: JudgedRequest, peers: Peers) -> bool:
    return await choose_judge(request, peers) == JUDGE_LLM
