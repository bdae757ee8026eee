"""Everything that callers can do with monitors: edit them, run them, and read their reports."""

import asyncio
import contextvars
import copy
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from functools import partial

from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_READ_ONLY, ERROR_REASON_STILL_PROCESSING
from citeproof.gateway.v1.monitor_pb2 import RUN_STATUS_CANCELLED, RUN_STATUS_RUNNING, Monitor, Run
from citeproof.gateway.v1.report_pb2 import Report
from citeproof.gateway.v1.wrong_fact_pb2 import WrongFact
from citeproof.persistence.v1.persistence_pb2 import KIND_MONITOR, KIND_RUN, Job, JobRecord, Key
from citeproof_common.errors import Aborted, CiteproofError, FailedPrecondition, NotFound
from citeproof_common.messages import msg
from citeproof_common.runtime.outages import RetryWindow, retry
from citeproof_common.runtime.settings import Storage
from citeproof_common.runtime.tasks import cancel_all
from citeproof_gateway.analyze.asking import EngineAsker
from citeproof_gateway.limits import check_request_id
from citeproof_gateway.monitors import brand_review, example, facts, intake, marks, review, schedule
from citeproof_gateway.monitors.overview import add_overviews
from citeproof_gateway.monitors.reports.answers import list_answers
from citeproof_gateway.monitors.reports.builder import ReportBuilder
from citeproof_gateway.monitors.reports.figure_answers import FigureAnswers
from citeproof_gateway.monitors.reports.latest import LatestFigures
from citeproof_gateway.monitors.rescoring import starting
from citeproof_gateway.monitors.rescoring.rescorer import Rescorer
from citeproof_gateway.monitors.runs import cancelling, ending, missed, planning, spending, webhooks
from citeproof_gateway.monitors.runs.dispatcher import RunDispatcher
from citeproof_gateway.monitors.runs.outcome import with_outcome
from citeproof_gateway.monitors.runs.supervisor import QueueSupervisor
from citeproof_gateway.monitors.runs.tasks import Handler, QueuesUnavailable
from citeproof_gateway.monitors.runs.work import TaskHandlers
from citeproof_gateway.monitors.store import MonitorStore
from citeproof_gateway.peers import Peers
from citeproof_gateway.work import jobs
from citeproof_gateway.work.ownership import Ownership

# How long a cancelled run waits for broken queues. Ending without them loses the answers that are on their way.
_QUEUES_SECONDS = 10
# Brands are often reviewed several in a row, and each review makes the sums for the one before it useless.
_REVIEW_PAUSE_SECONDS = 2
_log = logging.getLogger(__name__)


class Monitors:
    """The work behind MonitorService. `until` is the loop's time at which a caller stops waiting; None is never."""

    def __init__(self, peers: Peers, ownership: Ownership, asker: EngineAsker, storage: Storage) -> None:
        self._tasks = tasks = TaskHandlers(peers, ownership, asker)
        handlers: dict[str, Handler] = {"ask": tasks.ask, "finish": tasks.finish, "tick": self._start_scheduled_run}
        self._peers = peers
        self._ownership = ownership
        self._monitors = jobs.Jobs(KIND_MONITOR, peers, ownership, self._complete_rescoring, begins_at_rest=True)
        self._runs = jobs.Jobs(KIND_RUN, peers, ownership, self._complete_run)
        self._supervisor = QueueSupervisor(peers, ownership, storage, handlers)
        self._reports = ReportBuilder()
        self._latest = LatestFigures(self._reports)
        self._summing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Keep the queues going. On exit, store the answers in flight, and leave runs for another gateway."""
        async with self._supervisor.running():
            stopping = asyncio.create_task(self._leave_runs_when_stopping())
            try:
                yield
            finally:
                await cancel_all([stopping])
                await self._runs.close()
                await self._monitors.close()
                await cancel_all(self._summing)
                await self._latest.close()
                await self._reports.sums.close()

    async def create(self, workspace: str, request: pb.CreateMonitorRequest) -> Monitor:
        async def prepare(key: Key) -> Job:
            store = MonitorStore(self._peers, workspace)
            monitor, _ = await intake.apply_changes(Monitor(id=key.id), request.monitor, (), store)
            monitor.created_at.CopyFrom(monitor.updated_at)
            return Job(record=JobRecord(monitor=monitor), document_ids=facts.document_ids(monitor))

        check_request_id(request.request_id)
        monitor = (await self._monitors.begin(workspace, request, prepare)).record.monitor
        # A repeated request gets the secret again, unless the monitor has been edited since.
        return _for_caller(monitor, with_secret=monitor.updated_at == monitor.created_at)

    async def create_example(self, workspace: str, language: str) -> Monitor:
        return await example.create(MonitorStore(self._peers, workspace), self._reports, language)

    async def get(self, workspace: str, monitor_id: str) -> Monitor:
        return _for_caller((await self._monitors.get(workspace, monitor_id)).record.monitor)

    async def get_with_spending(self, workspace: str, monitor_id: str) -> Monitor:
        monitor = await self.get(workspace, monitor_id)
        monitor.spent_usd = await spending.total_usd(MonitorStore(self._peers, workspace), monitor.id)
        return monitor

    async def page(self, workspace: str, request: pb.ListMonitorsRequest) -> pb.ListMonitorsResponse:
        page = await self._monitors.page(workspace, request.page_size, request.page_token)
        monitors = [_for_caller(record.monitor) for record in page.records]
        listed = pb.ListMonitorsResponse(monitors=monitors, next_page_token=page.next_page_token)
        if request.with_overviews:
            await add_overviews(listed, MonitorStore(self._peers, workspace), self._latest)
        return listed

    async def update(self, workspace: str, request: pb.UpdateMonitorRequest) -> Monitor:
        """Change a monitor, and start scoring its history again so that the next report is ready sooner."""
        old_secret = ""

        async def edit(job: Job) -> jobs.Edit:
            nonlocal old_secret
            stored = job.record.monitor
            old_secret = stored.webhook_secret
            updated = await self._updated(workspace, stored, request)
            stored.CopyFrom(updated.monitor)
            job.document_ids.extend(facts.document_ids(stored))
            return jobs.keeping_work(job)

        monitor = (await self._monitors.change(workspace, request.monitor.id, edit)).record.monitor
        self._start_summing(workspace, monitor)
        return _for_caller(monitor, with_secret=monitor.webhook_secret != old_secret)

    async def review_brand(self, workspace: str, request: pb.ReviewBrandRequest, until: float | None) -> Monitor:
        async def edit(job: Job) -> jobs.Edit:
            async with _waiting_for_scoring(until):
                has_changed = await brand_review.apply_review(job.record, request, store, self._reports)
            return jobs.keeping_work(job) if has_changed else jobs.Edit.UNCHANGED

        brand_review.check_request(request)
        store = MonitorStore(self._peers, workspace)
        monitor = (await self._monitors.change(workspace, request.monitor_id, edit)).record.monitor
        self._start_summing(workspace, monitor, after_seconds=_REVIEW_PAUSE_SECONDS)
        return _for_caller(monitor)

    async def mark(self, workspace: str, request: pb.MarkWrongFactRequest, until: float | None) -> WrongFact:
        async def edit(job: Job) -> jobs.Edit:
            marks.put(mark, job.record.monitor_state)
            return jobs.keeping_work(job)

        marks.check_request(request)
        monitor = await self.get(workspace, request.monitor_id)
        store = MonitorStore(self._peers, workspace)
        async with _waiting_for_scoring(until):
            mark, wrong_fact = await marks.new_mark(request, monitor, store, self._reports)
        await self._monitors.change(workspace, monitor.id, edit)
        return wrong_fact

    async def rescore(self, workspace: str, request: pb.RescoreMonitorRequest) -> Monitor:
        async def edit(job: Job) -> jobs.Edit:
            return await starting.start(job, request, MonitorStore(self._peers, workspace), self._ownership.owner)

        starting.check_request(request)
        return _for_caller((await self._monitors.change(workspace, request.id, edit)).record.monitor)

    async def delete(self, workspace: str, monitor_id: str) -> None:
        await self.get(workspace, monitor_id)
        _check_ended(await MonitorStore(self._peers, workspace).last_run(monitor_id))
        await self._monitors.delete(workspace, monitor_id)

    async def estimate(self, workspace: str, request: pb.EstimateRunRequest) -> pb.EstimateRunResponse:
        store = MonitorStore(self._peers, workspace)
        if request.HasField("monitor"):
            unsaved = await intake.apply_changes(Monitor(), request.monitor, (), store)
        elif request.HasField("update"):
            stored = await self.get(workspace, request.update.monitor.id)
            unsaved = await self._updated(workspace, stored, request.update)
        else:
            stored = await self.get(workspace, request.id)
            return pb.EstimateRunResponse(estimate=await review.estimate_stored(stored, store))
        monitor = _for_caller(unsaved.monitor)
        monitor.ClearField("etag")  # no stored monitor has it
        return pb.EstimateRunResponse(estimate=await review.estimate_unsaved(unsaved, store), monitor=monitor)

    async def run(self, workspace: str, request: pb.RunMonitorRequest, *, is_scheduled: bool = False) -> Run:
        async def prepare(key: Key) -> Job:
            monitor = await self.get(workspace, request.id)
            _check_can_run(monitor)
            last_run = await store.last_run(monitor.id)
            _check_ended(last_run)
            job = await planning.plan_next_run(monitor, last_run, store)
            job.record.run.is_scheduled = is_scheduled
            key.id = job.record.run.id
            return job

        check_request_id(request.request_id)
        store = MonitorStore(self._peers, workspace)
        return with_outcome((await self._runs.begin(workspace, request, prepare)).record.run)

    async def get_run(self, workspace: str, run_id: str) -> Run:
        return with_outcome((await self._runs.get(workspace, run_id)).record.run)

    async def watch_run(self, workspace: str, run_id: str, until: float | None) -> AsyncIterator[Run]:
        """Yield a run after each change, until it has ended and each webhook call has been tried once."""
        async with aclosing(self._runs.follow(await self._runs.get(workspace, run_id), until)) as changes:
            async for update in changes:
                run = with_outcome(update.state.record.run)
                yield run
                if run.HasField("ended_at") and all(delivery.attempts for delivery in run.deliveries):
                    return

    async def runs(self, workspace: str, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
        monitor = await self.get(workspace, request.monitor_id)
        page = await self._runs.page(workspace, request.page_size, request.page_token, monitor.id)
        runs = [with_outcome(record.run) for record in page.records]
        return pb.ListRunsResponse(runs=runs, next_page_token=page.next_page_token)

    async def cancel_run(self, workspace: str, run_id: str) -> Run:
        async def edit(job: Job) -> jobs.Edit:
            if job.record.run.status != RUN_STATUS_RUNNING:
                return jobs.Edit.UNCHANGED
            job.record.run.status = job.record.run_state.halted_as = RUN_STATUS_CANCELLED
            return jobs.Edit.SAVE_FOR_OWNER

        return with_outcome((await self._runs.change(workspace, run_id, edit)).record.run)

    async def report(self, workspace: str, request: pb.GetReportRequest, until: float | None) -> tuple[Monitor, Report]:
        monitor = await self.get(workspace, request.monitor_id)
        async with _waiting_for_scoring(until):
            return monitor, await self._reports.build(MonitorStore(self._peers, workspace), monitor, request)

    async def answers(
        self, workspace: str, request: pb.ListAnswersRequest, until: float | None
    ) -> pb.ListAnswersResponse:
        monitor = await self.get(workspace, request.monitor_id)
        store = MonitorStore(self._peers, workspace)
        if not request.HasField("figure"):
            return await list_answers(store, monitor, request)
        async with _waiting_for_scoring(until):
            return await FigureAnswers(store, self._reports, monitor, request).page()

    async def _updated(
        self, workspace: str, stored: Monitor, request: pb.UpdateMonitorRequest
    ) -> intake.CheckedMonitor:
        """Return a monitor as an update would leave it, or refuse the update."""
        if request.etag and request.etag != _etag(stored):
            raise Aborted(msg("Someone else has edited the monitor since you read it. Read it again."), field="etag")
        store = MonitorStore(self._peers, workspace)
        updated = await intake.apply_changes(stored, request.monitor, request.update_mask.paths, store)
        if updated.monitor.cron:
            _check_can_run(updated.monitor)
        return updated

    async def _complete_run(self, job: jobs.RunningJob) -> None:
        """Take a run to its end from wherever it stands, whether it is new or taken over."""
        store = MonitorStore(self._peers, job.key.workspace)
        if not job.record.run.HasField("ended_at"):
            await retry(lambda: self._dispatch(job, store))
            await retry(lambda: ending.end_run(job, store, self._reports))
        job.release_slot()  # a webhook can be retried for hours
        await retry(lambda: webhooks.deliver(job, store))

    async def _complete_rescoring(self, job: jobs.RunningJob) -> None:
        store = MonitorStore(self._peers, job.key.workspace)
        await Rescorer(job, self._runs, store, self._reports, self._ownership).complete()

    async def _dispatch(self, job: jobs.RunningJob, store: MonitorStore) -> None:
        try:
            await retry(lambda: RunDispatcher(job, store, self._supervisor).dispatch(), RetryWindow(_QUEUES_SECONDS))
        except QueuesUnavailable:
            await job.refresh()
            if job.record.run.status != RUN_STATUS_CANCELLED:
                raise
            await cancelling.close_without_queues(job, self._tasks)

    async def _leave_runs_when_stopping(self) -> None:
        await self._ownership.stopping.wait()
        await self._runs.close()
        await self._monitors.close()
        self._supervisor.begin_stopping()

    async def _start_scheduled_run(self, workspace: str, monitor_id: str, due: int) -> None:
        """Start the run that is due. Its request id holds the time, so a tick that is repeated starts only one."""

        async def start() -> None:
            monitor = await self.get(workspace, monitor_id)
            if monitor.cron and not schedule.is_repeat(monitor.cron, monitor.time_zone, due):
                request = pb.RunMonitorRequest(id=monitor_id, request_id=f"schedule {monitor_id} {due}")
                await self.run(workspace, request, is_scheduled=True)

        try:
            with suppress(NotFound):
                await retry(start)
        except CiteproofError as error:
            _log.warning("Monitor %s was due, and did not run: %s", monitor_id, error)
            if error.reason != ERROR_REASON_STILL_PROCESSING:  # waiting for the last run to end is no failure
                store = MonitorStore(self._peers, workspace)
                await retry(partial(missed.record, store, monitor_id, due, error.message))

    def _start_summing(self, workspace: str, monitor: Monitor, after_seconds: float = 0) -> None:
        """Start making the sums that an edit has made stale, unless another edit comes first."""

        async def build_report() -> None:
            await asyncio.sleep(after_seconds)
            with suppress(CiteproofError):  # the next report does it then
                if (await self.get(workspace, monitor.id)).etag == _etag(monitor):
                    await self._reports.build(MonitorStore(self._peers, workspace), monitor, pb.GetReportRequest())

        task = asyncio.create_task(build_report(), context=contextvars.Context())
        self._summing.add(task)
        task.add_done_callback(self._summing.discard)


def _for_caller(stored: Monitor, *, with_secret: bool = False) -> Monitor:
    """Return a monitor as callers see it: with its etag and next run, and usually without its secret."""
    monitor = copy.deepcopy(stored)
    monitor.etag = _etag(stored)
    if not with_secret:
        monitor.webhook_secret = ""
    if monitor.cron:
        monitor.next_run_at.FromDatetime(schedule.next_time(monitor.cron, monitor.time_zone))
    return monitor


def _etag(monitor: Monitor) -> str:
    return f"{monitor.updated_at.ToMicroseconds():x}"


@asynccontextmanager
async def _waiting_for_scoring(until: float | None) -> AsyncIterator[None]:
    """Stop waiting for a history to be scored again when the caller's deadline is near. The scoring goes on."""
    try:
        async with asyncio.timeout_at(until):
            yield
    except TimeoutError:
        message = msg("The monitor's history is still being scored again. Ask again in a while.")
        raise FailedPrecondition(message, reason=ERROR_REASON_STILL_PROCESSING) from None


def _check_can_run(monitor: Monitor) -> None:
    if monitor.is_example:
        message = msg("This monitor is a made-up example, so it can't be run.")
        raise FailedPrecondition(message, reason=ERROR_REASON_READ_ONLY)


def _check_ended(run: Run | None) -> None:
    if run and not run.HasField("ended_at"):
        message = msg("Run {id} has not ended. Wait for it, or cancel it.", id=run.id)
        raise FailedPrecondition(message, reason=ERROR_REASON_STILL_PROCESSING)
