"""Asking one index of papers, no faster than it allows."""

import asyncio
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import aiohttp
import httpx

from citeproof.provider.v1.provider_pb2 import Paper, SearchPapersRequest
from citeproof_provider.memo import Memo
from citeproof_provider.posting import proxy_for
from citeproof_provider.reading.body import Body, load
from citeproof_provider.settings import Endpoint
from citeproof_provider.web import TooLarge, Web, read_bounded, tls

RESULTS = 10
_REQUEST_SECONDS = 20
# A longer queue is refused, so that research goes on with the other indexes.
_LONGEST_WAIT = 30
_KEPT_SECONDS, _KEPT_BYTES = 6 * 3600, 16 * 2**20
_MAX_BODY_BYTES = 8 * 2**20
_PAUSE_SECONDS, _LONGEST_PAUSE = 60, 3600


class IndexFailed(Exception):
    """Why an index gave nothing, as a clause. It never holds a URL, since OpenAlex takes its key there."""


class PaperIndex(ABC):
    name: ClassVar[str]
    # The least time from the start of one request to the start of the next.
    gap_seconds: ClassVar[float]
    at_once: ClassVar[int] = 4
    # Statuses that mean "too many", and those that mean a bad key.
    limit_statuses: ClassVar[Sequence[int]] = (429,)
    cost_usd: ClassVar[float] = 0

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._web = Web(aiohttp.TCPConnector(ssl=tls()), proxy_for(endpoint.base_url))
        self._turns = asyncio.Semaphore(self.at_once)
        self._next_at = self._paused_until = 0.0
        self._found = Memo[list[Paper]](
            seconds=_KEPT_SECONDS, size=_KEPT_BYTES, weigh=lambda papers: 500 + sum(each.ByteSize() for each in papers)
        )

    async def close(self) -> None:
        await self._found.close()
        await self._web.close()

    async def search(self, request: SearchPapersRequest) -> tuple[list[Paper], float]:
        """The papers, and what they cost. Raises `IndexFailed`."""
        cost = 0.0

        async def ask() -> list[Paper]:
            nonlocal cost
            papers, cost = await self._search(request), self.cost_usd
            return papers

        return await self._found.get(request.SerializeToString(deterministic=True).hex(), ask), cost

    @abstractmethod
    async def _search(self, request: SearchPapersRequest) -> list[Paper]: ...

    async def _fetch(self, path: str, headers: dict[str, str] | None = None, body: object = None) -> bytes:
        """A server's error is tried once more. A limit is not: the index is left alone for as long as it asks."""
        for _ in range(2):
            status, content = await self._request(path, headers or {}, body)
            if status < httpx.codes.INTERNAL_SERVER_ERROR:
                break
        if status in self.limit_statuses:
            raise IndexFailed(f"its rate limit was reached (HTTP {status})")
        if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN) and self._endpoint.key:
            raise IndexFailed(f"it refused the key (HTTP {status}); check {self._endpoint.key_name}")
        if status != httpx.codes.OK:
            raise IndexFailed(f"it answered HTTP {status}")
        return content

    async def _fetch_results(self, path: str, headers: dict[str, str] | None = None, body: object = None) -> list[Body]:
        content = await self._fetch(path, headers, body)
        try:
            reply = Body(await asyncio.to_thread(load, content))
        except ValueError:
            raise IndexFailed("its reply is not JSON, or is cut short") from None
        if not reply.has_list("results"):
            raise IndexFailed("its reply holds no results")
        return reply.each("results")

    async def _request(self, path: str, headers: dict[str, str], body: object) -> tuple[int, bytes]:
        method, content = ("GET", b"") if body is None else ("POST", json.dumps(body).encode())
        try:
            async with asyncio.timeout(_LONGEST_WAIT):
                await self._turns.acquire()
        except TimeoutError:
            raise IndexFailed("too many searches are waiting for it") from None
        try:
            await self._wait_for_gap()
            async with (
                asyncio.timeout(_REQUEST_SECONDS),
                self._web.send(method, self._endpoint.base_url + path, headers, content) as response,
            ):
                if response.status_code in self.limit_statuses:
                    asked = response.headers.get("retry-after", "")
                    pause = min(int(asked), _LONGEST_PAUSE) if asked.isascii() and asked.isdigit() else _PAUSE_SECONDS
                    self._paused_until = time.monotonic() + pause
                return response.status_code, await read_bounded(response, _MAX_BODY_BYTES)
        except TimeoutError:
            raise IndexFailed(f"it did not answer within {_REQUEST_SECONDS} s") from None
        except (httpx.TransportError, TooLarge):
            raise IndexFailed("the connection failed, or its reply is too large") from None
        finally:
            self._turns.release()

    async def _wait_for_gap(self) -> None:
        now = time.monotonic()
        if self._paused_until > now:
            raise IndexFailed(
                f"its rate limit was reached, so it is left alone for {self._paused_until - now:.0f} s more"
            )
        starts_at = max(now, self._next_at)
        self._next_at = starts_at + self.gap_seconds
        await asyncio.sleep(starts_at - now)


def one_line(text: str) -> str:
    return " ".join(text.split())
