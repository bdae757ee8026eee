"""What services and clients agree on about verdicts."""

from citeproof.gateway.v1.judgment_pb2 import VERDICT_CONTRADICTED, VERDICT_NOT_FOUND, VERDICT_PARTIAL, Statement

# The verdicts that count against a statement, the worst first.
UNSUPPORTED = (VERDICT_CONTRADICTED, VERDICT_NOT_FOUND, VERDICT_PARTIAL)
# A passage with less relevance than this is not worth showing as the nearest one.
MIN_NEAREST_RELEVANCE = 0.2
# A page that is NOT_FOUND with a higher score nearly says the statement, and is not cleared of spreading it.
MAX_SCORE_OF_SILENCE = 0.3


def is_about_brand(statement: Statement) -> bool:
    """Return whether a statement is about the user's brand. Older analyses have only `mentions_brand`."""
    return statement.about_brand or statement.mentions_brand
