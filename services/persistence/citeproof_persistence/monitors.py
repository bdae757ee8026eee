"""What monitors need besides their jobs: their runs' analyses, and the list of schedules."""

import sqlalchemy as sa

from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_PROCESSING, Analysis
from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof_common.errors import NotFound
from citeproof_common.messages import msg
from citeproof_persistence import analyses as records
from citeproof_persistence.rows import is_key
from citeproof_persistence.tables import analyses, answers, heartbeats, jobs


def save_analyses(
    request: pb.SaveRunAnalysesRequest, connection: sa.Connection, now: float
) -> pb.SaveRunAnalysesResponse:
    """Create each analysis, or add its answers and its result to the unfinished one that is stored."""
    for record in request.records:
        key = record.key
        analysis = record.analysis
        paid = pb.Key(workspace=key.workspace, id=request.call_id or key.id)
        records.charge([pb.Outcome(key=paid, answer=raw) for raw in record.answers], connection, now)
        if _generation(key.workspace, analysis.run_id, connection) != request.generation:
            continue  # nobody would finish the analysis
        if records.create(pb.CreateAnalysisRequest(record=record), connection).created:
            continue
        has_key = is_key(analyses, key.workspace, key.id)
        listing = connection.scalar(sa.select(analyses.c.listing).where(has_key).with_for_update())
        if listing is None:
            raise NotFound(msg("No analysis has the id {id}.", id=key.id))
        stored = Analysis.FromString(listing)
        if stored.status == ANALYSIS_STATUS_PROCESSING:
            records.insert_answers(connection, [(key, raw) for raw in record.answers])
            if analysis.status != stored.status:
                connection.execute(analyses.update().where(has_key).values(records.blob_columns(analysis, record.plan)))
    return pb.SaveRunAnalysesResponse()


def _generation(workspace: str, run_id: str, connection: sa.Connection) -> int | None:
    """Return a run's generation, or None if the run was deleted. Neither can change until the transaction ends."""
    run = sa.select(jobs.c.record).where(is_key(jobs, workspace, run_id)).with_for_update(read=True)
    record = connection.scalar(run)
    return None if record is None else pb.JobRecord.FromString(record).run_state.generation


def replace_plans(request: pb.ReplaceRunPlansRequest, connection: sa.Connection) -> pb.ReplaceRunPlansResponse:
    for record in request.records:
        is_wanted = is_key(analyses, record.key.workspace, record.key.id) & analyses.c.run_id.is_not(None)
        connection.execute(analyses.update().where(is_wanted).values(plan=record.plan.SerializeToString()))
    return pb.ReplaceRunPlansResponse()


def get_analyses(request: pb.GetRunAnalysesRequest, connection: sa.Connection) -> pb.GetRunAnalysesResponse:
    shown = analyses.c.analysis if request.with_results else analyses.c.listing
    is_wanted = analyses.c.id.in_(request.ids) & (analyses.c.workspace == request.workspace)
    response = pb.GetRunAnalysesResponse()
    records_by_id = {}
    for analysis_id, analysis, plan in connection.execute(
        sa.select(analyses.c.id, shown, analyses.c.plan).where(is_wanted)
    ):
        record = records_by_id[analysis_id] = response.records.add(
            key=pb.Key(workspace=request.workspace, id=analysis_id)
        )
        record.analysis.MergeFromString(analysis)
        record.plan.MergeFromString(plan)
    for row in connection.execute(sa.select(answers).where(answers.c.analysis_id.in_(records_by_id))):
        records_by_id[row.analysis_id].answers.add().MergeFromString(row.raw)
    return response


def agenda(connection: sa.Connection) -> pb.GetAgendaResponse:
    """Return the monitors' schedules, the live gateways, and the workspace of each running run, with repeats."""
    scheduled = sa.select(jobs.c.schedule).where(jobs.c.kind == pb.KIND_MONITOR, jobs.c.schedule.is_not(None))
    # The comparison, unlike IS NOT NULL, makes SQLite use the index on `owner`.
    running = connection.scalars(sa.select(jobs.c.workspace).where(jobs.c.owner > "", jobs.c.kind == pb.KIND_RUN))
    return pb.GetAgendaResponse(
        running_workspaces=running,
        schedules=map(pb.Schedule.FromString, connection.scalars(scheduled)),
        owners=connection.scalars(sa.select(heartbeats.c.owner)),
    )
