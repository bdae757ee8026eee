"""The parts of an analysis with `find_brands` or `facts`. Where one fails, the analysis goes on with a warning."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from citeproof.citation.v1.citation_pb2 import FindMentionsRequest
from citeproof.judgment.v1 import judgment_pb2 as pb
from citeproof.persistence.v1.persistence_pb2 import Record
from citeproof.provider.v1.provider_pb2 import Answer
from citeproof_common.errors import CiteproofError, message_of
from citeproof_common.messages import add_messages, get_messages, msg
from citeproof_gateway.analyze.judging_calls import terms_of, through_outage
from citeproof_gateway.analyze.progress import Progress, targets_of
from citeproof_gateway.peers import Peers
from citeproof_gateway.verify.answers import JUDGING_SECONDS, request_to_judge
from citeproof_gateway.verify.sources import Pages

FindingsT = TypeVar("FindingsT", pb.FoundBrands, pb.CheckedFacts)


async def find_brands(progress: Progress, peers: Peers, on_change: Callable[[], None] = lambda: None) -> None:
    """Add each answer's brands to the plan."""
    record = progress.record

    async def find(answer: Answer) -> None:
        try:
            found = await through_outage(lambda: _find_brands_in(answer, record, peers), record, peers)
        except CiteproofError as error:
            found = pb.FoundBrands(has_failed=True)
            add_messages(found, "warnings", [msg("Brands were not looked for. {cause}", cause=message_of(error))])
        earlier = record.plan.found_brands.get(answer.engine)
        record.plan.found_brands[answer.engine].CopyFrom(_after(earlier, found))
        on_change()

    await asyncio.gather(*map(find, progress.successes))


async def check_facts(
    progress: Progress, pages: Pages | None, peers: Peers, on_change: Callable[[], None] = lambda: None
) -> None:
    """Add each answer's fact checks to the plan. Wrong facts are traced through the cited `pages`, if there are any."""
    record = progress.record
    pages = pages or Pages(checks=list(record.plan.checks))

    async def check(answer: Answer) -> None:
        try:
            checked = await through_outage(lambda: _check_facts_in(answer, pages, record, peers), record, peers)
        except CiteproofError as error:
            checked = pb.CheckedFacts(has_failed=True)
            warning = msg("The answer was not checked against your facts. {cause}", cause=message_of(error))
            add_messages(checked, "warnings", [warning])
        earlier = record.plan.checked_facts.get(answer.engine)
        record.plan.checked_facts[answer.engine].CopyFrom(_after(earlier, checked))
        on_change()

    await asyncio.gather(*map(check, progress.successes))


async def _find_brands_in(answer: Answer, record: Record, peers: Peers) -> pb.FoundBrands:
    request = pb.FindBrandsRequest(
        terms=terms_of(record, record.plan.brands_judge),
        answer=answer.text,
        question=record.analysis.query,
        listed=await _listed_brands(answer, record, peers),
    )
    return (await peers.judgment.call(peers.judgment.rpc.FindBrands, request, JUDGING_SECONDS)).found


async def _check_facts_in(answer: Answer, pages: Pages, record: Record, peers: Peers) -> pb.CheckedFacts:
    analysis = record.analysis
    template = pb.JudgeAnswerRequest(
        terms=terms_of(record, record.plan.facts_judge),
        question=analysis.query,
        brands=await _listed_brands(answer, record, peers),
        record_id=record.key.id,
        or_unchecked=True,
    )
    asked_at = analysis.asked_at if analysis.HasField("asked_at") else analysis.created_at
    request = pb.CheckFactsRequest(
        answer=await request_to_judge(answer, pages, template, peers),
        facts=record.plan.facts,
        answered_on=asked_at.ToDatetime().date().isoformat(),
        found=record.plan.found_brands.get(answer.engine),
    )
    return (await peers.judgment.call(peers.judgment.rpc.CheckFacts, request, JUDGING_SECONDS)).checked


async def _listed_brands(answer: Answer, record: Record, peers: Peers) -> Sequence[pb.Brand]:
    """Return the user's brand and each rival, with where the answer names them."""
    request = FindMentionsRequest(targets=targets_of(record.analysis), answer=answer.text)
    return (await peers.citation.call(peers.citation.rpc.FindMentions, request)).brands


def _after(earlier: FindingsT | None, latest: FindingsT) -> FindingsT:
    """Return what to store of an answer that may have been read before. A failure does not replace a success."""
    if earlier is None:
        return latest
    cost_usd = earlier.cost_usd + latest.cost_usd
    if latest.has_failed and not earlier.has_failed:
        warnings = [*get_messages(latest, "warnings"), msg("What was found earlier is kept.")]
        latest.CopyFrom(earlier)
        latest.ClearField("warnings")
        latest.ClearField("warning_keys")
        add_messages(latest, "warnings", warnings)
    if cost_usd:
        latest.cost_usd = cost_usd
    return latest
