"""The large parts of jobs, which are read and written apart from their records."""

from collections.abc import Sequence

import sqlalchemy as sa

from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof_persistence.tables import insert_new, job_parts, jobs

_KEY = sa.tuple_(job_parts.c.job_id, job_parts.c.name)


def save(workspace: str, parts: Sequence[pb.JobPart], connection: sa.Connection) -> pb.SaveJobPartsResponse:
    named = (jobs.c.workspace == workspace) & jobs.c.id.in_({each.job_id for each in parts})
    there = set(connection.scalars(sa.select(jobs.c.id).where(named).with_for_update(read=True, key_share=True)))
    for each in (part for part in parts if part.job_id in there):
        key, values = {"job_id": each.job_id, "name": each.name}, {"version": each.version, "content": each.content}
        if not connection.execute(job_parts.update().filter_by(**key).values(values)).rowcount:
            connection.execute(
                insert_new(job_parts, connection.dialect.name), {"workspace": workspace, **key, **values}
            )
    return pb.SaveJobPartsResponse()


def get(request: pb.GetJobPartsRequest, connection: sa.Connection) -> pb.GetJobPartsResponse:
    keys = {(each.job_id, each.name) for each in request.wanted}
    # SQLite uses no index for the pairs alone.
    is_wanted = job_parts.c.job_id.in_({job_id for job_id, _ in keys}) & _KEY.in_(keys)
    rows = connection.execute(sa.select(job_parts).where(job_parts.c.workspace == request.workspace, is_wanted))
    found = {(row.job_id, row.name, row.version): row.content for row in rows}
    return pb.GetJobPartsResponse(
        contents=[found.get((each.job_id, each.name, each.version), b"") for each in request.wanted]
    )
