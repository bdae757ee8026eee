"""Taking a monitor's rescoring to its end, one run at a time and the newest first."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from citeproof.gateway.v1.gateway_pb2 import FINDING_STATE_OK
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM
from citeproof.gateway.v1.monitor_pb2 import Monitor, Rescoring, Run
from citeproof.gateway.v1.monitor_service_pb2 import GetReportRequest
from citeproof.judgment.v1.judgment_pb2 import DiagnoseRequest
from citeproof.persistence.v1.persistence_pb2 import GetAccessRequest, Job, Record
from citeproof_common.errors import CiteproofError, FailedPrecondition, NotFound, NotOwner, Unavailable, message_of
from citeproof_common.messages import UserMessage, join_messages, msg, set_message
from citeproof_common.runtime.outages import retry
from citeproof_gateway.analyze.progress import targets_of
from citeproof_gateway.monitors import findings
from citeproof_gateway.monitors.reports.builder import ReportBuilder
from citeproof_gateway.monitors.rescoring.analyses import Failure, rescore_analysis
from citeproof_gateway.monitors.rescoring.starting import runs_to_rescore
from citeproof_gateway.monitors.store import MonitorStore
from citeproof_gateway.work import jobs
from citeproof_gateway.work.ownership import Ownership

# As many as a run finishes at once, so that other work still gets its turns at the judge.
_ANALYSES_AT_ONCE = 4
_HEALTH_SECONDS = 10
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
        # The analyses that failed, by their run's id. Such a run is tried again if the monitor asks for other things.
        self._skipped: dict[str, list[Failure]] = {}
        self._skipped_under = findings.wanted_by(self._monitor)

    @property
    def _monitor(self) -> Monitor:
        """The monitor as it was last read, with any edit that was made since the rescoring began."""
        return self._job.record.monitor

    async def complete(self) -> None:
        while not self._job.has_ended:
            problem = await self._rescore_until_problem()
            with suppress(CiteproofError):  # so that the next report is ready at once
                await self._reports.build(self._store, self._monitor, GetReportRequest())
            await self._save(partial(_end, problem))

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
        return _skipped_problem([failure for failures in self._skipped.values() for failure in failures])

    async def _rescore_runs(self) -> None:
        while True:
            await self._job.refresh()
            wanted = findings.wanted_by(self._monitor)
            if wanted != self._skipped_under:
                self._skipped, self._skipped_under = {}, wanted
            runs = await runs_to_rescore(self._monitor, self._store)
            await self._save(partial(_set_runs_left, len(runs)))
            untried = [run for run in runs if run.id not in self._skipped]
            if not untried:
                return
            if await self._rescore_run(untried[0], wanted):
                await self._save(_count_run)

    async def _rescore_run(self, run: Run, wanted: findings.Findings) -> bool:
        """Rescore a run. Return False if an analysis was skipped, `wanted` is out of date, or the run is gone."""
        if wanted.facts_digest and run.facts_digest not in ("", wanted.facts_digest):
            # Its answers are about to differ in their facts.
            await self._note_on_run(run, partial(findings.note_lacking, fact_checks=True))
        failures: list[Failure] = []
        try:
            async for records in self._store.analyses_in_batches(run):
                for first in range(0, len(records), _ANALYSES_AT_ONCE):
                    await self._job.refresh()
                    if findings.wanted_by(self._monitor) != wanted:
                        await self._note_on_run(run, findings.note_partly_rescored)
                        return False
                    failures += await self._rescore_analyses(records[first : first + _ANALYSES_AT_ONCE])
        except CiteproofError:
            await self._note_on_run(run, findings.note_partly_rescored)
            raise
        if failures:
            await self._note_on_run(run, findings.note_partly_rescored)
            self._skipped[run.id] = failures
            return False
        rescored = await self._note_on_run(run, partial(findings.note_rescored, found=wanted))
        if rescored:
            await self._reports.sums.get(self._store, targets_of(self._monitor), [[rescored]])
        return rescored is not None

    async def _rescore_analyses(self, records: Sequence[Record]) -> list[Failure]:
        """Rescore some analyses, store what was found, and return the failures that the work can go on after."""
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
            await self._save(partial(_add_cost, cost_usd))
        failures = [result.failure for result in results if result.failure]
        for failure in failures:
            if await self._would_others_fail_too(failure):
                stopped = msg("Rescoring stopped at analysis {id}.", id=failure.analysis_id)
                raise FailedPrecondition(join_messages([stopped, *failure.causes]))
        return failures

    async def _would_others_fail_too(self, failure: Failure) -> bool:
        """Return whether a service that the judge needs is down, or the judge lacks its models."""
        peers = self._store.peers
        try:
            await peers.citation.check_serving(_HEALTH_SECONDS)
            diagnosis = await peers.judgment.call(peers.judgment.rpc.Diagnose, DiagnoseRequest())
        except Unavailable:  # the call that failed has waited for the service already
            return True
        if failure.is_in_fact_check:
            return any(finding.state != FINDING_STATE_OK for finding in diagnosis.findings)
        return not diagnosis.can_find_brands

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
        await self._job.amend(
            lambda record: change(record.monitor.rescoring),
            has_ended=lambda record: record.monitor.rescoring.HasField("ended_at"),
        )


def _skipped_problem(failures: Sequence[Failure]) -> UserMessage | None:
    if not failures:
        return None
    skipped = msg(
        "Rescoring skipped the analyses that could not be read ({count} in all). The first is {id}.",
        count=f"{len(failures):,}",
        id=failures[0].analysis_id,
    )
    return join_messages([skipped, *failures[0].causes])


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
