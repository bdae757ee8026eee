"""The queues' tasks, which any gateway can take: asking one engine for an analysis, and finishing an analysis."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NotRequired, TypedDict, TypeVar

from citeproof.gateway.v1.analysis_pb2 import (
    ANALYSIS_STATUS_COMPLETED,
    ANALYSIS_STATUS_PROCESSING,
    ERROR_KIND_DAILY_LIMIT,
)
from citeproof.gateway.v1.monitor_pb2 import RUN_STATUS_RUNNING, Monitor, Run
from citeproof.persistence.v1.persistence_pb2 import KIND_RUN, Key, Record
from citeproof.provider.v1.provider_pb2 import AskRequest
from citeproof_common.errors import NotFound
from citeproof_common.runtime import telemetry
from citeproof_common.runtime.outages import retry
from citeproof_common.runtime.workspaces import WORKSPACE
from citeproof_gateway.analyze.asking import EngineAsker
from citeproof_gateway.analyze.concluding import conclude, conclude_with_error
from citeproof_gateway.analyze.intake import new_analysis
from citeproof_gateway.analyze.progress import read_progress
from citeproof_gateway.monitors import findings
from citeproof_gateway.monitors.runs.planning import request_at
from citeproof_gateway.monitors.store import MonitorStore, analysis_id
from citeproof_gateway.peers import Peers
from citeproof_gateway.work.ownership import LeftForNextGateway, Ownership

ResultT = TypeVar("ResultT")
_MAX_CACHED_MONITORS = 16
_NO_ERROR = 0
_log = logging.getLogger(__name__)


# DBOS stores these two as a task's output, so a key can only be added, as one that is not required.
class Answered(TypedDict):
    engine: str
    model: str
    error_kind: int
    cost_usd: float


class Finished(TypedDict):
    is_completed: bool
    answers: list[Answered]
    # Whether one of its answers was not read for brands, or not checked against facts, whatever the reason.
    lacks_brands: NotRequired[bool]
    lacks_fact_checks: NotRequired[bool]


class _NotWanted(Exception):
    """A run was cancelled, or gave an engine up, while a question was waiting for room in the daily limit."""


class TaskHandlers:
    """A task does only what is not stored yet, so it is safe to run twice."""

    def __init__(self, peers: Peers, ownership: Ownership, asker: EngineAsker) -> None:
        self._asker = asker
        self._peers = peers
        self._ownership = ownership
        self._monitors_by_run: dict[str, Monitor] = {}

    async def ask(self, workspace: str, run_id: str, number: int, engine: str) -> int:
        """Ask one engine for a run's analysis, and store its answer. Return the outcome's ErrorKind, or 0."""
        task = partial(self._ask, MonitorStore(self._peers, workspace), run_id, number, engine)
        return await _run_task(workspace, run_id, task, fallback=_NO_ERROR)

    async def finish(self, workspace: str, run_id: str, number: int) -> Finished:
        """Score and store a run's analysis, and return what the run counts of it."""
        task = partial(self._finish, MonitorStore(self._peers, workspace), run_id, number)
        return await _run_task(workspace, run_id, task, fallback=Finished(is_completed=False, answers=[]))

    async def _ask(self, store: MonitorStore, run_id: str, number: int, engine: str) -> int:
        await self._ownership.confirm()
        job = await store.record(KIND_RUN, run_id)
        run = job.run
        for stored in await store.analyses(run, [number]):
            for raw in stored.answers:
                if raw.engine == engine:
                    return raw.failure.kind
            if stored.analysis.status != ANALYSIS_STATUS_PROCESSING:
                return _NO_ERROR
        # A task from before a restore can name an analysis that its run does not wait for.
        if not is_wanted(run, engine) or number not in job.run_state.open:
            return _NO_ERROR

        key = Key(workspace=store.workspace, id=analysis_id(run, number))
        monitor = await self._monitor_as_planned(store, run)
        record = (await new_analysis(request_at(monitor, number), key, self._peers, is_in_run=True)).record
        record.analysis.run_id = run.id
        # The time is part of the call's id, since a restore can give the analysis's id to another run.
        call_id = f"{key.id}/{run.created_at.ToMicroseconds()}"
        request = AskRequest(engines=[engine], question=record.plan.question, call_id=call_id, is_batch=True)

        async def check_wanted() -> None:
            if not is_wanted((await store.record(KIND_RUN, run_id)).run, engine):
                raise _NotWanted

        try:
            async with await self._asker.ask(store.workspace, request, check_wanted=check_wanted) as outcomes:
                record.answers.extend([outcome.raw async for outcome in outcomes])
        except _NotWanted:
            return _NO_ERROR
        if record.answers[0].failure.kind == ERROR_KIND_DAILY_LIMIT:  # it was not asked, so it has not failed either
            return ERROR_KIND_DAILY_LIMIT
        await self._peers.pending_writes.store(
            partial(store.save_analyses, [record], job.run_state.generation, call_id)
        )
        return record.answers[0].failure.kind

    async def _finish(self, store: MonitorStore, run_id: str, number: int) -> Finished:
        job = await store.record(KIND_RUN, run_id)
        records = await store.analyses(job.run, [number], with_results=True)
        if not records:
            return Finished(is_completed=False, answers=[])
        record = records[0]
        if record.analysis.status != ANALYSIS_STATUS_PROCESSING:
            return summary_of(record)

        answered = {raw.engine for raw in record.answers}
        record.analysis.engines[:] = [engine for engine in record.analysis.engines if engine in answered]
        await self._ownership.confirm()  # the LLM judge spends money
        try:
            progress = await retry(lambda: read_progress(record, self._peers))
            result = await conclude(progress, self._peers)
        except Exception as error:  # the cost of its answers still has to count
            result = conclude_with_error(record.analysis, error, paid=record.answers)
        finished = Record(key=record.key, analysis=result, plan=record.plan)
        await self._peers.pending_writes.store(partial(store.save_analyses, [finished], job.run_state.generation))
        return summary_of(finished)

    async def _monitor_as_planned(self, store: MonitorStore, run: Run) -> Monitor:
        """Return the monitor as it was when a run began."""
        cache_key = f"{run.id}/{run.created_at.ToMicroseconds()}"
        if cache_key in self._monitors_by_run:
            return self._monitors_by_run[cache_key]
        monitor = self._monitors_by_run[cache_key] = (await store.plan(run.id)).monitor
        if len(self._monitors_by_run) > _MAX_CACHED_MONITORS:
            oldest = next(iter(self._monitors_by_run))
            del self._monitors_by_run[oldest]
        return monitor


def is_wanted(run: Run, engine: str) -> bool:
    """Return whether a run still asks an engine."""
    is_stopped = any(state.engine == engine and state.stopped_for for state in run.engines)
    return run.status == RUN_STATUS_RUNNING and not is_stopped


def summary_of(record: Record) -> Finished:
    """Return what a run counts of a finished analysis."""
    analysis = record.analysis
    answers = []
    for engine, result in analysis.results.items():
        cost_usd = result.cost_usd + result.judging_cost_usd
        answers.append(Answered(engine=engine, model=result.model, error_kind=result.error_kind, cost_usd=cost_usd))
    found = [findings.found_in(record, engine) for engine, result in analysis.results.items() if result.success]
    return Finished(
        is_completed=analysis.status == ANALYSIS_STATUS_COMPLETED,
        answers=answers,
        lacks_brands=not all(of_answer.has_brands for of_answer in found),
        lacks_fact_checks=not all(of_answer.facts_digest for of_answer in found),
    )


async def _run_task(workspace: str, run_id: str, task: Callable[[], Awaitable[ResultT]], fallback: ResultT) -> ResultT:
    """Run a task, waiting through outages. Any other fault would recur and hold the run up, so it gives `fallback`."""
    WORKSPACE.set(workspace)
    with telemetry.traced(telemetry.Span(name="run task", details={"citeproof.run.id": run_id}, may_be_root=True)):
        try:
            return await retry(task)
        except LeftForNextGateway:
            raise
        except NotFound:  # its monitor was deleted
            return fallback
        except Exception:
            _log.exception("A task of run %s failed", run_id)
            return fallback
