"""The Python client. The names in `__all__` and the stubs in `citeproof.gateway.v1` are public; the rest is not."""

from citeproof._client import Client
from citeproof._errors import (
    AlreadyExists,
    CiteproofError,
    DeadlineExceeded,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    Unavailable,
    Unimplemented,
)
from citeproof.gateway.v1.analysis_pb2 import Analysis, Competitor, EngineResult, Locale
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest, EngineArrival, ReanalyzeRequest, SuppliedAnswer

__all__ = [
    "AlreadyExists",
    "Analysis",
    "AnalyzeRequest",
    "CiteproofError",
    "Client",
    "Competitor",
    "DeadlineExceeded",
    "EngineArrival",
    "EngineResult",
    "FailedPrecondition",
    "InvalidArgument",
    "Locale",
    "NotFound",
    "ReanalyzeRequest",
    "SuppliedAnswer",
    "Unavailable",
    "Unimplemented",
]
