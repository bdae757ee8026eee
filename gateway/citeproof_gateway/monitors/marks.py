"""Marking a wrong fact. Marks are kept in the monitor's record, so two that are made at once are both stored."""

from citeproof.citation.v1.citation_pb2 import WrongFactMark
from citeproof.gateway.v1 import wrong_fact_pb2 as pb
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.monitor_service_pb2 import MarkWrongFactRequest
from citeproof.gateway.v1.report_pb2 import Figure
from citeproof.persistence.v1.persistence_pb2 import MonitorState
from citeproof_common.errors import NotFound, invalid, quoted
from citeproof_common.messages import msg
from citeproof_gateway.monitors.reports.builder import ReportBuilder
from citeproof_gateway.monitors.store import MonitorStore

_SETTABLE = (pb.WRONG_FACT_STATUS_OPEN, pb.WRONG_FACT_STATUS_FIXED, pb.WRONG_FACT_STATUS_FALSE_ALARM)


def check_request(request: MarkWrongFactRequest) -> None:
    if request.status not in _SETTABLE:
        raise invalid("status", msg("Mark a wrong fact as fixed, as a false alarm or as open."))


async def new_mark(
    request: MarkWrongFactRequest, monitor: Monitor, store: MonitorStore, reports: ReportBuilder
) -> tuple[WrongFactMark, pb.WrongFact]:
    """Return the mark that a request asks for, and its wrong fact as it is with that mark."""
    found = await reports.look_up(store, monitor, Figure(wrong_fact=request.id))
    if not found.HasField("wrong_fact"):
        raise NotFound(msg("The monitor's report has no wrong fact with the id {id}.", id=quoted(request.id)))
    mark = WrongFactMark(id=request.id, status=request.status, wordings=found.wordings)
    mark.marked_at.GetCurrentTime()
    wrong_fact = found.wrong_fact
    wrong_fact.status = mark.status
    wrong_fact.ClearField("marked_at")
    if mark.status != pb.WRONG_FACT_STATUS_OPEN:
        wrong_fact.marked_at.CopyFrom(mark.marked_at)
    return mark, wrong_fact


def put(mark: WrongFactMark, state: MonitorState) -> None:
    """Add a mark in place of any with its id. OPEN is stored too, since it overrules a mark under an earlier id."""
    for stored in state.marks:
        if stored.id == mark.id:
            stored.CopyFrom(mark)
            return
    state.marks.append(mark)
