"""The verdicts that count against a statement, the worst first."""

from citeproof.gateway.v1.judgment_pb2 import VERDICT_CONTRADICTED, VERDICT_NOT_FOUND, VERDICT_PARTIAL

UNSUPPORTED = (VERDICT_CONTRADICTED, VERDICT_NOT_FOUND, VERDICT_PARTIAL)
