"""Asking one engine: its turn, its time, retries and paused turns."""

import asyncio
import json
import random
import time
import urllib.request
from collections.abc import Callable, Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp
import httpx

from citeproof._runtime.compute import compute
from citeproof.gateway.v1 import analysis_pb2 as kinds
from citeproof.provider.v1.provider_pb2 import AskResponse, Failure, Question, RawAnswer
from citeproof_provider.failures import Setback, setback_of
from citeproof_provider.prices import Prices
from citeproof_provider.reading.answers import read_answer, read_live, with_call_facts
from citeproof_provider.reading.body import Body, load
from citeproof_provider.settings import Engine, ProviderSettings
from citeproof_provider.vendors.vendor import Json, Request
from citeproof_provider.web import TooLarge, Web, read_bounded, tls

MAX_ATTEMPTS = 5
MAX_TURNS = 5
_FIRST_BACKOFF_SECONDS = 0.5
_MAX_BODY_BYTES = 8 * 2**20
# A shorter "key" is a placeholder for a local server, and blanking it would damage ordinary words.
_SHORTEST_SECRET = 8


@dataclass(frozen=True, slots=True)
class _Reply:
    data: bytes
    value: object


class Asker:
    def __init__(self, engine: Engine, settings: ProviderSettings, prices: Prices, keys: Collection[str]) -> None:
        self._engine = engine
        self._seconds = settings.engine_timeout_s
        self._prices = prices
        self._secrets = [key.encode() for key in keys if len(key) >= _SHORTEST_SECRET]
        self._turns = asyncio.Semaphore(settings.engine_concurrency)
        self._headers = {"content-type": "application/json", **engine.vendor.headers(engine.key)}
        self._web = Web(aiohttp.TCPConnector(limit=0, ssl=tls()), _proxy_for(engine.base_url))

    async def close(self) -> None:
        await self._web.close()

    async def ask(self, question: Question, on_turn: Callable[[], None]) -> AskResponse:
        """`on_turn` is called when the wait for a turn ends and money may be spent."""
        engine, name = self._engine, self._engine.vendor.name
        raw = RawAnswer(engine=name, model=question.models.get(name) or engine.model)
        if not engine.key:
            return unanswered(
                raw, Failure(kind=kinds.ERROR_KIND_NOT_CONFIGURED, message=f"{engine.key_name} is not set.")
            )
        request = engine.vendor.build(question, raw.model)
        raw.warnings.extend(request.warnings)
        async with self._turns:
            on_turn()
            started = time.monotonic()
            replies, setback = await self._converse(request, started + self._seconds)
            raw.response_time_ms = max(round((time.monotonic() - started) * 1000), 1)
        if setback and not replies:
            raw.bodies.extend(filter(None, [setback.body]))
            return unanswered(raw, setback.failure)
        if setback:
            raw.warnings.append(f"Continuing the paused turn failed: {setback.failure.message}")
        return await compute(sum(len(reply.data) for reply in replies), lambda: self._read(raw, replies))

    def _read(self, raw: RawAnswer, replies: list[_Reply]) -> AskResponse:
        raw.bodies.extend(reply.data for reply in replies)
        answer, usage = read_live([reply.value for reply in replies])
        if usage:
            raw.cost_usd, warnings = self._prices.cost(raw.engine, answer.model or raw.model, usage)
            raw.warnings.extend(warnings)
        return AskResponse(raw=raw, answer=with_call_facts(answer, raw))

    async def _converse(self, request: Request, deadline: float) -> tuple[list[_Reply], Setback | None]:
        """The replies that were paid for, and what ended the turn early, if anything."""
        resume, replies = self._engine.vendor.resume, list[_Reply]()
        body: Json | None = request.body
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                while body and len(replies) < MAX_TURNS:
                    outcome = await self._post_with_retries(request.path, json.dumps(body).encode(), deadline)
                    if isinstance(outcome, Setback):
                        return replies, outcome
                    if replies and not self._engine.vendor.recognises(Body(outcome.value)):
                        return replies, _bad_response("The reply is not a message.")
                    replies.append(outcome)
                    body = resume(request.body, [Body(reply.value) for reply in replies]) if resume else None
        except TimeoutError:
            message = f"No answer within {self._seconds:g} s (CITEPROOF_ENGINE_TIMEOUT_S)."
            return replies, Setback(Failure(kind=kinds.ERROR_KIND_TIMEOUT, message=message))
        return replies, None

    async def _post_with_retries(self, path: str, content: bytes, deadline: float) -> _Reply | Setback:
        attempt = 1
        while isinstance(outcome := await self._post(path, content), Setback):
            failure, left = outcome.failure, deadline - time.monotonic()
            if failure.kind == kinds.ERROR_KIND_AUTH:
                failure.message += f"; check {self._engine.key_name}."
            if outcome.wait_s is not None and outcome.wait_s >= left:
                message = f"The vendor asks for a wait of {outcome.wait_s:.0f} s, more than the engine's time allows."
                return Setback(Failure(kind=kinds.ERROR_KIND_RATE_LIMITED, message=f"{message} {failure.message}"))
            backoff = _FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1) * random.uniform(0.5, 1)
            wait = backoff if outcome.wait_s is None else outcome.wait_s + min(backoff, (left - outcome.wait_s) / 10)
            if not outcome.retry or attempt == MAX_ATTEMPTS or wait >= left:
                return outcome
            await asyncio.sleep(wait)
            attempt += 1
        return outcome

    async def _post(self, path: str, content: bytes) -> _Reply | Setback:
        try:
            async with self._web.send("POST", self._engine.base_url + path, self._headers, content) as response:
                data = await read_bounded(response, _MAX_BODY_BYTES)
        except TooLarge:
            return _bad_response(f"The reply is larger than {_MAX_BODY_BYTES // 2**20} MiB.")
        except httpx.TransportError as error:
            message = f"The connection to {urlsplit(self._engine.base_url).netloc} failed: {error}"
            return Setback(Failure(kind=kinds.ERROR_KIND_UNAVAILABLE, message=message[:400]), retry=True)
        for secret in self._secrets:
            data = data.replace(secret, b"[key]")
        try:
            value = await compute(len(data), lambda: load(data))
        except ValueError:
            if response.is_success:
                return _bad_response("The reply is not JSON, or is truncated.", data)
            value = None
        # Gemini can wrap an error in a list.
        body = Body(value[0] if isinstance(value, list) and value else value)
        return setback_of(response.status_code, response.headers, body) or _Reply(data, value)


def unanswered(raw: RawAnswer, failure: Failure) -> AskResponse:
    raw.failure.CopyFrom(failure)
    return AskResponse(raw=raw, answer=read_answer(raw))


def _bad_response(message: str, body: bytes = b"") -> Setback:
    return Setback(Failure(kind=kinds.ERROR_KIND_BAD_RESPONSE, message=message), body=body)


def _proxy_for(base_url: str) -> str | None:
    url = urlsplit(base_url)
    proxy = None if urllib.request.proxy_bypass(url.netloc) else urllib.request.getproxies().get(url.scheme)
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"
