"""Letting a vendor call outlive its caller, so that whoever takes the work over need not pay again."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from citeproof.provider.v1.provider_pb2 import AskResponse

Ask = Callable[[Callable[[], None]], Coroutine[Any, Any, AskResponse]]
KEEP_SECONDS = 600


@dataclass(slots=True)
class _Call:
    task: "asyncio.Task[AskResponse] | None" = None
    sent: bool = False
    callers: int = 0

    def mark_sent(self) -> None:
        self.sent = True


class PaidCalls:
    def __init__(self) -> None:
        self._calls: dict[str, _Call] = {}

    async def once(self, call_id: str, ask: Ask) -> AskResponse:
        """Join the call with this id, or start it. `ask` is given a function to call when it starts to spend."""
        call = self._calls.setdefault(call_id, _Call())
        task = call.task = call.task or asyncio.create_task(ask(call.mark_sent))
        call.callers += 1
        hung_up = False
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            hung_up = True
            raise
        finally:
            call.callers -= 1
            if hung_up and call.sent:
                keep = asyncio.get_running_loop().call_later
                task.add_done_callback(lambda _: keep(KEEP_SECONDS, self._forget, call_id, call))
            elif not call.callers:
                task.cancel()  # if it is still waiting for its turn, it has cost nothing
                self._forget(call_id, call)

    async def close(self) -> None:
        tasks = [call.task for call in self._calls.values() if call.task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _forget(self, call_id: str, call: _Call) -> None:
        if self._calls.get(call_id) is call:
            del self._calls[call_id]
