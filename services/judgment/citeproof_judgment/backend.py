"""What all requests share: the models, the caches, the library and the connection to the LLM.

The servicer reaches all its work through this module, so that none of it is imported until a request needs it.
"""

from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack

from citeproof.gateway.v1.chart_pb2 import Chart
from citeproof.gateway.v1.chart_service_pb2 import ReadClaimsResponse
from citeproof.gateway.v1.gateway_pb2 import VerifyClaimsResponse
from citeproof.gateway.v1.report_pb2 import PageFacts
from citeproof.judgment.v1 import judgment_pb2 as pb
from citeproof_common.runtime.access_cache import AccessCache
from citeproof_common.runtime.llm import Llm
from citeproof_common.runtime.outages import PendingWrites
from citeproof_common.runtime.peer import persistence_peer, provider_peer
from citeproof_common.runtime.settings import Environment
from citeproof_common.runtime.spending import Spending
from citeproof_judgment.answers import judge_answer
from citeproof_judgment.brands.finding import find_brands
from citeproof_judgment.charts.judging import judge_chart, read_claims, tabulate_chart
from citeproof_judgment.claims import judge_claims
from citeproof_judgment.facts.checking import FactChecker
from citeproof_judgment.facts.sheets import FactSheets
from citeproof_judgment.judging_session import JudgingSession
from citeproof_judgment.library.excerpts import find_excerpts
from citeproof_judgment.library.library import Library
from citeproof_judgment.models.runner import ModelRunner
from citeproof_judgment.models.store import ModelStore
from citeproof_judgment.page_facts import describe_page
from citeproof_judgment.settings import JudgmentSettings
from citeproof_judgment.storage.document_store import DocumentStore
from citeproof_judgment.storage.index_cache import IndexCache
from citeproof_judgment.storage.verdict_cache import VerdictCache


class Backend:
    """Owns the shared resources, and passes each request's handler the ones that it needs."""

    def __init__(self, environment: Environment, model_store: ModelStore, closing: AsyncExitStack) -> None:
        document_store = DocumentStore(environment)
        self.models = ModelRunner(model_store, JudgmentSettings.load(environment).judge_threads)
        self._index_cache = IndexCache(document_store)
        self.library = Library(document_store, self._index_cache, self.models.embed)
        self.fact_sheets = FactSheets(self.library, self._index_cache)
        self._verdict_cache = VerdictCache(environment)
        self._fact_checker = FactChecker(self.fact_sheets, self._index_cache, self._verdict_cache, self.models)
        self._llm = _open_llm(environment, closing)
        closing.callback(self.models.close)
        closing.callback(self._index_cache.close)
        closing.push_async_callback(document_store.close)
        closing.push_async_callback(self._verdict_cache.close)

    async def judge_claims(self, request: pb.JudgeClaimsRequest) -> VerifyClaimsResponse:
        return await judge_claims(request, self._index_cache, self._new_session(request.terms))

    async def judge_answer(self, request: pb.JudgeAnswerRequest) -> pb.JudgedAnswer:
        return await judge_answer(request, self._index_cache, self._new_session(request.terms), self._verdict_cache)

    async def find_brands(self, request: pb.FindBrandsRequest) -> pb.FoundBrands:
        return await find_brands(request, self.models, self._llm)

    async def check_facts(self, request: pb.CheckFactsRequest) -> pb.CheckedFacts:
        return await self._fact_checker.check(request, self._new_session(request.answer.terms))

    async def find_excerpts(self, request: pb.FindExcerptsRequest) -> pb.FindExcerptsResponse:
        return await find_excerpts(request, self._index_cache, self.models.embed, self.models.rank)

    async def describe_page(self, request: pb.DescribePageRequest) -> PageFacts:
        return await describe_page(request)

    async def read_claims(self, request: pb.ReadClaimsRequest) -> ReadClaimsResponse:
        return await read_claims(request, self._index_cache)

    def judge_chart(self, request: pb.JudgeChartRequest) -> AsyncGenerator[pb.JudgeChartResponse, None]:
        return judge_chart(request, self._index_cache, self._new_session(request.terms))

    async def tabulate_chart(self, request: pb.TabulateChartRequest) -> Chart:
        return await tabulate_chart(request, self._index_cache)

    def _new_session(self, terms: pb.Terms) -> JudgingSession:
        return JudgingSession(terms, self.models, self._llm)


def _open_llm(environment: Environment, closing: AsyncExitStack) -> Llm:
    provider = provider_peer(environment)
    store = persistence_peer(environment)
    spending = Spending(store, AccessCache(store), PendingWrites())
    llm = Llm(provider, spending)
    for close in (provider.close, store.close, spending.close, llm.close):
        closing.push_async_callback(close)
    return llm
