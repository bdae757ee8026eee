"""An analysis as far as it has got, and how it looks to a caller."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from citeproof.citation.v1.citation_pb2 import ScoreRequest, Targets
from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_PROCESSING, ERROR_KIND_TIMEOUT, Analysis
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest, ReanalyzeRequest
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.persistence.v1.persistence_pb2 import GetAnalysisRequest, Key, Plan, Record
from citeproof.provider.v1.provider_pb2 import Answer, Failure, ReadAnswersRequest
from citeproof_common.errors import Unavailable
from citeproof_common.messages import msg, set_message
from citeproof_gateway.peers import Peers

_NOT_YET = Failure(kind=ERROR_KIND_TIMEOUT)
set_message(
    _NOT_YET,
    "message",
    msg("No answer came before the call's deadline. It is still awaited, so get the analysis again later."),
)


@dataclass(slots=True, weakref_slot=True)
class Progress:
    record: Record
    # The reading of each outcome that has arrived, by engine.
    answers: dict[str, Answer]
    # The finished analysis, once it is stored or that has taken too long.
    result: Analysis | None = None

    @property
    def finished(self) -> bool:
        return self.result is not None

    @property
    def pending(self) -> list[str]:
        """The engines that have not answered yet."""
        return [engine for engine in self.record.analysis.engines if engine not in self.answers]

    @property
    def successes(self) -> list[Answer]:
        """The answers that have arrived, without the failures."""
        return [answer for answer in self.answers.values() if not answer.HasField("failure")]

    @property
    def is_reanalysis(self) -> bool:
        """Whether stored answers are being scored again, in a new analysis or in place."""
        analysis = self.record.analysis
        return bool(analysis.reanalysis_of) or analysis.HasField("rescored_at")

    def score_request(self, *, pending_as_late: bool = False) -> ScoreRequest:
        """Return the request that scores what has arrived. `pending_as_late` counts the rest as timed out."""
        answers = [
            self.answers.get(engine) or Answer(engine=engine, failure=_NOT_YET)
            for engine in self.record.analysis.engines
            if pending_as_late or engine in self.answers
        ]
        request = request_to_score(answers, self.record.plan)
        request.targets.CopyFrom(targets_of(self.record.analysis))
        return request


def request_to_score(answers: Iterable[Answer], plan: Plan) -> ScoreRequest:
    """Return the request that scores answers with all that their plan has found of them. It has no targets yet."""
    return ScoreRequest(
        answers=answers,
        checks=plan.checks,
        judged=plan.judged,
        found_brands=plan.found_brands,
        checked_facts=plan.checked_facts,
    )


def targets_of(holder: Analysis | AnalyzeRequest | ReanalyzeRequest | Monitor) -> Targets:
    """Return the sites, the brand and the rivals that answers are scored for."""
    return Targets(
        my_domain=holder.my_domain,
        other_domains=holder.other_domains,
        my_brand=holder.my_brand,
        brand_aliases=holder.brand_aliases,
        competitors=holder.competitors,
        dismissed_brands=holder.dismissed_brands if isinstance(holder, Monitor) else (),
    )


async def load_record(key: Key, peers: Peers, *, with_answers: bool = False, request_id: str = "") -> Record:
    request = GetAnalysisRequest(key=key, with_answers=with_answers, request_id=request_id)
    reply = await peers.store.call(peers.store.rpc.GetAnalysis, request)
    return reply.record


async def read_progress(record: Record, peers: Peers) -> Progress:
    """Return how far a stored analysis has got. The provider reads the raw answers of an unfinished one."""
    if record.analysis.status != ANALYSIS_STATUS_PROCESSING:
        return Progress(record, {}, record.analysis)
    progress = Progress(record, {})
    if record.answers:
        read = await peers.provider.call(peers.provider.rpc.ReadAnswers, ReadAnswersRequest(raws=record.answers))
        progress.answers = {answer.engine: answer for answer in read.answers}
    return progress


async def snapshot(progress: Progress, peers: Peers, *, pending_as_late: bool = False) -> Analysis:
    """Return the analysis if it is finished, and else the figures for what has arrived."""
    if progress.result is not None:
        return progress.result
    analysis = Analysis(pending_engines=progress.pending)
    analysis.MergeFrom(progress.record.analysis)
    request = progress.score_request(pending_as_late=pending_as_late)
    with suppress(Unavailable):  # the work goes on, and its caller needs the id
        scored = await peers.citation.call(peers.citation.rpc.Score, request)
        analysis.MergeFrom(scored.figures)
    return analysis
