"""Naming new work, and telling a repeated request from a reused request id."""

import base64
import copy
import hashlib
import secrets

from citeproof.gateway.v1.analysis_pb2 import SEARCH_DEPTH_HIGH
from citeproof.gateway.v1.chart_service_pb2 import CreateChartRequest, RejudgeChartRequest
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest, ReanalyzeRequest
from citeproof.gateway.v1.monitor_service_pb2 import CreateMonitorRequest, RescoreMonitorRequest, RunMonitorRequest
from citeproof.gateway.v1.research_pb2 import ResearchRequest
from citeproof.persistence.v1.persistence_pb2 import KIND_UNSPECIFIED, Key, Kind
from citeproof_common.errors import AlreadyExists, quoted
from citeproof_common.messages import msg

# A repeat of one of these gives the stored record, and buys nothing.
Repeatable = (
    AnalyzeRequest | ReanalyzeRequest | CreateChartRequest | ResearchRequest | CreateMonitorRequest | RunMonitorRequest
)
_ID_BYTES = 10


def new_key(workspace: str, kind: Kind.ValueType = KIND_UNSPECIFIED) -> Key:
    """Return a key with a new random id."""
    work_id = base64.b32encode(secrets.token_bytes(_ID_BYTES)).decode().lower()
    return Key(workspace=workspace, id=work_id, kind=kind)


def fingerprint(request: Repeatable | RejudgeChartRequest | RescoreMonitorRequest) -> str:
    """Return a digest that is equal for requests which ask for the same work, or "" without a request id."""
    if not request.request_id:
        return ""
    normalized = copy.deepcopy(request)
    normalized.DiscardUnknownFields()
    if not isinstance(normalized, CreateMonitorRequest | RunMonitorRequest | RescoreMonitorRequest):
        normalized.background = False
    if isinstance(normalized, AnalyzeRequest):
        normalized.search_depth = normalized.search_depth or SEARCH_DEPTH_HIGH
    content = request.DESCRIPTOR.name.encode() + normalized.SerializeToString(deterministic=True)
    return hashlib.sha256(content).hexdigest()


def kind_name(key: Key) -> str:
    """Return the kind of work that a key names, such as "analysis" or "chart"."""
    if key.kind == KIND_UNSPECIFIED:
        return "analysis"
    return Kind.Name(key.kind).removeprefix("KIND_").lower()


def request_id_reused(request_id: str, key: Key) -> AlreadyExists:
    problem = msg(
        "The request id {request_id} was used with another request, which made {id}. Choose a new request id.",
        request_id=quoted(request_id),
        id=key.id,
    )
    return AlreadyExists(problem, field="requestId")
