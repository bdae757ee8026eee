"""Calling another service."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, Generic, TypeVar, cast

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from citeproof._errors import CiteproofError, Unavailable, from_status
from citeproof._runtime import telemetry
from citeproof._runtime.copies import Copies, Method
from citeproof._runtime.settings import Addresses, Environment
from citeproof._runtime.transport import Transport
from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_STOPPING

StubT = TypeVar("StubT")
RequestT = TypeVar("RequestT")
ResponseT = TypeVar("ResponseT")

DEADLINE_SECONDS = 120.0
_RETRY_SECONDS = 0.5
_PAUSE_SECONDS = 8
_log = logging.getLogger(__name__)


class Peer(Generic[StubT]):
    """A service, in one copy or several. Calls have a deadline, and fail with a `CiteproofError` that names it."""

    def __init__(self, name: str, environment: Environment, stub: Callable[[grpc.aio.Channel], StubT]) -> None:
        """The service is where the `environment` says, and is shown the certificate that it names."""
        self.name = name
        self._copies = Copies(Addresses.load(environment).of(name), Transport.load(environment))
        self.rpc = stub(cast("grpc.aio.Channel", self._copies))
        self._health: Any = health_pb2_grpc.HealthStub(cast("grpc.aio.Channel", self._copies))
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
        key: str = "",
    ) -> ResponseT:
        """Calls with one `key` go to one copy while it is up, and so find what it remembers."""
        with telemetry.made_call(self.name, request) as metadata:
            for copy, is_last in self._attempts(key):
                try:
                    response: ResponseT = await cast("Method", method).of_copy[copy](
                        request, timeout=deadline, metadata=metadata
                    )
                    break
                except grpc.aio.AioRpcError as error:
                    self._raise_unless_stopping(error, copy, is_last)
            return response

    async def stream(
        self,
        method: "grpc.aio.UnaryStreamMultiCallable[RequestT, ResponseT]",
        request: RequestT,
        deadline: float,
        key: str = "",
    ) -> AsyncGenerator[ResponseT, None]:
        with telemetry.made_call(self.name, request) as metadata:
            for copy, is_last in self._attempts(key):
                call = cast("Method", method).of_copy[copy](request, timeout=deadline, metadata=metadata)
                try:
                    async for response in call:
                        yield response
                    return
                except grpc.aio.AioRpcError as error:
                    self._raise_unless_stopping(error, copy, is_last)
                finally:
                    call.cancel()

    async def check_serving(self, deadline: float) -> None:
        """Raises unless some copy is."""
        problem: CiteproofError = Unavailable(f"the {self.name} service is not serving; its log says why")
        for copy in self._copies.in_order(self.name):
            try:
                reply = await self._health.Check.of_copy[copy](health_pb2.HealthCheckRequest(), timeout=deadline)
                if reply.status == health_pb2.HealthCheckResponse.SERVING:
                    return
            except grpc.aio.AioRpcError as error:
                problem = self._translated(error, copy)
        raise problem

    async def close(self) -> None:
        await self._copies.close()

    def _attempts(self, key: str) -> list[tuple[int, bool]]:
        """The first is tried again last, since its name may stand for several addresses."""
        order = self._copies.in_order(key)
        return [*((copy, False) for copy in order), (order[0], True)]

    def _raise_unless_stopping(self, error: grpc.aio.AioRpcError, copy: int, is_last: bool) -> None:
        problem = self._translated(error, copy)
        if problem.reason == ERROR_REASON_STOPPING and not is_last:
            return
        if isinstance(problem, Unavailable):
            now, (first, last) = time.monotonic(), self._away
            self._away = (first if now - last < _PAUSE_SECONDS else now, now)
        raise problem from None

    def _translated(self, error: grpc.aio.AioRpcError, copy: int) -> CiteproofError:
        # A peer that is stopped at once cancels its calls; to the caller it is simply gone.
        code = grpc.StatusCode.UNAVAILABLE if error.code() == grpc.StatusCode.CANCELLED else error.code()
        title = f"the {self.name} service at {self._copies.addresses[copy]}"
        return from_status(code, error.details() or "", tuple(error.trailing_metadata() or ()), title)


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
