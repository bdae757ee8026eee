"""What all requests for verdicts share: the models, the indexes and the way to the LLM."""

from contextlib import AsyncExitStack

from citeproof._runtime.settings import Environment
from citeproof.gateway.v1.gateway_pb2 import VerifyClaimsResponse
from citeproof.judgment.v1 import judgment_pb2 as pb
from citeproof_judgment.answers import judge_answer
from citeproof_judgment.claims import judge_claims
from citeproof_judgment.hearing import Hearing
from citeproof_judgment.llm.access import Llm
from citeproof_judgment.models.runner import Runner
from citeproof_judgment.models.store import Store
from citeproof_judgment.settings import JudgmentSettings
from citeproof_judgment.shelf import Shelf


class Judging:
    def __init__(self, environment: Environment, store: Store, closing: AsyncExitStack) -> None:
        self.models = Runner(store, JudgmentSettings.load(environment).judge_threads)
        self._shelf = Shelf()
        self._llm = Llm(environment)
        closing.callback(self.models.close)
        closing.callback(self._shelf.close)
        closing.push_async_callback(self._llm.close)

    async def claims(self, request: pb.JudgeClaimsRequest) -> VerifyClaimsResponse:
        return await judge_claims(request, self._shelf, Hearing(request.terms, self.models, self._llm))

    async def answer(self, request: pb.JudgeAnswerRequest) -> pb.JudgedAnswer:
        return await judge_answer(request, self._shelf, Hearing(request.terms, self.models, self._llm))
