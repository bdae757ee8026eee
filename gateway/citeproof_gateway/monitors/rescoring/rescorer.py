"""Taking a monitor's rescoring to its end, one run at a time and the newest first."""

import asyncio
import copy
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM
from citeproof.gateway.v1.monitor_pb2 import Monitor, Rescoring, Run
from citeproof.gateway.v1.monitor_service_pb2 import GetReportRequest
from citeproof.persistence.v1.persistence_pb2 import GetAccessRequest, Job, Record
from citeproof_common.errors import CiteproofError, FailedPrecondition, NotFound, NotOwner, message_of
from citeproof_common.messages import UserMessage, msg, set_message
from citeproof_common.runtime.outages import retry
from citeproof_gateway.analyze.progress import targets_of
from citeproof_gateway.monitors import findings
from citeproof_gateway.monitors.findings import Findings
from citeproof_gateway.monitors.reports.builder import ReportBuilder
from citeproof_gateway.monitors.rescoring.analyses import rescore_analysis
from citeproof_gateway.monitors.rescoring.starting import runs_to_rescore
from citeproof_gateway.monitors.store import MonitorStore
from citeproof_gateway.work import jobs
from citeproof_gateway.work.ownership import Ownership

# As many as a run finishes at once, so that other work still gets its turns at the judge.
_ANALYSES_AT_ONCE = 4
_log = logging.getLogger(__name__)


class Rescorer:
    """Each step does only what is not stored yet, so a new owner starts from the top."""

    def __init__(
        self, job: jobs.RunningJob, runs: jobs.Jobs, store: MonitorStore, reports: ReportBuilder, ownership: Ownership
    ) -> None:
        self._job = job
        self._runs = runs
        self._store = store
        self._reports = reports
        self._ownership = ownership

    @property
    def _monitor(self) -> Monitor:
        """The monitor as it was last read, with any edit that was made since the rescoring began."""
        return self._job.record.monitor

    async def complete(self) -> None:
        while not self._job.has_ended:
            problem = await self._rescore_until_problem()
            with suppress(CiteproofError):  # so that the next report is ready at once
                await self._reports.build(self._store, self._monitor, GetReportRequest())
            await retry(partial(self._save, partial(_end, problem)))

    async def _rescore_until_problem(self) -> UserMessage | None:
        try:
            await retry(self._rescore_runs)
        except (NotOwner, NotFound):
            raise
        except CiteproofError as error:
            return error.message
        except Exception as error:  # left unfinished, the work would be resumed, and fail again, for ever
            _log.exception("Rescoring monitor %s failed", self._job.key.id)
            return message_of(error)
        return None

    async def _rescore_runs(self) -> None:
        while True:
            await self._job.refresh()
            runs = await runs_to_rescore(self._monitor, self._store)
            await self._save(partial(_set_runs_left, len(runs)))
            if not runs:
                return
            if await self._rescore_run(runs[0]):
                await self._save(_count_run)

    async def _rescore_run(self, run: Run) -> bool:
        """Rescore a run. Return False if the monitor has come to ask for something else, or the run was deleted."""
        wanted = findings.wanted_by(self._monitor)
        if wanted.facts_digest and run.facts_digest not in ("", wanted.facts_digest):
            await self._note_on_run(run, _forget_facts)  # its answers are about to differ in their facts
        try:
            async for records in self._store.analyses_in_batches(run):
                for first in range(0, len(records), _ANALYSES_AT_ONCE):
                    await self._job.refresh()
                    if findings.wanted_by(self._monitor) != wanted:
                        await self._note_on_run(run, _note_change)
                        return False
                    await self._rescore_analyses(records[first : first + _ANALYSES_AT_ONCE])
        except CiteproofError:
            await self._note_on_run(run, _note_change)
            raise
        rescored = await self._note_on_run(run, partial(_note_findings, wanted))
        if rescored:
            await self._reports.sums.get(self._store, targets_of(self._monitor), [[rescored]])
        return rescored is not None

    async def _rescore_analyses(self, records: Sequence[Record]) -> None:
        """Rescore some analyses and store what was found. Then raise FailedPrecondition if anything was not."""
        monitor = self._monitor
        peers = self._store.peers
        if monitor.rescoring.judge == JUDGE_LLM:
            await self._ownership.confirm()
            await self._check_daily_limit()
        results = await asyncio.gather(*(rescore_analysis(record, monitor, peers) for record in records))
        if changed := [result.record for result in results if result.record]:
            await retry(self._job.refresh)  # a gateway that has lost the work must not overwrite its successor's
            await peers.pending_writes.store(partial(self._store.replace_plans, changed))
        if cost_usd := sum(result.cost_usd for result in results):
            await retry(lambda: self._save(partial(_add_cost, cost_usd)))
        if problem := next((result.problem for result in results if result.problem), None):
            raise FailedPrecondition(problem)

    async def _check_daily_limit(self) -> None:
        """Stop at the limit. Each call is reserved as well, but a refused one would only fall to the local judge."""
        peers = self._store.peers
        if self._store.workspace not in (await peers.access.recent()).daily_limits:
            return
        access = await peers.store.call(peers.store.rpc.GetAccess, GetAccessRequest(with_spending=True))
        for workspace in access.workspaces:
            is_limited = workspace.name == self._store.workspace and workspace.HasField("daily_usd")
            if is_limited and workspace.spent_today_usd >= workspace.daily_usd:
                problem = msg(
                    "The workspace has reached its daily limit. Rescore again tomorrow, or with the local judge."
                )
                raise FailedPrecondition(problem)

    async def _note_on_run(self, run: Run, change: Callable[[Run], None]) -> Run | None:
        """Change a run's record, and return the run. Return None if retention has deleted it."""

        async def edit(job: Job) -> jobs.Edit:
            change(job.record.run)
            return jobs.keeping_work(job)  # it may still be delivering its webhook calls

        try:
            return (await self._runs.change(self._store.workspace, run.id, edit)).record.run
        except NotFound:
            return None

    async def _save(self, change: Callable[[Rescoring], None]) -> None:
        """Store a change of the progress, on top of any edit of the monitor that was made meanwhile."""
        while True:
            await self._job.refresh()
            record = copy.deepcopy(self._job.record)
            change(record.monitor.rescoring)
            with suppress(NotOwner):  # if it was more than an edit, the refresh raises this again
                if record != self._job.record:
                    await self._job.save(record, has_ended=record.monitor.rescoring.HasField("ended_at"))
                return


def _set_runs_left(count: int, rescoring: Rescoring) -> None:
    rescoring.total_runs = rescoring.done_runs + count


def _count_run(rescoring: Rescoring) -> None:
    rescoring.done_runs += 1
    rescoring.total_runs = max(rescoring.total_runs, rescoring.done_runs)


def _add_cost(cost_usd: float, rescoring: Rescoring) -> None:
    rescoring.cost_usd = round(rescoring.cost_usd + cost_usd, 8)


def _end(problem: UserMessage | None, rescoring: Rescoring) -> None:
    """End the rescoring, unless another RescoreMonitor has just given it more runs."""
    if problem or rescoring.done_runs == rescoring.total_runs:
        set_message(rescoring, "problem", problem)
        rescoring.ended_at.GetCurrentTime()


def _forget_facts(run: Run) -> None:
    run.facts_digest = ""


def _note_change(run: Run) -> None:
    """Note that a run's answers may have changed, which makes its stored sums stale."""
    run.rescored_at.GetCurrentTime()


def _note_findings(found: Findings, run: Run) -> None:
    _note_change(run)
    run.has_brands = run.has_brands or found.has_brands
    run.facts_digest = found.facts_digest or run.facts_digest
