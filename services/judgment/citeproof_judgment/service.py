"""The judgment service's gRPC servicer."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

from citeproof.judgment.v1 import judgment_pb2 as pb
from citeproof.judgment.v1 import judgment_pb2_grpc as rpc
from citeproof_common.messages import msg
from citeproof_common.runtime.handlers import Context
from citeproof_common.runtime.serving import Service
from citeproof_common.runtime.settings import Environment, StartupError
from citeproof_judgment.diagnosis import can_find_brands, diagnose
from citeproof_judgment.models.store import ModelStore
from citeproof_judgment.settings import JudgmentSettings

if TYPE_CHECKING:
    from citeproof_judgment.backend import Backend


class JudgmentService(rpc.JudgmentServiceServicer):
    def __init__(self, environment: Environment, closing: AsyncExitStack) -> None:
        settings = JudgmentSettings.load(environment)
        folder = settings.model_dir.expanduser() if settings.model_dir else None
        if folder and not folder.is_dir():
            raise StartupError(msg("CITEPROOF_MODEL_DIR names {folder}, which is not a folder.", folder=folder))
        self._environment = environment
        self._closing = closing
        self._model_store = ModelStore(folder)
        self._backend: Backend | None = None

    async def JudgeClaims(self, request: pb.JudgeClaimsRequest, context: Context) -> pb.JudgeClaimsResponse:
        backend = await self._get_backend()
        return pb.JudgeClaimsResponse(result=await backend.judge_claims(request))

    async def JudgeAnswer(self, request: pb.JudgeAnswerRequest, context: Context) -> pb.JudgeAnswerResponse:
        backend = await self._get_backend()
        return pb.JudgeAnswerResponse(judged=await backend.judge_answer(request))

    async def FindBrands(self, request: pb.FindBrandsRequest, context: Context) -> pb.FindBrandsResponse:
        backend = await self._get_backend()
        return pb.FindBrandsResponse(found=await backend.find_brands(request))

    async def CheckFacts(self, request: pb.CheckFactsRequest, context: Context) -> pb.CheckFactsResponse:
        backend = await self._get_backend()
        return pb.CheckFactsResponse(checked=await backend.check_facts(request))

    async def ReadFacts(self, request: pb.ReadFactsRequest, context: Context) -> pb.ReadFactsResponse:
        backend = await self._get_backend()
        return await backend.fact_sheets.check(request)

    async def StoreDocument(self, request: pb.StoreDocumentRequest, context: Context) -> pb.StoreDocumentResponse:
        backend = await self._get_backend()
        return await backend.library.store(request)

    async def FindDocument(self, request: pb.FindDocumentRequest, context: Context) -> pb.FindDocumentResponse:
        backend = await self._get_backend()
        return pb.FindDocumentResponse(document=await backend.library.find(request.workspace, request.id))

    async def ReadDocument(self, request: pb.ReadDocumentRequest, context: Context) -> pb.ReadDocumentResponse:
        backend = await self._get_backend()
        return pb.ReadDocumentResponse(read=await backend.library.read(request))

    async def SearchLibrary(self, request: pb.SearchLibraryRequest, context: Context) -> pb.SearchLibraryResponse:
        backend = await self._get_backend()
        return pb.SearchLibraryResponse(found=await backend.library.search(request))

    async def FindExcerpts(self, request: pb.FindExcerptsRequest, context: Context) -> pb.FindExcerptsResponse:
        backend = await self._get_backend()
        return await backend.find_excerpts(request)

    async def DescribePage(self, request: pb.DescribePageRequest, context: Context) -> pb.DescribePageResponse:
        backend = await self._get_backend()
        return pb.DescribePageResponse(facts=await backend.describe_page(request))

    async def ReadClaims(self, request: pb.ReadClaimsRequest, context: Context) -> pb.ReadClaimsResponse:
        backend = await self._get_backend()
        return pb.ReadClaimsResponse(read=await backend.read_claims(request))

    async def JudgeChart(self, request: pb.JudgeChartRequest, context: Context) -> AsyncIterator[pb.JudgeChartResponse]:
        backend = await self._get_backend()
        async with aclosing(backend.judge_chart(request)) as events:
            async for event in events:
                yield event

    async def TabulateChart(self, request: pb.TabulateChartRequest, context: Context) -> pb.TabulateChartResponse:
        backend = await self._get_backend()
        return pb.TabulateChartResponse(chart=await backend.tabulate_chart(request))

    async def PullModels(self, request: pb.PullModelsRequest, context: Context) -> AsyncIterator[pb.PullModelsResponse]:
        backend = await self._get_backend()
        async for model in backend.models.pull():
            yield pb.PullModelsResponse(model=model)

    async def Diagnose(self, request: pb.DiagnoseRequest, context: Context) -> pb.DiagnoseResponse:
        finding = await asyncio.to_thread(diagnose, self._model_store)
        has_models = await asyncio.to_thread(can_find_brands, self._model_store)
        return pb.DiagnoseResponse(findings=[finding], can_find_brands=has_models)

    async def _get_backend(self) -> "Backend":
        """Return the backend, importing it on first use.

        The import takes most of a second, and most commands judge nothing.
        """
        if self._backend is None:
            module = await asyncio.to_thread(importlib.import_module, "citeproof_judgment.backend")
            if self._backend is None:  # another request may have created it during the import
                self._backend = module.Backend(self._environment, self._model_store, self._closing)
        return self._backend


@asynccontextmanager
async def open_service(environment: Environment) -> AsyncIterator[Service]:
    async with AsyncExitStack() as closing:
        service = JudgmentService(environment, closing)
        yield Service(
            descriptors=[pb.DESCRIPTOR.services_by_name["JudgmentService"]],
            register=partial(rpc.add_JudgmentServiceServicer_to_server, service),
        )
