"""Asking the LLM for one reply."""

import asyncio
import copy
import hashlib
import json
import re
import time
from collections.abc import Collection

from citeproof.gateway.v1 import analysis_pb2 as kinds
from citeproof.provider.v1.provider_pb2 import CompleteRequest, CompleteResponse, Failure
from citeproof_provider.failures import Setback
from citeproof_provider.genai import VendorCall, vendor_call
from citeproof_provider.memo import Memo
from citeproof_provider.posting import Poster, Reply, timed_out
from citeproof_provider.prices import Prices
from citeproof_provider.reading.body import Body
from citeproof_provider.reading.draft import Draft
from citeproof_provider.settings import Llm, ProviderSettings
from citeproof_provider.vendors.openai_formats import read_chat
from citeproof_provider.vendors.vendor import Json, bearer

_KEEP_SECONDS = 3600
_KEPT_BYTES = 32 * 2**20
_LAST_DIALECT = 2
_NAMES_AN_OPTION = re.compile(r"^(?!.*context).*(?:temperature|max_\w*tokens|response_format)", re.IGNORECASE)


class _Failed(Exception):
    """Carries a failure past the memo, which must not keep it."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Chat:
    def __init__(self, llm: Llm, settings: ProviderSettings, prices: Prices, keys: Collection[str]) -> None:
        self._model = llm.model
        self._base_url = llm.base_url
        self._seconds = settings.engine_timeout_s
        self._prices = prices
        self._turns = asyncio.Semaphore(settings.engine_concurrency)
        self._poster = Poster(llm.base_url, bearer(llm.key) if llm.key else {}, llm.key_name, [*keys, llm.key])
        self._replies = Memo(seconds=_KEEP_SECONDS, size=_KEPT_BYTES, weigh=_weight)
        # The first of `_dialects` that this endpoint has not refused.
        self._dialect = 0

    async def close(self) -> None:
        await self._replies.close()
        await self._poster.close()

    async def complete(self, request: CompleteRequest) -> CompleteResponse:
        try:
            if not request.call_id:
                return await self._ask(request)
            digest = hashlib.sha256(request.SerializeToString(deterministic=True)).hexdigest()
            bought = False

            async def buy() -> CompleteResponse:
                nonlocal bought
                bought = True
                return await self._ask(request)

            reply = copy.copy(await self._replies.get(digest, buy))
            if reply.HasField("cost_usd") and not bought:
                reply.cost_usd = 0
            return reply
        except _Failed as failed:
            return CompleteResponse(model=self._model, failure=failed.failure)

    async def _ask(self, request: CompleteRequest) -> CompleteResponse:
        async with self._turns:
            with vendor_call("llm", self._model, self._base_url) as call:
                try:
                    return await self._call(request, call)
                except _Failed as failed:
                    call.failed(failed.failure)
                    raise

    async def _call(self, request: CompleteRequest, call: VendorCall) -> CompleteResponse:
        try:
            async with asyncio.timeout(self._seconds):
                body = Body((await self._post(request, time.monotonic() + self._seconds)).value)
        except TimeoutError:
            raise _Failed(timed_out(self._seconds)) from None
        if not body.has_list("choices"):
            raise _Failed(Failure(kind=kinds.ERROR_KIND_BAD_RESPONSE, message="The reply is not a chat completion."))
        draft = Draft("")
        text, _ = read_chat(body, draft)
        cost = body["usage"].number("cost")
        if cost is None and self._prices.of_model(self._model):
            cost, _ = self._prices.cost("", self._model, draft.usage)
        call.answered(draft.model[:200], draft.usage, cost)
        cut_short = body.first("choices").text("finish_reason") == "length"
        return CompleteResponse(text=text, cut_short=cut_short, model=self._model, cost_usd=cost)

    async def _post(self, request: CompleteRequest, deadline: float) -> Reply:
        messages = [{"role": each.role, "content": each.content} for each in request.messages]
        for number, options in list(enumerate(_dialects(request.schema)))[self._dialect :]:
            content = json.dumps({"model": self._model, "messages": messages, **options}, ensure_ascii=False).encode()
            outcome = await self._poster.post("/chat/completions", content, deadline)
            if not isinstance(outcome, Setback):
                return outcome
            failure = outcome.failure
            if failure.kind != kinds.ERROR_KIND_BAD_REQUEST:
                break
            # Any other refusal may be this one prompt's, and must not change what later callers get.
            if number == self._dialect < _LAST_DIALECT and _NAMES_AN_OPTION.search(failure.message):
                self._dialect += 1
        raise _Failed(failure)


def _dialects(schema: str) -> list[Json]:
    """Reasoning models refuse a temperature and `max_tokens`, and some servers refuse a schema."""
    shape = {"name": "reply", "strict": True, "schema": json.loads(schema)} if schema else None
    shaped = {"response_format": {"type": "json_schema", "json_schema": shape}} if shape else {}
    return [{"temperature": 0, "max_tokens": 4096, **shaped}, {"max_completion_tokens": 16_384, **shaped}, {}]


def _weight(reply: CompleteResponse) -> int:
    return reply.ByteSize() + 500  # with its key and what holds it
