"""This gateway's heartbeat, and through it the work that it owns."""

import asyncio
import contextvars
import logging
import time
import uuid
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from citeproof._errors import CiteproofError
from citeproof._runtime.liveness import BEAT_SECONDS, BREAK_SECONDS, SILENCE_SECONDS
from citeproof.persistence.v1.persistence_pb2 import HeartbeatRequest, Key, RetireRequest
from citeproof_gateway.peers import Peers

_log = logging.getLogger(__name__)


class Work(Protocol):
    def running(self) -> Collection[str]: ...
    def resume(self, key: Key) -> None: ...
    def abandon(self, work_id: str) -> None: ...


class Ownership:
    def __init__(self, peers: Peers, work: Work, *, takes_over: bool) -> None:
        self.owner = uuid.uuid4().hex
        self.takes_over = takes_over
        self._store = peers.store
        self._work = work
        self._wanted: Counter[str] = Counter()
        self._last_beat = -SILENCE_SECONDS
        self._beating: asyncio.Task[None] | None = None

    async def keep_beating(self) -> None:
        failing = False
        while True:
            next_at = time.monotonic() + BEAT_SECONDS
            try:
                await self._beat()
                if self.takes_over and failing:
                    _log.warning("The heartbeat gets through again")
                failing = False
            except CiteproofError as error:
                if self.takes_over and not failing:
                    _log.warning("No heartbeat: %s", error)
                failing = True
            await asyncio.sleep(next_at - time.monotonic())

    async def confirm(self) -> None:
        """Call before spending. After a gap in the beats it first learns what was lost, or raises if it can't."""
        fresh_enough = time.monotonic() - BREAK_SECONDS
        while self._last_beat < fresh_enough:
            await self._beat()

    @contextmanager
    def wanting(self, work_id: str) -> Iterator[None]:
        """While a caller waits for this work, take it over if its owner is silent."""
        self._wanted[work_id] += 1
        try:
            yield
        finally:
            self._wanted -= Counter([work_id])

    async def retire(self) -> None:
        with suppress(CiteproofError):  # silence has the same effect, later
            if self._beating:
                await self._beating
            await self._store.call(self._store.rpc.Retire, RetireRequest(owner=self.owner), BEAT_SECONDS)

    async def _beat(self) -> None:
        if self._beating is None or self._beating.done():
            self._beating = asyncio.create_task(self._exchange(), context=contextvars.Context())  # it is no caller's
        await asyncio.shield(self._beating)

    async def _exchange(self) -> None:
        # Taken first: work that starts while the beat is under way is not yet in its reply.
        sent, running = time.monotonic(), set(self._work.running())
        request = HeartbeatRequest(owner=self.owner, take_over_all=self.takes_over, take_over_ids=self._wanted)
        owned = (await self._store.call(self._store.rpc.Heartbeat, request, SILENCE_SECONDS)).owned
        for work_id in running - {key.id for key in owned}:
            self._work.abandon(work_id)
        for key in owned:
            if key.id not in running:
                self._work.resume(key)
        self._last_beat = sent
