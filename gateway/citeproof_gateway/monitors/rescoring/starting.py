"""Starting or resuming a monitor's rescoring. The monitor's own job carries it, and has an owner while it lasts."""

from citeproof.citation.v1.citation_pb2 import CheckTargetsRequest
from citeproof.gateway.v1.gateway_pb2 import ReanalyzeRequest
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LOCAL, Judge
from citeproof.gateway.v1.monitor_pb2 import Monitor, Run
from citeproof.gateway.v1.monitor_service_pb2 import RescoreMonitorRequest
from citeproof.persistence.v1.persistence_pb2 import Job
from citeproof_gateway.analyze.progress import targets_of
from citeproof_gateway.limits import check_enum, check_request_id
from citeproof_gateway.monitors import findings
from citeproof_gateway.monitors.store import MonitorStore
from citeproof_gateway.verify.choice import choose_judge
from citeproof_gateway.work import jobs
from citeproof_gateway.work.requests import fingerprint, request_id_reused


def check_request(request: RescoreMonitorRequest) -> None:
    check_request_id(request.request_id)
    check_enum(Judge, request.judge, "judge")


async def start(job: Job, request: RescoreMonitorRequest, store: MonitorStore, own_gateway: str) -> jobs.Edit:
    """Edit a monitor's job so that this gateway rescores it, going on from where any other gateway has got."""
    record = job.record
    is_repeat = bool(request.request_id) and request.request_id == record.restarted_by
    if is_repeat and fingerprint(request) != record.restart_fingerprint:
        raise request_id_reused(request.request_id, job.key)
    if is_repeat and job.owner in ("", own_gateway):
        return jobs.Edit.UNCHANGED

    monitor = record.monitor
    judge = await choose_judge(ReanalyzeRequest(judge=request.judge or JUDGE_LOCAL), store.peers)
    await _merge_repeated_rivals(monitor, store)
    record.restarted_by = request.request_id
    record.restart_fingerprint = fingerprint(request)
    if not job.owner:
        monitor.ClearField("rescoring")
        monitor.rescoring.started_at.GetCurrentTime()
    rescoring = monitor.rescoring
    rescoring.judge = judge
    runs = await runs_to_rescore(monitor, store)
    rescoring.total_runs = rescoring.done_runs + len(runs)
    if not runs:
        rescoring.ended_at.GetCurrentTime()
        return jobs.Edit.SAVE
    # A gateway that is silent is not waited for, since a command's own gateway takes nothing over by itself.
    return jobs.Edit.SAVE_FOR_OWNER if job.owner == own_gateway else jobs.Edit.SAVE_AND_START


async def runs_to_rescore(monitor: Monitor, store: MonitorStore) -> list[Run]:
    """Return the ended runs that lack something that the monitor asks for, newest first."""
    ended = [run async for run in store.runs(monitor.id) if run.HasField("ended_at")]
    return findings.runs_lacking(ended, monitor)


async def _merge_repeated_rivals(monitor: Monitor, store: MonitorStore) -> None:
    """Merge the rivals that a monitor from an earlier release lists twice."""
    citation = store.peers.citation
    checked = await citation.call(citation.rpc.CheckTargets, CheckTargetsRequest(targets=targets_of(monitor)))
    if list(checked.competitors) != list(monitor.competitors):
        del monitor.competitors[:]
        monitor.competitors.extend(checked.competitors)
        monitor.updated_at.GetCurrentTime()
