"""The persistence service's gRPC servicer. Each call is one transaction."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

import sqlalchemy as sa

from citeproof.gateway.v1.gateway_pb2 import FINDING_STATE_OK
from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof.persistence.v1 import persistence_pb2_grpc as rpc
from citeproof_common.findings import finding
from citeproof_common.runtime.handlers import Context
from citeproof_common.runtime.serving import Service
from citeproof_common.runtime.settings import Environment
from citeproof_common.runtime.tasks import cancel_all
from citeproof_persistence import (
    access,
    analyses,
    documents,
    history,
    job_parts,
    jobs,
    monitors,
    owners,
    reservations,
    retention,
    verdicts,
)
from citeproof_persistence.database import Database, ResultT, now
from citeproof_persistence.settings import PersistenceSettings


class PersistenceService(rpc.PersistenceServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def CreateAnalysis(self, request: pb.CreateAnalysisRequest, context: Context) -> pb.CreateAnalysisResponse:
        return await self._database.write(partial(analyses.create, request), may_sync_later=request.may_sync_later)

    async def SaveAnswers(self, request: pb.SaveAnswersRequest, context: Context) -> pb.SaveAnswersResponse:
        return await self._database.write(_with_clock(partial(analyses.save_answers, request)))

    async def FinishAnalysis(self, request: pb.FinishAnalysisRequest, context: Context) -> pb.FinishAnalysisResponse:
        return await self._database.write(partial(analyses.finish, request), may_sync_later=True)

    async def ReopenAnalysis(self, request: pb.ReopenAnalysisRequest, context: Context) -> pb.ReopenAnalysisResponse:
        return await self._database.write(partial(analyses.reopen, request))

    async def GetAnalysis(self, request: pb.GetAnalysisRequest, context: Context) -> pb.GetAnalysisResponse:
        return await self._database.read(partial(analyses.get, request))

    async def ListAnalyses(self, request: pb.ListAnalysesRequest, context: Context) -> pb.ListAnalysesResponse:
        return await self._database.read(partial(history.list_page, request))

    async def DeleteAnalysis(self, request: pb.DeleteAnalysisRequest, context: Context) -> pb.DeleteAnalysisResponse:
        return await self._database.write(partial(analyses.delete, request))

    async def CreateJob(self, request: pb.CreateJobRequest, context: Context) -> pb.CreateJobResponse:
        return await self._database.write(partial(jobs.create, request))

    async def UpdateJob(self, request: pb.UpdateJobRequest, context: Context) -> pb.UpdateJobResponse:
        return await self._database.write(partial(jobs.update, request))

    async def GetJob(self, request: pb.GetJobRequest, context: Context) -> pb.GetJobResponse:
        return await self._database.read(partial(jobs.get, request))

    async def ListJobs(self, request: pb.ListJobsRequest, context: Context) -> pb.ListJobsResponse:
        return await self._database.read(partial(jobs.list_page, request))

    async def DeleteJob(self, request: pb.DeleteJobRequest, context: Context) -> pb.DeleteJobResponse:
        return await self._database.write(partial(jobs.delete, request))

    async def NextNumber(self, request: pb.NextNumberRequest, context: Context) -> pb.NextNumberResponse:
        return await self._database.write(partial(jobs.next_number, request))

    async def SaveJobParts(self, request: pb.SaveJobPartsRequest, context: Context) -> pb.SaveJobPartsResponse:
        return await self._database.write(
            partial(job_parts.save, request.workspace, request.parts), may_sync_later=True
        )

    async def GetJobParts(self, request: pb.GetJobPartsRequest, context: Context) -> pb.GetJobPartsResponse:
        return await self._database.read(partial(job_parts.get, request))

    async def SaveRunAnalyses(self, request: pb.SaveRunAnalysesRequest, context: Context) -> pb.SaveRunAnalysesResponse:
        return await self._database.write(_with_clock(partial(monitors.save_analyses, request)))

    async def ReplaceRunPlans(self, request: pb.ReplaceRunPlansRequest, context: Context) -> pb.ReplaceRunPlansResponse:
        return await self._database.write(partial(monitors.replace_plans, request))

    async def GetRunAnalyses(self, request: pb.GetRunAnalysesRequest, context: Context) -> pb.GetRunAnalysesResponse:
        return await self._database.read(partial(monitors.get_analyses, request))

    async def GetAgenda(self, request: pb.GetAgendaRequest, context: Context) -> pb.GetAgendaResponse:
        return await self._database.read(monitors.agenda)

    async def SaveDocument(self, request: pb.SaveDocumentRequest, context: Context) -> pb.SaveDocumentResponse:
        return await self._database.write(partial(documents.save, request))

    async def GetDocument(self, request: pb.GetDocumentRequest, context: Context) -> pb.GetDocumentResponse:
        return await self._database.read(partial(documents.get, request))

    async def GetParts(self, request: pb.GetPartsRequest, context: Context) -> pb.GetPartsResponse:
        return await self._database.read(partial(documents.get_parts, request))

    async def ListDocuments(self, request: pb.ListDocumentsRequest, context: Context) -> pb.ListDocumentsResponse:
        return await self._database.read(partial(documents.list_page, request))

    async def DeleteDocument(self, request: pb.DeleteDocumentRequest, context: Context) -> pb.DeleteDocumentResponse:
        return await self._database.write(partial(documents.delete, request))

    async def SaveVerdicts(self, request: pb.SaveVerdictsRequest, context: Context) -> pb.SaveVerdictsResponse:
        return await self._database.write(_with_clock(partial(verdicts.save, request)), may_sync_later=True)

    async def GetVerdicts(self, request: pb.GetVerdictsRequest, context: Context) -> pb.GetVerdictsResponse:
        return await self._database.read(partial(verdicts.get, request))

    async def Heartbeat(self, request: pb.HeartbeatRequest, context: Context) -> pb.HeartbeatResponse:
        return await self._database.write(_with_clock(partial(owners.heartbeat, request)))

    async def Retire(self, request: pb.RetireRequest, context: Context) -> pb.RetireResponse:
        return await self._database.write(partial(owners.retire, request))

    async def CreateToken(self, request: pb.CreateTokenRequest, context: Context) -> pb.CreateTokenResponse:
        return await self._database.write(_with_clock(partial(access.create_token, request)))

    async def RevokeToken(self, request: pb.RevokeTokenRequest, context: Context) -> pb.RevokeTokenResponse:
        return await self._database.write(_with_clock(partial(access.revoke_token, request)))

    async def SetLimits(self, request: pb.SetLimitsRequest, context: Context) -> pb.SetLimitsResponse:
        return await self._database.write(partial(access.set_limits, request))

    async def GetAccess(self, request: pb.GetAccessRequest, context: Context) -> pb.GetAccessResponse:
        return await self._database.read(_with_clock(partial(access.get, request)))

    async def CountCall(self, request: pb.CountCallRequest, context: Context) -> pb.CountCallResponse:
        return await self._database.write(_with_clock(partial(access.count_call, request)), may_sync_later=True)

    async def Reserve(self, request: pb.ReserveRequest, context: Context) -> pb.ReserveResponse:
        return await self._database.write(_with_clock(partial(reservations.reserve, request)), may_sync_later=True)

    async def RenewReservations(
        self, request: pb.RenewReservationsRequest, context: Context
    ) -> pb.RenewReservationsResponse:
        return await self._database.write(_with_clock(partial(reservations.renew, request)), may_sync_later=True)

    async def AddCharge(self, request: pb.AddChargeRequest, context: Context) -> pb.AddChargeResponse:
        return await self._database.write(_with_clock(partial(reservations.settle, request)))

    async def Diagnose(self, request: pb.DiagnoseRequest, context: Context) -> pb.DiagnoseResponse:
        await self._database.write(partial(history.list_page, pb.ListAnalysesRequest(page_size=1)))
        await self._database.check_health()
        return pb.DiagnoseResponse(findings=[finding("database", FINDING_STATE_OK, self._database.title)])


def _with_clock(work: Callable[[sa.Connection, float], ResultT]) -> Callable[[sa.Connection], ResultT]:
    """Give a transaction's work the database's time as its last argument."""
    return lambda connection: work(connection, now(connection))


@asynccontextmanager
async def open_service(environment: Environment) -> AsyncIterator[Service]:
    settings = PersistenceSettings.load(environment)
    database = await asyncio.to_thread(Database, settings)
    sweeping = asyncio.create_task(retention.keep_sweeping(database, settings.retention_days))
    try:
        yield Service(
            descriptors=[pb.DESCRIPTOR.services_by_name["PersistenceService"]],
            register=partial(rpc.add_PersistenceServiceServicer_to_server, PersistenceService(database)),
            check_health=database.check_health,
        )
    finally:
        await cancel_all([sweeping])
        await asyncio.to_thread(database.close)
