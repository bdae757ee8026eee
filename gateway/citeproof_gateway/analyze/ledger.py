"""What a run reads and writes, on behalf of this gateway as its owner."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from citeproof._errors import CiteproofError, DeadlineExceeded, NotOwner, Unavailable
from citeproof._runtime.peer import persist
from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof.provider.v1.provider_pb2 import RawAnswer
from citeproof_gateway.peers import Peers

ResponseT = TypeVar("ResponseT")
_MAX_BATCH = 64


class Ledger:
    """Every call waits for persistence to come back. Writes raise `NotOwner` for work that is no longer ours."""

    def __init__(self, peers: Peers, owner: str) -> None:
        self._store = peers.store
        self._owner = owner
        self._unsaved: list[tuple[pb.Outcome, asyncio.Future[bool]]] = []
        self._saving: asyncio.Task[None] | None = None

    async def load(self, key: pb.Key) -> pb.Record:
        request = pb.GetAnalysisRequest(key=key)
        return (await _patiently(partial(self._store.call, self._store.rpc.GetAnalysis, request))).record

    async def save(self, key: pb.Key, raw: RawAnswer) -> None:
        """Answers that arrive during a commit share the next one, so the busier it is, the less each costs."""
        stored = asyncio.get_running_loop().create_future()
        self._unsaved.append((pb.Outcome(key=key, answer=raw), stored))
        if self._saving is None or self._saving.done():
            self._saving = asyncio.create_task(self._save_all())
        if not await stored:
            raise NotOwner(f"analysis {key.id} was taken over or deleted")

    async def finish(self, request: pb.FinishAnalysisRequest) -> None:
        request.owner = self._owner
        await _patiently(partial(self._store.call, self._store.rpc.FinishAnalysis, request))

    def close(self) -> None:
        if self._saving:
            self._saving.cancel()

    async def _save_all(self) -> None:
        while self._unsaved:
            batch, self._unsaved = self._unsaved[:_MAX_BATCH], self._unsaved[_MAX_BATCH:]
            request = pb.SaveAnswersRequest(owner=self._owner, outcomes=[outcome for outcome, _ in batch])
            lost = (await _patiently(partial(self._store.call, self._store.rpc.SaveAnswers, request))).lost_ids
            for outcome, stored in batch:
                if not stored.done():
                    stored.set_result(outcome.key.id not in lost)


async def _patiently(call: Callable[[], Awaitable[ResponseT]]) -> ResponseT:
    # Even through an internal error: to give up would drop answers that a later run would buy again.
    return await persist(call, (Unavailable, DeadlineExceeded, CiteproofError))
