"""The lifecycle for jobs: charts, research, monitors and their runs.

A job is stored as one record. Each step replaces the record by compare-and-set on its revision.
"""

import copy
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from enum import Enum, auto

from google.protobuf.message import Message

from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_STILL_PROCESSING
from citeproof.gateway.v1.job_pb2 import JOB_STATUS_CANCELLED
from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof.persistence.v1.persistence_pb2 import Job, JobRecord, Key
from citeproof_common.errors import FailedPrecondition, NotOwner
from citeproof_common.messages import msg
from citeproof_common.runtime.outages import retry
from citeproof_gateway.limits import check_id
from citeproof_gateway.peers import Peers
from citeproof_gateway.work.lifecycle import ActiveWork, Lifecycle, Summary
from citeproof_gateway.work.ownership import Ownership
from citeproof_gateway.work.requests import Repeatable, fingerprint, kind_name


class Edit(Enum):
    """What an edit of a job's record asks for."""

    UNCHANGED = auto()
    # Store the record with no work left, and stop any that is running.
    SAVE = auto()
    # Store the record, and have this gateway work on it.
    SAVE_AND_START = auto()
    # Store the record. Whoever is working on it goes on, and finds the change.
    SAVE_FOR_OWNER = auto()


class RunningJob:
    """What the steps of a job use to read, store and report their progress."""

    def __init__(self, job: Job, work: ActiveWork[Job], peers: Peers) -> None:
        # As last stored. It is replaced and never changed, since followers hold on to it.
        self._job = job
        self._work = work
        self._peers = peers
        self.key = job.key

    @property
    def record(self) -> JobRecord:
        """The record as it was last stored. Copy it before changing it."""
        return self._job.record

    @property
    def has_ended(self) -> bool:
        return not self._job.owner

    def report(self, activity: Message) -> None:
        """Tell the job's followers what it is doing just now."""
        self._work.publish(self._job, activity)

    def release_slot(self) -> None:
        """Stop counting the job against the gateway's capacity."""
        self._work.release_slot()

    async def save(self, record: JobRecord, *, has_ended: bool = False, document_ids: Iterable[str] = ()) -> None:
        """Store a record, through any outage. Raise `NotOwner` if the job was cancelled, deleted or taken over."""
        owner = "" if has_ended else self._job.owner
        job = Job(key=self.key, owner=owner, revision=self._job.revision, record=record, document_ids=document_ids)
        job.revision = await self._peers.pending_writes.store(lambda: _update(job, self._peers))
        self._replace(job)

    async def amend(self, change: Callable[[JobRecord], None], has_ended: Callable[[JobRecord], bool]) -> None:
        """Store a change of the record on top of any edit that was made meanwhile, through any outage.

        `has_ended` is asked about the changed record.
        """
        while True:
            await retry(self.refresh)
            record = copy.deepcopy(self.record)
            change(record)
            with suppress(NotOwner):  # if it was more than an edit, the refresh raises this again
                if record != self.record:
                    await self.save(record, has_ended=has_ended(record))
                return

    async def refresh(self) -> None:
        """Take up an edit that left the job with this gateway. Raise `NotOwner` after any other."""
        job = await _load(pb.GetJobRequest(key=self.key, known_revision=self._job.revision), self._peers)
        if job.owner != self._job.owner:
            raise NotOwner(msg("Another gateway has taken over {id}.", id=self.key.id))
        if job.HasField("record"):
            self._replace(job)

    def _replace(self, job: Job) -> None:
        job.fingerprint = self._job.fingerprint
        self._job = job
        self._work.publish(job)


class Jobs(Lifecycle[Job]):
    """The jobs of one kind. `run_steps` takes a job from its stored record to its end.

    A job that `begins_at_rest` has no work until an edit starts it.
    """

    def __init__(
        self,
        kind: pb.Kind.ValueType,
        peers: Peers,
        ownership: Ownership,
        run_steps: Callable[[RunningJob], Awaitable[None]],
        *,
        begins_at_rest: bool = False,
    ) -> None:
        super().__init__(kind, ownership)
        self._peers = peers
        self._store = peers.store
        self._run_steps = run_steps
        self._begins_at_rest = begins_at_rest

    async def get(self, workspace: str, job_id: str) -> Job:
        return await _load(pb.GetJobRequest(key=self._key(workspace, job_id)), self._peers)

    async def page(self, workspace: str, size: int, token: str, session_id: str = "") -> pb.ListJobsResponse:
        request = pb.ListJobsRequest(
            workspace=workspace, kind=self._kind, page_size=size, page_token=token, session_id=session_id
        )
        return await self._store.call(self._store.rpc.ListJobs, request)

    async def delete(self, workspace: str, job_id: str) -> None:
        await self._store.call(self._store.rpc.DeleteJob, pb.DeleteJobRequest(key=self._key(workspace, job_id)))
        self.abandon(job_id)

    async def cancel(self, workspace: str, job_id: str) -> Job:
        async def mark_cancelled(job: Job) -> Edit:
            if not job.owner:
                return Edit.UNCHANGED
            getattr(job.record, kind_name(job.key)).status = JOB_STATUS_CANCELLED
            return Edit.SAVE

        return await self.change(workspace, job_id, mark_cancelled)

    async def change(self, workspace: str, job_id: str, edit: Callable[[Job], Awaitable[Edit]]) -> Job:
        """Load a job, let `edit` change it, and store it. If someone else changed it meanwhile, start over."""
        while True:
            job = await self.get(workspace, job_id)
            action = await edit(job)
            if action is Edit.UNCHANGED:
                return job
            if action is Edit.SAVE:
                job.owner = ""
            else:
                await self._ownership.confirm()
            if action is Edit.SAVE_AND_START:
                job.owner = self._ownership.owner
            try:
                job.revision = await _update(job, self._peers)
            except NotOwner:
                continue
            if action is not Edit.SAVE_FOR_OWNER:
                self.abandon(job_id)
            if action is Edit.SAVE_AND_START:
                self._start(job.key, job)
                self._keep_callers_slot(job.key)
            return job

    def _key(self, workspace: str, job_id: str) -> Key:
        check_id(job_id)
        return Key(workspace=workspace, id=job_id, kind=self._kind)

    def _summarize(self, state: Job) -> Summary:
        return Summary(state.key, state.fingerprint, has_ended=not state.owner, revision=state.revision)

    async def _create(self, key: Key, state: Job, request: Repeatable) -> bool:
        state.key.CopyFrom(key)
        state.request_id = request.request_id
        state.fingerprint = fingerprint(request)
        state.owner = "" if self._begins_at_rest else self._ownership.owner
        state.revision = 1
        reply = await self._store.call(self._store.rpc.CreateJob, pb.CreateJobRequest(job=state))
        del state.parts[:]  # they are stored apart, and can be large
        return reply.created

    async def _load_by_request_id(self, workspace: str, request_id: str) -> Job:
        key = Key(workspace=workspace, kind=self._kind)
        return await _load(pb.GetJobRequest(key=key, request_id=request_id), self._peers)

    async def _reload(self, state: Job) -> Job | None:
        job = await _load(pb.GetJobRequest(key=state.key, known_revision=state.revision), self._peers)
        return job if job.HasField("record") else None

    async def _carry_on(self, work: ActiveWork[Job]) -> None:
        if work.latest:
            job = work.latest.state
        else:
            job = await retry(lambda: _load(pb.GetJobRequest(key=work.key), self._peers))
            work.publish(job)
        if job.owner == self._ownership.owner:
            await self._run_steps(RunningJob(job, work, self._peers))


def keeping_work(job: Job) -> Edit:
    """Return the edit that stores a job's record, and neither starts nor stops work on it."""
    return Edit.SAVE_FOR_OWNER if job.owner else Edit.SAVE


def check_at_rest(job: Job) -> None:
    """Refuse a request that needs the job to have ended."""
    if job.owner:
        problem = msg("The job {id} is still running. Wait for it, or cancel it.", id=job.key.id)
        raise FailedPrecondition(problem, reason=ERROR_REASON_STILL_PROCESSING)


async def _load(request: pb.GetJobRequest, peers: Peers) -> Job:
    reply = await peers.store.call(peers.store.rpc.GetJob, request)
    return reply.job


async def _update(job: Job, peers: Peers) -> int:
    """Store a job if its revision is still the stored one, and return the new revision."""
    reply = await peers.store.call(peers.store.rpc.UpdateJob, pb.UpdateJobRequest(job=job))
    return reply.revision
