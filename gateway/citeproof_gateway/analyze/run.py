"""Carrying one analysis from its stored record to its stored result, whoever is or is not waiting for it."""

import asyncio
import logging
from contextlib import aclosing, suppress

from citeproof._errors import CiteproofError, NotFound, NotOwner
from citeproof._runtime import telemetry
from citeproof._runtime.peer import persist
from citeproof.citation.v1.citation_pb2 import ListLinksRequest
from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.persistence.v1.persistence_pb2 import FinishAnalysisRequest, Key, Record
from citeproof.provider.v1.provider_pb2 import AskRequest, CheckLinksRequest
from citeproof_gateway.analyze.ledger import Ledger
from citeproof_gateway.analyze.progress import Progress, read_progress
from citeproof_gateway.analyze.verifying import verify
from citeproof_gateway.ownership import Ownership
from citeproof_gateway.peers import Peers

# The provider bounds an engine's own time; this also has to cover the wait for a turn.
_ASK_SECONDS = 6 * 3600
_URL_CHECK_SECONDS = 2.9
_log = logging.getLogger(__name__)


class Run:
    def __init__(self, key: Key, progress: Progress | None, peers: Peers, ownership: Ownership, ledger: Ledger) -> None:
        """Without `progress`, it starts from what is stored."""
        self.progress = progress
        # Set, and replaced, whenever `progress` changes or the run ends.
        self.changed = asyncio.Event()
        self._key = key
        self._peers = peers
        self._ownership = ownership
        self._ledger = ledger
        self.task = asyncio.create_task(self._run())
        self.task.add_done_callback(lambda _: self._announce())

    async def charge_sent(self) -> None:
        """For a run that was stopped: the answers on their way are paid for all the same."""
        if not (self.progress and self.progress.pending):
            return
        provider, request = (
            self._peers.provider,
            AskRequest(engines=self.progress.pending, call_id=self._key.id, only_sent=True),
        )
        with suppress(CiteproofError):  # they went with the provider
            async with aclosing(provider.stream(provider.rpc.Ask, request, _ASK_SECONDS)) as outcomes:
                async for outcome in outcomes:
                    await self._ledger.save(self._key, outcome.raw)

    def _announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    async def _run(self) -> None:
        # A root when it was taken over, and no caller is waiting.
        span = telemetry.Span(name="analysis", details={"citeproof.analysis.id": self._key.id}, may_be_root=True)
        with telemetry.traced(span), suppress(NotOwner, NotFound):  # it was taken over or deleted
            record = self.progress.record if self.progress else await self._ledger.load(self._key)
            if record.analysis.status != pb.ANALYSIS_STATUS_PROCESSING:
                return
            figures = await self._figures_or_error(record)
            finish = FinishAnalysisRequest(key=self._key, analysis=figures, plan=record.plan)
            result = finish.analysis
            result.MergeFrom(record.analysis)
            answered = result.summary.successful_llms
            result.status = pb.ANALYSIS_STATUS_COMPLETED if answered else pb.ANALYSIS_STATUS_FAILED
            result.completed_at.GetCurrentTime()
            await self._ledger.finish(finish)
            if self.progress:
                self.progress.result = result

    async def _figures_or_error(self, record: Record) -> pb.Analysis:
        saving: list[asyncio.Future[None]] = []
        try:
            progress = self.progress = self.progress or await persist(lambda: read_progress(record, self._peers))
            self._announce()
            await persist(lambda: self._ask(progress, saving))
            if record.plan.judge:
                await verify(progress, self._peers, self._announce)
            elif not record.analysis.reanalysis_of:  # whose plan holds the original's checks
                await self._check_links(progress)
            citation = self._peers.citation
            figures = (await persist(lambda: citation.call(citation.rpc.Score, progress.score_request()))).figures
        except Exception as error:
            # Trying again would fail again, and nothing may stay PROCESSING.
            _log.exception("Analysis %s failed", self._key.id)
            figures = pb.Analysis(
                error=f"The answers that arrived are stored, but the analysis could not be finished: {error}"
            )
        for saved in saving:
            await saved
        return figures

    async def _ask(self, progress: Progress, saving: list[asyncio.Future[None]]) -> None:
        """Our own outage is not an engine's outcome, so it raises, and can be called again for those still pending."""
        if not progress.pending:
            return
        await self._ownership.confirm()
        provider = self._peers.provider
        request = AskRequest(engines=progress.pending, question=progress.record.plan.question, call_id=self._key.id)
        async with aclosing(provider.stream(provider.rpc.Ask, request, _ASK_SECONDS)) as outcomes:
            async for outcome in outcomes:
                saving.append(self._ledger.save(self._key, outcome.raw))
                progress.answers[outcome.answer.engine] = outcome.answer
                self._announce()

    async def _check_links(self, progress: Progress) -> None:
        plan, citation, provider = progress.record.plan, self._peers.citation, self._peers.provider
        if plan.skip_url_checks or not any(answer.openable for answer in progress.answers.values()):
            return
        listing = ListLinksRequest(answers=progress.answers.values(), skip_urls=[each.url for each in plan.sources])
        if links := (await persist(lambda: citation.call(citation.rpc.ListLinks, listing))).links:
            with suppress(CiteproofError):  # the pages are then UNCHECKED, which is true
                checked = await provider.call(
                    provider.rpc.CheckLinks, CheckLinksRequest(links=links), _URL_CHECK_SECONDS
                )
                plan.checks.extend(checked.checks)
