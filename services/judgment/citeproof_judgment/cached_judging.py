"""Judging an answer's claims, and reusing the verdicts that were reached before."""

import asyncio
from collections.abc import Sequence

from citeproof.gateway.v1.judgment_pb2 import Judgment
from citeproof.judgment.v1.judgment_pb2 import JudgeAnswerRequest
from citeproof.persistence.v1.persistence_pb2 import Key
from citeproof_common.errors import CiteproofError, message_of
from citeproof_common.messages import UserMessage
from citeproof_judgment.judging_session import JudgingSession, gather_or_cancel
from citeproof_judgment.pipeline.claim_state import ClaimState
from citeproof_judgment.pipeline.steps import has_failed_step
from citeproof_judgment.storage.verdict_cache import VerdictCache, digest_of


class CachedJudging:
    def __init__(self, request: JudgeAnswerRequest, session: JudgingSession, cache: VerdictCache) -> None:
        self._record = Key(workspace=request.terms.workspace, id=request.record_id)
        self._may_leave_unjudged = request.or_unchecked
        self._session = session
        self._cache = cache
        # Why no judge is available. Once that is known, nothing more is tried.
        self.failure: UserMessage | None = None

    async def judge_all(self, states: Sequence[ClaimState]) -> list[Judgment | None]:
        """Return each claim's judgment, or None where `failure` left it out."""
        if not states:
            return []
        # Verdicts are cached only for a stored record, and only if the judge can be named.
        judge_name = await self._session.judge_name() if self._record.id else ""
        digests = await asyncio.to_thread(lambda: [digest_of(state, judge_name) for state in states])
        by_digest = dict(zip(digests, states, strict=True))
        judgments = await self._cache.get(self._record.workspace, by_digest) if judge_name else {}

        async def judge(digest: str) -> None:
            judgment = await self._judge(by_digest[digest])
            if judgment is None:
                return
            judgments[digest] = judgment
            # Each verdict is saved at once, so that a crash loses none that is paid for.
            if judge_name and not has_failed_step(judgment.steps):
                judgment.ClearField("steps")
                await self._cache.save(self._record, {digest: judgment})

        uncached = [digest for digest in by_digest if digest not in judgments]
        # The first claim is judged alone, so that an unavailable judge is discovered only once.
        for batch in (uncached[:1], uncached[1:]):
            await gather_or_cancel(map(judge, batch))
        return [judgments.get(digest) for digest in digests]

    async def _judge(self, state: ClaimState) -> Judgment | None:
        if self.failure:
            return None
        try:
            return await self._session.judge(state)
        except CiteproofError as error:
            if not self._may_leave_unjudged:
                raise
            self.failure = self.failure or message_of(error)
            return None
