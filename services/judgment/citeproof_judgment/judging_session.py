"""Judging the claims of one request: choosing the judge, falling back if the LLM fails, and counting the cost."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_LLM_FAILED
from citeproof.judgment.v1.judgment_pb2 import Terms
from citeproof_common.errors import CiteproofError, Unavailable, message_of
from citeproof_common.messages import UserMessage, get_message, join_messages, msg, set_message
from citeproof_common.runtime.llm import Llm
from citeproof_common.runtime.tasks import cancel_all
from citeproof_judgment.llm.client import LlmClient
from citeproof_judgment.llm.judge import LlmJudge
from citeproof_judgment.local.disclosure import DisclosureJudge
from citeproof_judgment.local.facts.judge import FactJudge
from citeproof_judgment.local.judge import LocalJudge
from citeproof_judgment.models.runner import ModelRunner
from citeproof_judgment.pipeline.claim_state import ClaimState
from citeproof_judgment.pipeline.index import Embed
from citeproof_judgment.pipeline.judge import Judge, JudgeFailed
from citeproof_judgment.pipeline.results import judgment_of
from citeproof_judgment.pipeline.steps import Pipeline, has_failed_step

ResultT = TypeVar("ResultT")
_MAX_CONCURRENT_LLM_CLAIMS = 8


class JudgingSession:
    """Judges one request's claims, and collects their warnings and their cost."""

    def __init__(self, terms: Terms, models: ModelRunner, llm: Llm) -> None:
        self._is_quick = terms.mode == pb.JUDGMENT_MODE_QUICK
        self._models = models
        self._identify_llm = llm.identity
        self._llm_client = LlmClient(llm, terms)
        self._llm_judge = LlmJudge(self._llm_client) if terms.judge == pb.JUDGE_LLM else None
        self._local_slot = asyncio.Semaphore(1)
        self._slots = asyncio.Semaphore(_MAX_CONCURRENT_LLM_CLAIMS) if self._llm_judge else self._local_slot
        # A dict keeps each warning once, in the order of arrival.
        self._warnings: dict[UserMessage, None] = {}

    @property
    def embed(self) -> Embed | None:
        """The embedding function that the judge searches with, or None if it searches by words alone."""
        return None if self._llm_judge else self._models.embed

    @property
    def cost_usd(self) -> float | None:
        return self._llm_client.cost_usd

    @property
    def warnings(self) -> list[UserMessage]:
        return [*self._warnings, *self._llm_client.warnings]

    def warn(self, *warnings: UserMessage) -> None:
        self._warnings.update(dict.fromkeys(warnings))

    async def judge_name(self) -> str:
        """Return the judge's model and mode, for caching verdicts. It is empty if the provider can't name the LLM."""
        try:
            model = await self._identify_llm() if self._llm_judge else "local"
        except CiteproofError:
            return ""
        mode = "quick" if self._is_quick else "deep"
        return f"{model}, {mode}"

    async def judge(self, state: ClaimState, on_step: Callable[[str], None] = lambda _: None) -> pb.Judgment:
        """Judge one claim. `on_step` is called with each step's letter as the step begins."""
        pipeline = Pipeline(state, self._llm_judge or self._local_judge(state), on_step)
        async with self._slots:
            try:
                await pipeline.run(quick=self._is_quick)
            except JudgeFailed as failure:
                pipeline = await self._fall_back_to_local_judge(pipeline, message_of(failure))
        if pipeline.judge is self._llm_judge and has_failed_step(pipeline.steps):
            self.warn(msg("The LLM failed in some steps, and rules were used in its place."))
        return await asyncio.to_thread(judgment_of, pipeline.state, pipeline.judge.kind, pipeline.steps)

    def _local_judge(self, state: ClaimState) -> Judge:
        if state.is_patent:
            return DisclosureJudge(self._models)
        return FactJudge(self._models) if state.is_fact_check else LocalJudge(state, self._models)

    async def _fall_back_to_local_judge(self, failed: Pipeline, failure: UserMessage) -> Pipeline:
        """Judge the claim again with the local judge, and record the LLM's failure in the step where it happened."""
        # Whoever chose an LLM did not ask for a download, so only models that are already here are used.
        if not await asyncio.to_thread(self._models.can_judge):
            raise self._no_fallback_error(failure)
        state = failed.state.fresh_copy()
        pipeline = Pipeline(state, self._local_judge(state), failed.on_step)
        async with self._local_slot:
            await pipeline.run(quick=self._is_quick)

        step = pipeline.steps[len(failed.steps) - 1]
        step.status = pb.STEP_STATUS_FAILED
        step.duration_ms += sum(failed_step.duration_ms for failed_step in failed.steps)
        detail = [failure, msg("The local judge did every step in its place."), get_message(step, "detail")]
        set_message(step, "detail", join_messages(detail))
        self.warn(join_messages([failure, msg("The local judge was used in its place.")]))
        return pipeline

    def _no_fallback_error(self, failure: UserMessage) -> Unavailable:
        sentences = [failure]
        if self.cost_usd:
            sentences.append(msg("${amount} was spent.", amount=f"{self.cost_usd:.4f}"))
        sentences.append(msg("Run `citeproof models pull`, so that the local judge can take over when the LLM fails."))
        return Unavailable(join_messages(sentences), reason=ERROR_REASON_LLM_FAILED)


async def gather_or_cancel(awaitables: Iterable[Awaitable[ResultT]]) -> list[ResultT]:
    """Return all the results, as `asyncio.gather` does. If one fails, cancel the rest, which might go on spending."""
    tasks = [asyncio.ensure_future(awaitable) for awaitable in awaitables]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await cancel_all(tasks)
