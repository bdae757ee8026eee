"""The steps of one analysis, from its stored record to its stored result."""

import asyncio
import copy
from functools import partial

from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_PROCESSING, Analysis
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM
from citeproof.persistence.v1.persistence_pb2 import FinishAnalysisRequest, Record
from citeproof.provider.v1.provider_pb2 import AskRequest
from citeproof_common.messages import add_messages, msg
from citeproof_common.runtime.outages import retry
from citeproof_gateway.analyze.asking import EngineAsker
from citeproof_gateway.analyze.concluding import conclude, conclude_with_error
from citeproof_gateway.analyze.progress import Progress, load_record, read_progress
from citeproof_gateway.analyze.writer import AnalysisWriter
from citeproof_gateway.peers import Peers
from citeproof_gateway.work.lifecycle import ActiveWork
from citeproof_gateway.work.ownership import LeftForNextGateway, Ownership

# How long a caller waits for a result to be stored. It is long enough for persistence to be restarted.
_STORING_SECONDS = 5
_NOT_STORED = msg("This answer is not stored yet, since the database can't be written. It will be once that is back.")


class AnalysisRun:
    def __init__(
        self,
        work: ActiveWork[Progress],
        peers: Peers,
        ownership: Ownership,
        asker: EngineAsker,
        writer: AnalysisWriter,
        llm_turns: asyncio.Semaphore,
    ) -> None:
        self._work = work
        self._peers = peers
        self._ownership = ownership
        self._asker = asker
        self._writer = writer
        self._llm_turns = llm_turns
        self._answer_writes: list[asyncio.Future[None]] = []

    async def run(self) -> None:
        if self._work.latest:
            record = self._work.latest.state.record
        else:
            # This read is retried like a write of paid work, since the record may hold paid answers.
            record = await self._peers.pending_writes.store(partial(load_record, self._work.key, self._peers))
        if record.analysis.status != ANALYSIS_STATUS_PROCESSING:
            return
        try:
            result = await self._ask_and_conclude(record)
        except LeftForNextGateway:
            await asyncio.gather(*self._answer_writes)
            return
        except Exception as error:  # trying again would fail again, and nothing may stay PROCESSING
            result = conclude_with_error(record.analysis, error)
        await self._store(record, result)

    async def _ask_and_conclude(self, record: Record) -> Analysis:
        if self._work.latest:
            progress = self._work.latest.state
        else:
            progress = await retry(lambda: read_progress(record, self._peers))
            self._work.publish(progress)
        # An outage of our own is no engine's outcome, so the engines that are still pending are asked again.
        await retry(lambda: self._ask_pending_engines(progress))
        if JUDGE_LLM not in (record.plan.judge, record.plan.brands_judge, record.plan.facts_judge):
            return await self._conclude(progress)
        is_queued = self._llm_turns.locked()
        async with self._llm_turns:
            if is_queued:
                self._ownership.check_not_stopping()
            return await self._conclude(progress)

    async def _conclude(self, progress: Progress) -> Analysis:
        return await conclude(progress, self._peers, on_change=lambda: self._work.publish(progress))

    async def _ask_pending_engines(self, progress: Progress) -> None:
        if not progress.pending:
            return
        await self._ownership.confirm()
        key = self._work.key
        request = AskRequest(engines=progress.pending, question=progress.record.plan.question, call_id=key.id)
        async with await self._asker.ask(key.workspace, request) as outcomes:
            async for outcome in outcomes:
                self._answer_writes.append(self._writer.save_answer(key, outcome.raw))
                progress.answers[outcome.answer.engine] = outcome.answer
                self._work.publish(progress)

    async def _store(self, record: Record, result: Analysis) -> None:
        """Store the result after its answers. If that takes long, give it to the followers with a warning."""
        timer = asyncio.get_running_loop().call_later(_STORING_SECONDS, self._publish_unstored, result)
        try:
            for write in self._answer_writes:
                await write
            await self._writer.save_result(FinishAnalysisRequest(key=self._work.key, analysis=result, plan=record.plan))
        finally:
            timer.cancel()
        self._publish_result(result)

    def _publish_unstored(self, result: Analysis) -> None:
        with_warnings = copy.deepcopy(result)
        for engine_result in with_warnings.results.values():
            add_messages(engine_result, "warnings", [_NOT_STORED])
        self._publish_result(with_warnings)

    def _publish_result(self, result: Analysis) -> None:
        if self._work.latest:
            progress = self._work.latest.state
            progress.result = result
            self._work.publish(progress)
