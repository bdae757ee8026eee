"""Calling another service."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, Generic, TypeVar

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from citeproof._client import CHANNEL_OPTIONS
from citeproof._errors import CiteproofError, Unavailable, from_status
from citeproof._runtime import telemetry
from citeproof._runtime.settings import Addresses, Environment
from citeproof._runtime.transport import Transport

StubT = TypeVar("StubT")
RequestT = TypeVar("RequestT")
ResponseT = TypeVar("ResponseT")

DEADLINE_SECONDS = 120.0
_RETRY_SECONDS = 0.5
_PAUSE_SECONDS = 8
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

    def __init__(self, name: str, environment: Environment, stub: Callable[[grpc.aio.Channel], StubT]) -> None:
        """The service is where the `environment` says, and is shown the certificate that it names."""
        self.name = name
        address = Addresses.load(environment).of(name)
        self.channel = Transport.load(environment).channel(address, _OPTIONS)
        self.rpc = stub(self.channel)
        self._title = f"the {name} service at {address}"
        # When the calls that have found it unavailable, with no long pause among them, began and last came.
        self._away = (0.0, 0.0)

    def away_seconds(self) -> float:
        """For how long calls have been finding the service unavailable."""
        first, last = self._away
        return last - first if time.monotonic() - last < _PAUSE_SECONDS else 0

    async def call(
        self,
        method: "grpc.aio.UnaryUnaryMultiCallable[RequestT, ResponseT]",
        request: RequestT,
        deadline: float = DEADLINE_SECONDS,
    ) -> ResponseT:
        with telemetry.made_call(self.name, request) as metadata:
            try:
                return await method(request, timeout=deadline, metadata=metadata)
            except grpc.aio.AioRpcError as error:
                raise self._translated(error) from None

    async def stream(
        self, method: "grpc.aio.UnaryStreamMultiCallable[RequestT, ResponseT]", request: RequestT, deadline: float
    ) -> AsyncGenerator[ResponseT, None]:
        with telemetry.made_call(self.name, request) as metadata:
            call = method(request, timeout=deadline, metadata=metadata)
            try:
                async for response in call:
                    yield response
            except grpc.aio.AioRpcError as error:
                raise self._translated(error) from None
            finally:
                call.cancel()

    async def check_serving(self, deadline: float) -> None:
        stub: Any = health_pb2_grpc.HealthStub(self.channel)
        reply = await self.call(stub.Check, health_pb2.HealthCheckRequest(), deadline)
        if reply.status != health_pb2.HealthCheckResponse.SERVING:
            raise Unavailable(f"the {self.name} service is stopping")

    def _translated(self, error: grpc.aio.AioRpcError) -> CiteproofError:
        # A peer that is stopped at once cancels its calls; to the caller it is simply gone.
        code = grpc.StatusCode.UNAVAILABLE if error.code() == grpc.StatusCode.CANCELLED else error.code()
        if code == grpc.StatusCode.UNAVAILABLE:
            now, (first, last) = time.monotonic(), self._away
            self._away = (first if now - last < _PAUSE_SECONDS else now, now)
        return from_status(code, error.details() or "", tuple(error.trailing_metadata() or ()), self._title)


async def persist(
    attempt: Callable[[], Awaitable[ResponseT]],
    is_passing: Callable[[CiteproofError], bool] = lambda error: isinstance(error, Unavailable),
) -> ResponseT:
    """Repeat an idempotent `attempt` for as long as its failures are passing ones."""
    reported = False
    while True:
        try:
            return await attempt()
        except CiteproofError as error:
            if not is_passing(error):
                raise
            if not reported:
                _log.warning("Waiting: %s", error)
                reported = True
            await asyncio.sleep(_RETRY_SECONDS)
