"""Storing and finding analyses. Each function is one transaction's work."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_PROCESSING, Analysis
from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_READ_ONLY
from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof.provider.v1.provider_pb2 import RawAnswer
from citeproof_common.errors import FailedPrecondition, NotFound, NotOwner, quoted
from citeproof_common.messages import msg
from citeproof_persistence import charges, history, verdicts
from citeproof_persistence.rows import ID, digest, is_request
from citeproof_persistence.tables import analyses, answers, insert_new

_NOT_IN_LISTS = ("results", "competitor_analysis", "brands", "other_brands")

# Built once, since building a statement takes longer than running it.
_IS_KEY = (analyses.c.id == sa.bindparam("key_id")) & (analyses.c.workspace == sa.bindparam("key_workspace"))
_IS_OWNED = analyses.c.owner == sa.bindparam("key_owner")
_LOCK_OWNED = (
    sa.select(analyses.c.id).where(analyses.c.id.in_(sa.bindparam("ids")), _IS_OWNED).with_for_update(read=True)
)
_FINISH = analyses.update().where(_IS_KEY, _IS_OWNED)
_FIND = sa.select(analyses).where(_IS_KEY)
_FIND_ANSWERS = sa.select(answers.c.raw).where(answers.c.analysis_id == sa.bindparam("key_id"))


def create(request: pb.CreateAnalysisRequest, connection: sa.Connection) -> pb.CreateAnalysisResponse:
    """Store a new analysis, unless its id or request id is taken."""
    record = request.record
    row = {
        "id": record.key.id,
        "workspace": record.key.workspace,
        "created_at": record.analysis.created_at.ToMicroseconds(),
        "request_id": digest(record.request_id) if record.request_id else None,
        "fingerprint": record.fingerprint,
        "owner": request.owner or None,
        "run_id": record.analysis.run_id or None,
        **blob_columns(record.analysis, record.plan),
    }
    created = connection.execute(insert_new(analyses, connection.dialect.name), row).rowcount == 1
    if created:
        history.add_keys(record, connection)
        insert_answers(connection, [(record.key, raw) for raw in record.answers])
    return pb.CreateAnalysisResponse(created=created)


def save_answers(request: pb.SaveAnswersRequest, connection: sa.Connection, now: float) -> pb.SaveAnswersResponse:
    """Store the answers of the analyses that the caller still owns, and charge for all of them."""
    ids = {outcome.key.id for outcome in request.outcomes}
    # The lock makes a takeover wait, so that the new owner reads these answers and does not buy them again.
    owned = set(connection.scalars(_LOCK_OWNED, {"ids": list(ids), "key_owner": request.owner}))
    insert_answers(
        connection, [(outcome.key, outcome.answer) for outcome in request.outcomes if outcome.key.id in owned]
    )
    charge(request.outcomes, connection, now)
    return pb.SaveAnswersResponse()


def charge(outcomes: Iterable[pb.Outcome], connection: sa.Connection, now: float) -> None:
    """Add the answers' costs to their workspaces, even for an analysis that was deleted meanwhile."""
    spent = (
        pb.AddChargeRequest(
            workspace=outcome.key.workspace, id=f"{outcome.key.id}/{outcome.answer.engine}", usd=outcome.answer.cost_usd
        )
        for outcome in outcomes
    )
    charges.add(spent, connection, now)


def finish(request: pb.FinishAnalysisRequest, connection: sa.Connection) -> pb.FinishAnalysisResponse:
    """Store an analysis's result, if the caller still owns it."""
    values = _key_parameters(
        request.key, key_owner=request.owner, owner=None, **blob_columns(request.analysis, request.plan)
    )
    if not connection.execute(_FINISH, values).rowcount:
        raise NotOwner(msg("Analysis {id} was taken over, finished or deleted.", id=request.key.id))
    return pb.FinishAnalysisResponse()


def reopen(request: pb.ReopenAnalysisRequest, connection: sa.Connection) -> pb.ReopenAnalysisResponse:
    """Make a finished analysis unfinished again, unless another caller has just done so."""
    record = request.record
    values = _key_parameters(record.key, owner=request.owner, **blob_columns(record.analysis, record.plan))
    updated = connection.execute(analyses.update().where(_IS_KEY, analyses.c.owner.is_(None)), values)
    if updated.rowcount:
        history.update_keys(record, connection)
    return pb.ReopenAnalysisResponse(reopened=updated.rowcount == 1)


def get(request: pb.GetAnalysisRequest, connection: sa.Connection) -> pb.GetAnalysisResponse:
    """Return an analysis. An unfinished one always comes with its plan and its raw answers."""
    if request.request_id:
        row = connection.execute(
            sa.select(analyses).where(is_request(analyses, request.key.workspace, request.request_id))
        ).first()
    else:
        row = connection.execute(_FIND, _key_parameters(request.key)).first()
    if row is None:
        raise _not_found(request.key)
    key = pb.Key(workspace=row.workspace, id=row.id)
    response = pb.GetAnalysisResponse(record=pb.Record(key=key, fingerprint=row.fingerprint))
    response.record.analysis.MergeFromString(row.analysis)
    if request.with_answers or response.record.analysis.status == ANALYSIS_STATUS_PROCESSING:
        response.record.plan.MergeFromString(row.plan)
        for raw in connection.scalars(_FIND_ANSWERS, {"key_id": row.id}):
            response.record.answers.add().MergeFromString(raw)
    return response


def delete(request: pb.DeleteAnalysisRequest, connection: sa.Connection) -> pb.DeleteAnalysisResponse:
    if connection.scalar(sa.select(analyses.c.run_id).where(_IS_KEY), _key_parameters(request.key)):
        problem = msg(
            "Analysis {id} is in a monitor's history, and is deleted only with that monitor.", id=request.key.id
        )
        raise FailedPrecondition(problem, reason=ERROR_REASON_READ_ONLY)
    if not connection.execute(analyses.delete().where(_IS_KEY), _key_parameters(request.key)).rowcount:
        raise _not_found(request.key)
    verdicts.drop_made_for([request.key.id], connection)
    return pb.DeleteAnalysisResponse()


def blob_columns(analysis: Analysis, plan: pb.Plan) -> dict[str, bytes]:
    """Return an analysis's serialized columns. `listing` leaves out the bulky fields."""
    listing = Analysis(
        **{field.name: value for field, value in analysis.ListFields() if field.name not in _NOT_IN_LISTS}
    )
    parts = {"listing": listing, "plan": plan, "analysis": analysis}
    return {column: message.SerializeToString() for column, message in parts.items()}


def insert_answers(connection: sa.Connection, outcomes: Iterable[tuple[pb.Key, RawAnswer]]) -> None:
    rows = [
        {"analysis_id": key.id, "workspace": key.workspace, "engine": raw.engine, "raw": raw.SerializeToString()}
        for key, raw in outcomes
    ]
    if rows:
        connection.execute(insert_new(answers, connection.dialect.name), rows)


def _key_parameters(key: pb.Key, **more: Any) -> dict[str, Any]:
    """Return the parameters for the statements that are built once, above."""
    if not ID.fullmatch(key.id):
        raise _not_found(key)
    return {"key_id": key.id, "key_workspace": key.workspace, **more}


def _not_found(key: pb.Key) -> NotFound:
    return NotFound(msg("No analysis has the id {id}.", id=quoted(key.id)))
