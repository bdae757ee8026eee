"""Storing and finding work other than analyses. Each function is one transaction's work."""

from typing import Any

import sqlalchemy as sa

from citeproof.gateway.v1.job_pb2 import JOB_STATUS_CANCELLED
from citeproof.gateway.v1.monitor_pb2 import RUN_STATUS_CANCELLED
from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof_common.errors import NotFound, NotOwner, quoted
from citeproof_common.messages import msg, set_message
from citeproof_persistence import documents, job_parts, rows, verdicts
from citeproof_persistence.tables import analyses, counters, insert_new, job_documents, jobs


def create(request: pb.CreateJobRequest, connection: sa.Connection) -> pb.CreateJobResponse:
    """Store a new job, unless its id or request id is taken."""
    job = request.job
    session = job.record.research.session_id or job.record.run.monitor_id
    row = {
        "id": job.key.id,
        "workspace": job.key.workspace,
        "kind": job.key.kind,
        "created_at": _content(job.record).created_at.ToMicroseconds(),
        "request_id": rows.digest(job.request_id) if job.request_id else None,
        "fingerprint": job.fingerprint,
        "revision": job.revision,
        "session": rows.digest(session) if session else None,
        **_updated_columns(job),
    }
    created = connection.execute(insert_new(jobs, connection.dialect.name), row).rowcount == 1
    if created:
        _link_documents(job, connection)
        job_parts.save(job.key.workspace, job.parts, connection)
    return pb.CreateJobResponse(created=created)


def update(request: pb.UpdateJobRequest, connection: sa.Connection) -> pb.UpdateJobResponse:
    """Replace a job's record, if its revision is still the stored one."""
    job = request.job
    change = jobs.update().where(_has_key(job.key), jobs.c.revision == job.revision)
    if not connection.execute(change.values(revision=job.revision + 1, **_updated_columns(job))).rowcount:
        raise NotOwner(msg("The job {id} was changed or deleted meanwhile.", id=job.key.id))
    _link_documents(job, connection)
    if job.record.HasField("monitor"):
        _release_documents(job.key, {document.library_id for document in job.record.monitor.facts}, connection)
    elif job.record.run.HasField("ended_at"):
        _release_documents(job.key, set(), connection)
    return pb.UpdateJobResponse(revision=job.revision + 1)


def get(request: pb.GetJobRequest, connection: sa.Connection) -> pb.GetJobResponse:
    """Return a job. Its record is left out if the caller already has this revision."""
    key = request.key
    is_wanted = rows.is_request(jobs, key.workspace, request.request_id) if request.request_id else _has_key(key)
    record = sa.case((jobs.c.revision != request.known_revision, jobs.c.record)).label("record")
    columns = (jobs.c.id, jobs.c.kind, jobs.c.fingerprint, jobs.c.owner, jobs.c.revision, record)
    row = connection.execute(sa.select(*columns).where(is_wanted)).first()
    if row is None:
        raise _not_found(key)
    job = pb.Job(
        key=pb.Key(workspace=key.workspace, id=row.id, kind=row.kind),
        fingerprint=row.fingerprint,
        owner=row.owner,
        revision=row.revision,
        record=None if row.record is None else pb.JobRecord.FromString(row.record),
    )
    return pb.GetJobResponse(job=job)


def list_page(request: pb.ListJobsRequest, connection: sa.Connection) -> pb.ListJobsResponse:
    in_session = jobs.c.session == rows.digest(request.session_id) if request.session_id else sa.true()
    listings, token = rows.page_of(jobs, request, connection, jobs.c.kind == request.kind, in_session)
    return pb.ListJobsResponse(records=map(pb.JobRecord.FromString, listings), next_page_token=token)


def delete(request: pb.DeleteJobRequest, connection: sa.Connection) -> pb.DeleteJobResponse:
    """Delete a job. A monitor takes its runs with it."""
    if not delete_where(_has_key(request.key), connection):
        raise _not_found(request.key)
    if request.key.kind == pb.KIND_MONITOR:
        is_its_run = (jobs.c.kind == pb.KIND_RUN) & (jobs.c.session == rows.digest(request.key.id))
        delete_where(is_its_run & (jobs.c.workspace == request.key.workspace), connection)
    return pb.DeleteJobResponse()


def next_number(request: pb.NextNumberRequest, connection: sa.Connection) -> pb.NextNumberResponse:
    """Advance a named counter, and return its new value."""
    row = {"workspace": request.workspace, "name": rows.digest(request.name)}
    connection.execute(insert_new(counters, connection.dialect.name), {**row, "last": 0})
    counting = counters.update().filter_by(**row).values(last=counters.c.last + 1)
    return pb.NextNumberResponse(number=connection.scalar(counting.returning(counters.c.last)))


def delete_where(condition: sa.ColumnElement[bool], connection: sa.Connection) -> int:
    """Delete jobs with their cached verdicts, and the documents that only they needed. Return how many."""
    named = list(connection.scalars(sa.select(job_documents.c.document_id).join(jobs).where(condition)))
    job_ids = sa.select(jobs.c.id).where(condition)
    verdicts.drop_made_for(job_ids, connection)
    verdicts.drop_made_for(sa.select(analyses.c.id).where(analyses.c.run_id.in_(job_ids)), connection)
    deleted = connection.execute(jobs.delete().where(condition)).rowcount
    documents.drop_unneeded(named, connection)
    return deleted


def _link_documents(job: pb.Job, connection: sa.Connection) -> None:
    """Record which documents a job uses, so that they are kept."""
    if named := set(job.document_ids):
        if documents.lock_existing(job.key.workspace, named, connection) != named:
            raise documents.just_deleted()
        links = [
            {"job_id": job.key.id, "document_id": document_id, "workspace": job.key.workspace} for document_id in named
        ]
        connection.execute(insert_new(job_documents, connection.dialect.name), links)


def _release_documents(key: pb.Key, kept: set[str], connection: sa.Connection) -> None:
    """Unlink a job's documents other than `kept`, and delete those that nothing else needs."""
    is_released = (job_documents.c.job_id == key.id) & job_documents.c.document_id.not_in(kept)
    if released := list(connection.scalars(sa.select(job_documents.c.document_id).where(is_released))):
        connection.execute(job_documents.delete().where(is_released))
        documents.drop_unneeded(released, connection)


def highest_revision(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(jobs.c.revision))) or 0


def stop_all(connection: sa.Connection, now: float, revision: int) -> None:
    """Cancel the running jobs of a restored backup, which may have been finished, cancelled or deleted since.

    They get a `revision` that no gateway holds, so that one which is still working on them can't overwrite them.
    """
    for row in connection.execute(sa.select(jobs).where(jobs.c.owner.is_not(None))).all():
        job = pb.Job(record=pb.JobRecord.FromString(row.record))
        if row.kind == pb.KIND_MONITOR:
            rescoring = job.record.monitor.rescoring
            rescoring.ended_at.FromMicroseconds(round(now * 1e6))
            set_message(rescoring, "problem", msg("A backup was restored. Rescore the monitor again to go on."))
        elif row.kind != pb.KIND_RUN:
            _content(job.record).status = JOB_STATUS_CANCELLED
        elif not job.record.run.HasField("ended_at"):  # it keeps an owner, for the next gateway to sum it up
            job.owner = row.owner
            job.record.run.status = RUN_STATUS_CANCELLED
            job.record.run_state.halted_as = RUN_STATUS_CANCELLED
            job.record.run_state.generation = round(now * 1e6)
        connection.execute(jobs.update().where(jobs.c.id == row.id).values(revision=revision, **_updated_columns(job)))


def _content(record: pb.JobRecord) -> Any:
    """Return the chart, research, monitor or run that a record holds."""
    return getattr(record, record.WhichOneof("record") or "")


def _updated_columns(job: pb.Job) -> dict[str, bytes | str | int | None]:
    monitor = job.record.monitor
    schedule = pb.Schedule(monitor=job.key, cron=monitor.cron, time_zone=monitor.time_zone)
    return {
        "schedule": schedule.SerializeToString() if monitor.cron else None,
        "changed_at": _content(job.record).updated_at.ToMicroseconds(),
        "owner": job.owner or None,
        "listing": _listing(job.record),
        "record": job.record.SerializeToString(),
    }


def _listing(record: pb.JobRecord) -> bytes:
    """Return a record as lists show it, without its bulky fields."""
    listing = pb.JobRecord()
    listing.CopyFrom(record)
    if listing.HasField("chart"):
        for name in ("judgments", "cells", "coverage", "reviews"):
            listing.chart.ClearField(name)
        for claim in listing.chart.claims:
            claim.ClearField("text")
            claim.ClearField("features")
    elif listing.HasField("monitor"):
        listing.monitor.ClearField("queries")
        listing.ClearField("monitor_state")
    elif listing.HasField("run"):
        listing.ClearField("run_state")
    else:
        listing.ClearField("research_state")
        for part in ("sources", "answers", "files", "bibtex"):
            listing.research.ClearField(part)
    return listing.SerializeToString()


def _has_key(key: pb.Key) -> sa.ColumnElement[bool]:
    return rows.is_key(jobs, key.workspace, key.id) & (jobs.c.kind == key.kind)


def _not_found(key: pb.Key) -> NotFound:
    job_id = quoted(key.id)
    problems = {
        pb.KIND_CHART: msg("No chart has the id {id}.", id=job_id),
        pb.KIND_RESEARCH: msg("No research has the id {id}.", id=job_id),
        pb.KIND_MONITOR: msg("No monitor has the id {id}.", id=job_id),
        pb.KIND_RUN: msg("No run has the id {id}.", id=job_id),
    }
    return NotFound(problems[key.kind])
