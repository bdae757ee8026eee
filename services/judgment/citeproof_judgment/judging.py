"""What all requests for verdicts share: the models, the indexes and the way to the LLM."""

from contextlib import AsyncExitStack

from citeproof._runtime.peer import Peer
from citeproof.gateway.v1.gateway_pb2 import VerifyClaimsResponse
from citeproof.judgment.v1 import judgment_pb2 as pb
from citeproof.provider.v1.provider_pb2_grpc import ProviderServiceStub
from citeproof_judgment.answers import judge_answer
from citeproof_judgment.claims import judge_claims
from citeproof_judgment.hearing import Hearing
from citeproof_judgment.models.runner import Runner
from citeproof_judgment.models.store import Store
from citeproof_judgment.settings import JudgmentSettings
from citeproof_judgment.shelf import Shelf


class Judging:
    def __init__(self, settings: JudgmentSettings, store: Store, closing: AsyncExitStack) -> None:
        self.models = Runner(store, settings.judge_threads)
        self._shelf = Shelf()
        self._provider = Peer("provider", settings.provider_address, lambda channel: ProviderServiceStub(channel))
        closing.callback(self.models.close)
        closing.callback(self._shelf.close)
        closing.push_async_callback(self._provider.channel.close)

    async def claims(self, request: pb.JudgeClaimsRequest) -> VerifyClaimsResponse:
        return await judge_claims(request, self._shelf, Hearing(request.terms, self.models, self._provider))

    async def answer(self, request: pb.JudgeAnswerRequest) -> pb.JudgedAnswer:
        return await judge_answer(request, self._shelf, Hearing(request.terms, self.models, self._provider))
