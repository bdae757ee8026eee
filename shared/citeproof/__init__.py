"""The Python client. The names in `__all__` and the stubs in `citeproof.gateway.v1` are public; the rest is not."""

from citeproof._client import Client
from citeproof._errors import (
    AlreadyExists,
    CiteproofError,
    DeadlineExceeded,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    ResourceExhausted,
    Unauthenticated,
    Unavailable,
    Unimplemented,
)
from citeproof.gateway.v1.analysis_pb2 import Analysis, Competitor, EngineResult, Locale
from citeproof.gateway.v1.gateway_pb2 import (
    AnalyzeRequest,
    EngineArrival,
    ReanalyzeRequest,
    SuppliedAnswer,
    VerifyClaimsRequest,
    VerifyTextRequest,
)
from citeproof.gateway.v1.judgment_pb2 import Claim, Document, Judgment, Statement, Verdict

__all__ = [
    "AlreadyExists",
    "Analysis",
    "AnalyzeRequest",
    "CiteproofError",
    "Claim",
    "Client",
    "Competitor",
    "DeadlineExceeded",
    "Document",
    "EngineArrival",
    "EngineResult",
    "FailedPrecondition",
    "InvalidArgument",
    "Judgment",
    "Locale",
    "NotFound",
    "ReanalyzeRequest",
    "ResourceExhausted",
    "Statement",
    "SuppliedAnswer",
    "Unauthenticated",
    "Unavailable",
    "Unimplemented",
    "Verdict",
    "VerifyClaimsRequest",
    "VerifyTextRequest",
]
