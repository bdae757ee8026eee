"""The end of an analysis whose answers are in: finding its brands, checking its pages and facts, and scoring it."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress

from citeproof.citation.v1.citation_pb2 import ListLinksRequest
from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.provider.v1.provider_pb2 import CheckLinksRequest, RawAnswer
from citeproof_common.errors import CiteproofError, message_of
from citeproof_common.messages import msg, set_message
from citeproof_common.runtime.outages import retry
from citeproof_gateway.analyze.brands_and_facts import check_facts, find_brands
from citeproof_gateway.analyze.progress import Progress
from citeproof_gateway.analyze.verifying import verify
from citeproof_gateway.peers import Peers

_URL_CHECK_SECONDS = 2.9
_log = logging.getLogger(__name__)


async def conclude(progress: Progress, peers: Peers, on_change: Callable[[], None] = lambda: None) -> pb.Analysis:
    """Return the finished analysis. What is found on the way is also added to the record's plan."""
    record = progress.record
    if record.plan.brands_judge:
        await find_brands(progress, peers, on_change)
    pages = None
    if record.plan.judge:
        pages = await verify(progress, peers, on_change)
    elif not progress.is_reanalysis:  # a reanalysis keeps the checks of its original
        await _check_links(progress, peers)
    if record.plan.facts_judge:
        await check_facts(progress, pages, peers, on_change)
    scored = await retry(lambda: peers.citation.call(peers.citation.rpc.Score, progress.score_request()))
    return _mark_ended(record.analysis, scored.figures)


def conclude_with_error(analysis: pb.Analysis, error: Exception, paid: Iterable[RawAnswer] = ()) -> pb.Analysis:
    """Log why an analysis can't be finished, and return it as failed. It still shows what the `paid` answers cost."""
    _log.error("Analysis %s failed", analysis.id, exc_info=error)
    figures = pb.Analysis(
        results={
            raw.engine: pb.EngineResult(cost_usd=raw.cost_usd, error_kind=pb.ERROR_KIND_UNAVAILABLE) for raw in paid
        }
    )
    problem = msg(
        "The answers that arrived are stored, but the analysis could not be finished. {cause}", cause=message_of(error)
    )
    set_message(figures, "error", problem)
    return _mark_ended(analysis, figures)


def _mark_ended(analysis: pb.Analysis, figures: pb.Analysis) -> pb.Analysis:
    """Merge an unfinished analysis into its figures, and give the result its final status."""
    figures.MergeFrom(analysis)
    any_answered = figures.summary.successful_llms or figures.summary.not_shown_llms
    figures.status = pb.ANALYSIS_STATUS_COMPLETED if any_answered else pb.ANALYSIS_STATUS_FAILED
    figures.completed_at.GetCurrentTime()
    return figures


async def _check_links(progress: Progress, peers: Peers) -> None:
    """Find out which cited pages are alive, and add that to the plan."""
    plan = progress.record.plan
    if plan.skip_url_checks or not any(answer.openable for answer in progress.answers.values()):
        return
    request = ListLinksRequest(answers=progress.answers.values(), skip_urls=[source.url for source in plan.sources])
    listed = await retry(lambda: peers.citation.call(peers.citation.rpc.ListLinks, request))
    if not listed.links:
        return
    with suppress(CiteproofError):  # the pages are then UNCHECKED, which is true
        to_check = CheckLinksRequest(links=listed.links)
        checked = await peers.provider.call(peers.provider.rpc.CheckLinks, to_check, _URL_CHECK_SECONDS)
        plan.checks.extend(checked.checks)
