"""What an analysis's calls to the judgment service share: their terms, and how long an outage is waited for."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from citeproof.gateway.v1.judgment_pb2 import Judge
from citeproof.judgment.v1.judgment_pb2 import Terms
from citeproof.persistence.v1.persistence_pb2 import Record
from citeproof_common.errors import CiteproofError
from citeproof_common.runtime.outages import RetryWindow, retry
from citeproof_gateway.peers import Peers

ResultT = TypeVar("ResultT")
# How long to wait for the judgment service. This covers a restart; after that the answers are worth more.
_WAIT_SECONDS = 5
# No caller waits for a monitor's analysis.
_MONITOR_WAIT_SECONDS = 600


def terms_of(record: Record, judge: Judge.ValueType) -> Terms:
    """Return the terms of a call for an analysis. Each time it is scored again, the LLM is asked under a new id."""
    analysis = record.analysis
    call_id = analysis.id
    if analysis.HasField("rescored_at"):
        call_id += f"-{analysis.rescored_at.ToMicroseconds()}"
    return Terms(judge=judge, workspace=record.key.workspace, call_id=call_id)


async def through_outage(call: Callable[[], Awaitable[ResultT]], record: Record, peers: Peers) -> ResultT:
    """Make a call that needs the judgment service, and repeat it for a while if a service is down."""
    wait_seconds = _MONITOR_WAIT_SECONDS if record.analysis.run_id else _WAIT_SECONDS
    is_within_window = RetryWindow(wait_seconds)

    def should_retry(error: CiteproofError) -> bool:
        # An outage that other calls have waited out already is not waited for again.
        return is_within_window(error) and peers.judgment.away_seconds() < wait_seconds

    return await retry(call, should_retry)
