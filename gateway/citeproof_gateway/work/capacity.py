"""How much a gateway takes on. Each kind of work has a lane, so that none crowds another out."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from google.protobuf.message import Message

from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1.chart_service_pb2 import CreateChartRequest, ReadClaimsRequest, RejudgeChartRequest
from citeproof.gateway.v1.judge_score_pb2 import EstimateJudgeScoreRequest, ScoreJudgeRequest
from citeproof.gateway.v1.library_pb2 import AddDocumentRequest, ReadDocumentRequest, SearchLibraryRequest
from citeproof.gateway.v1.monitor_service_pb2 import ReadQueriesRequest, RescoreMonitorRequest, RunMonitorRequest
from citeproof.gateway.v1.research_pb2 import PlanResearchRequest, ResearchRequest
from citeproof_common.messages import msg
from citeproof_common.runtime.lanes import Lane, upload_lane
from citeproof_gateway.settings import GatewaySettings
from citeproof_gateway.verify.choice import needs_judge

_READING_OR_JUDGING = (
    pb.VerifyClaimsRequest,
    pb.VerifyTextRequest,
    EstimateJudgeScoreRequest,
    ScoreJudgeRequest,
    CreateChartRequest,
    RejudgeChartRequest,
    ReadClaimsRequest,
    ReadQueriesRequest,
    RescoreMonitorRequest,
    AddDocumentRequest,
    ReadDocumentRequest,
    SearchLibraryRequest,
    PlanResearchRequest,
    ResearchRequest,
)
_MAX_RUNS = 200
_MAX_OTHER_CALLS = 5_000
_MEBIBYTE = 2**20


class _Slot(ExitStack):
    """A call's share of the lanes. It is freed when the call, and any work that the call began, have ended."""

    holders = 1

    def release(self) -> None:
        self.holders -= 1
        if not self.holders:
            self.close()


_current_slot = ContextVar[_Slot]("slot")


class Capacity:
    def __init__(self, settings: GatewaySettings) -> None:
        self._analyses = Lane(settings.max_analyses, msg("analyses (CITEPROOF_MAX_ANALYSES)"))
        self._judging = Lane(settings.max_judging, msg("jobs that read or judge (CITEPROOF_MAX_JUDGING)"))
        self._runs = Lane(_MAX_RUNS, msg("monitor runs"))
        self._others = Lane(_MAX_OTHER_CALLS, msg("other calls"))
        self._memory = upload_lane()

    @contextmanager
    def holding(self, workspace: str, request: Message, *, is_repeat: bool, is_shared: bool) -> Iterator[None]:
        """Hold a slot for a call, or raise `ResourceExhausted`. A repeat only waits for work that has a slot.

        If the gateway `is_shared` by several workspaces, each gets only its share of the slots.
        """
        lane = self._others if is_repeat else self._lane_of(request)
        slot = _Slot()
        try:
            slot.enter_context(lane.occupy(workspace, is_shared=is_shared))
            if mebibytes := request.ByteSize() // _MEBIBYTE:
                slot.enter_context(self._memory.occupy(workspace, mebibytes, is_shared=is_shared))
            _current_slot.set(slot)
            yield
        finally:
            slot.release()

    def _lane_of(self, request: Message) -> Lane:
        if isinstance(request, pb.AnalyzeRequest | pb.ReanalyzeRequest):
            return self._judging if needs_judge(request) else self._analyses
        if isinstance(request, RunMonitorRequest):
            return self._runs
        return self._judging if isinstance(request, _READING_OR_JUDGING) else self._others


def keep_slot_for(task: asyncio.Future[Any]) -> Callable[[], None]:
    """Keep the current call's slot until a task ends, and return a function that frees it sooner.

    Work that was taken over or is on a schedule has no call, and so no slot.
    """
    holding = ExitStack()
    if slot := _current_slot.get(None):
        slot.holders += 1
        holding.callback(slot.release)
        task.add_done_callback(lambda _: holding.close())
    return holding.close
