"""Calling another service."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Generic, TypeVar

import grpc

from citeproof._client import CHANNEL_OPTIONS
from citeproof._errors import CiteproofError, DeadlineExceeded, Unavailable, from_status

StubT = TypeVar("StubT")
RequestT = TypeVar("RequestT")
ResponseT = TypeVar("ResponseT")

DEADLINE_SECONDS = 120.0
_RETRY_SECONDS = 0.5
_OPTIONS = (
    *CHANNEL_OPTIONS,
    # A restarted peer must be found again well before its callers count as silent.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1_000),
    # Finds a peer that vanished without closing the connection.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.enable_retries", 0),
)
_log = logging.getLogger(__name__)


class Peer(Generic[StubT]):
    """A service at an address. Calls have a deadline and fail with a `CiteproofError` that names the service."""

    def __init__(self, name: str, address: str, stub: Callable[[grpc.aio.Channel], StubT]) -> None:
        self.name = name
        self.channel = grpc.aio.insecure_channel(address, options=_OPTIONS)
        self.rpc = stub(self.channel)
        self._title = f"the {name} service at {address}"

    async def call(
        self,
        method: "grpc.aio.UnaryUnaryMultiCallable[RequestT, ResponseT]",
        request: RequestT,
        deadline: float = DEADLINE_SECONDS,
    ) -> ResponseT:
        try:
            return await method(request, timeout=deadline)
        except grpc.aio.AioRpcError as error:
            raise self._translated(error) from None

    async def stream(
        self, method: "grpc.aio.UnaryStreamMultiCallable[RequestT, ResponseT]", request: RequestT, deadline: float
    ) -> AsyncGenerator[ResponseT, None]:
        call = method(request, timeout=deadline)
        try:
            async for response in call:
                yield response
        except grpc.aio.AioRpcError as error:
            raise self._translated(error) from None
        finally:
            call.cancel()

    async def insist(
        self, method: "grpc.aio.UnaryUnaryMultiCallable[RequestT, ResponseT]", request: RequestT
    ) -> ResponseT:
        """Repeat an idempotent call for as long as the service is away."""
        return await persist(lambda: self.call(method, request))

    def _translated(self, error: grpc.aio.AioRpcError) -> CiteproofError:
        # A peer that is stopped at once cancels its calls; to the caller it is simply gone.
        code = grpc.StatusCode.UNAVAILABLE if error.code() == grpc.StatusCode.CANCELLED else error.code()
        return from_status(code, error.details() or "", tuple(error.trailing_metadata() or ()), self._title)


async def persist(
    attempt: Callable[[], Awaitable[ResponseT]],
    through: tuple[type[CiteproofError], ...] = (Unavailable, DeadlineExceeded),
) -> ResponseT:
    """Repeat `attempt` for as long as it raises exactly one of `through`."""
    reported = False
    while True:
        try:
            return await attempt()
        except CiteproofError as error:
            if type(error) not in through:
                raise
            if not reported:
                _log.warning("Waiting: %s", error)
                reported = True
            await asyncio.sleep(_RETRY_SECONDS)
