"""Letting a vendor call outlive its caller, so that whoever takes the work over need not pay again."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Mapping
from typing import Any

from citeproof.provider.v1.provider_pb2 import AskResponse

# Takes a function to call when it starts to spend.
Ask = Callable[[Callable[[], None]], Coroutine[Any, Any, AskResponse]]
KEEP_SECONDS = 600


class _Call:
    def __init__(self, ask: Ask) -> None:
        self.sent = False
        self.callers = 0
        self.task = asyncio.create_task(ask(self._mark_sent))

    def _mark_sent(self) -> None:
        self.sent = True


class PaidCalls:
    def __init__(self) -> None:
        self._calls: dict[str, _Call] = {}

    async def outcomes(self, asks: Mapping[str, Ask]) -> AsyncGenerator[AskResponse, None]:
        """Join the call with each id, or start it, and yield the outcomes as they come."""
        awaited = {call_id: self._join(call_id, ask) for call_id, ask in asks.items()}
        try:
            while awaited:
                await asyncio.wait([call.task for call in awaited.values()], return_when=asyncio.FIRST_COMPLETED)
                for call_id, call in list(awaited.items()):
                    if call.task.done():
                        yield call.task.result()
                        self._leave(call_id, awaited.pop(call_id), delivered=True)
        finally:
            for call_id, call in awaited.items():
                self._leave(call_id, call, delivered=False)

    async def close(self) -> None:
        tasks = [call.task for call in self._calls.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _join(self, call_id: str, ask: Ask) -> _Call:
        call = self._calls[call_id] = self._calls.get(call_id) or _Call(ask)
        call.callers += 1
        return call

    def _leave(self, call_id: str, call: _Call, *, delivered: bool) -> None:
        call.callers -= 1
        if call.sent and not delivered:
            later = asyncio.get_running_loop().call_later
            call.task.add_done_callback(lambda _: later(KEEP_SECONDS, self._forget, call_id, call))
        elif not call.callers:
            call.task.cancel()  # if it is still waiting for its turn, it has cost nothing
            self._forget(call_id, call)

    def _forget(self, call_id: str, call: _Call) -> None:
        if self._calls.get(call_id) is call:
            del self._calls[call_id]
