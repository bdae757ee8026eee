"""The part of an analysis with `verify`: opening the cited pages, and having each answer judged."""

import asyncio
from collections.abc import Callable

from citeproof.citation.v1.citation_pb2 import ListStatementsRequest
from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof.gateway.v1.judgment_pb2 import VERDICT_UNCHECKED
from citeproof.judgment.v1.judgment_pb2 import Brand, JudgeAnswerRequest, JudgedAnswer
from citeproof.persistence.v1.persistence_pb2 import Record
from citeproof.provider.v1.provider_pb2 import Answer
from citeproof_common.errors import CiteproofError, message_of
from citeproof_common.messages import add_messages, msg, msg_plural
from citeproof_common.runtime.outages import retry
from citeproof_gateway.analyze.judging_calls import terms_of, through_outage
from citeproof_gateway.analyze.progress import Progress
from citeproof_gateway.peers import Peers
from citeproof_gateway.verify.answers import judge_answer
from citeproof_gateway.verify.sources import Pages, open_cited, supplied_sources


async def verify(progress: Progress, peers: Peers, on_change: Callable[[], None]) -> Pages:
    """Add the URL checks and the verdicts to the plan, and return the pages.

    Opening a page is its check, so none is fetched twice.
    """
    record = progress.record
    plan = record.plan
    answers = progress.successes
    pages = Pages()
    if not plan.skip_url_checks:
        supplied_urls = [source.url for source in plan.sources]
        # Whoever checks again wants the pages as they are now, and the cache may still hold an outage.
        pages = await retry(lambda: open_cited(answers, supplied_urls, peers, fresh=progress.is_reanalysis))
        del plan.checks[:]
        plan.checks.extend(pages.checks)
    pages.sources[:0] = supplied_sources(plan.sources)

    async def judge(answer: Answer) -> None:
        judged = await _judge_or_list(answer, pages, record, peers)
        _keep_from_earlier_check(judged, plan.judged[answer.engine])
        plan.judged[answer.engine].CopyFrom(judged)
        on_change()

    await asyncio.gather(*map(judge, answers))
    return pages


async def _judge_or_list(answer: Answer, pages: Pages, record: Record, peers: Peers) -> JudgedAnswer:
    """Return an answer's verdicts. If it can't be judged, return its statements as unchecked, with a warning."""
    template = JudgeAnswerRequest(
        terms=terms_of(record, record.plan.judge),
        question=record.analysis.query,
        brands=_brands(record.analysis),
        record_id=record.key.id,
        or_unchecked=True,
    )
    try:
        return await through_outage(lambda: judge_answer(answer, pages, template, peers), record, peers)
    except CiteproofError as error:
        request = ListStatementsRequest(answer=answer, checks=pages.checks)
        listed = await retry(lambda: peers.citation.call(peers.citation.rpc.ListStatements, request))
        warning = msg(
            "No statement was judged. {cause} To judge them, reanalyze {id} with verify.",
            cause=message_of(error),
            id=record.key.id,
        )
        add_messages(listed.unjudged, "warnings", [warning])
        return listed.unjudged


def _keep_from_earlier_check(judged: JudgedAnswer, earlier: JudgedAnswer) -> None:
    """Add what an earlier check of the same analysis cost, and its verdicts where this one reached none."""
    if earlier.cost_usd:
        judged.cost_usd += earlier.cost_usd
    checked_before = {(old.start, old.end): old for old in earlier.statements if old.verdict != VERDICT_UNCHECKED}
    kept = 0
    for statement in judged.statements:
        old = checked_before.get((statement.start, statement.end))
        if old and statement.verdict == VERDICT_UNCHECKED:
            statement.CopyFrom(old)
            kept += 1
    if kept:
        warning = msg_plural(
            "{count} sentence could not be checked this time, and keeps its earlier verdict.",
            "{count} sentences could not be checked this time, and keep their earlier verdicts.",
            kept,
        )
        add_messages(judged, "warnings", [warning])


def _brands(analysis: Analysis) -> list[Brand]:
    """Return the names of the user's brand, and then those of each rival."""
    own = Brand(names=[analysis.my_brand, *analysis.brand_aliases])
    return [own, *(Brand(names=[rival.name, *rival.aliases]) for rival in analysis.competitors)]
