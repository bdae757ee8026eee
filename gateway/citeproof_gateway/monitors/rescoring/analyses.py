"""Adding what a monitor asks for to the plan of one stored analysis. No engine is asked and no page is opened."""

import copy
from typing import NamedTuple

from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.judgment.v1.judgment_pb2 import CheckedFacts, FoundBrands
from citeproof.persistence.v1.persistence_pb2 import Plan, Record
from citeproof.provider.v1.provider_pb2 import ReadAnswersRequest
from citeproof_common.errors import CiteproofError
from citeproof_common.messages import UserMessage, get_messages
from citeproof_common.runtime.outages import is_outage
from citeproof_gateway.analyze.brands_and_facts import FindingsT, check_facts, find_brands
from citeproof_gateway.analyze.fact_sheets import library_sheet
from citeproof_gateway.analyze.progress import Progress
from citeproof_gateway.monitors import findings
from citeproof_gateway.monitors.facts import with_distinct_names
from citeproof_gateway.peers import Peers


class Failure(NamedTuple):
    analysis_id: str
    causes: list[UserMessage]
    is_in_fact_check: bool = False


class Rescored(NamedTuple):
    # The analysis with its new plan, or None if nothing was added.
    record: Record | None
    cost_usd: float
    # Why something is still lacking, if anything is.
    failure: Failure | None


async def rescore_analysis(stored: Record, monitor: Monitor, peers: Peers) -> Rescored:
    """Read an analysis's answers for what they lack. A failure is not added to the plan."""
    try:
        read = await peers.provider.call(peers.provider.rpc.ReadAnswers, ReadAnswersRequest(raws=stored.answers))
    except CiteproofError as error:
        if is_outage(error):
            raise
        return Rescored(None, 0, Failure(stored.key.id, [error.message]))
    answers = [answer for answer in read.answers if not answer.HasField("failure")]
    wanted = findings.wanted_by(monitor)
    lacking = {answer.engine: wanted.without(findings.found_in(stored, answer.engine)) for answer in answers}

    plan = copy.deepcopy(stored.plan)
    analysis = _as_of_now(stored, monitor)
    unread = {answer.engine: answer for answer in answers if lacking[answer.engine].has_brands}
    unchecked = {answer.engine: answer for answer in answers if lacking[answer.engine].facts_digest}
    results: list[FoundBrands | CheckedFacts] = [
        *await _add_brands(plan, Progress(Record(key=stored.key, analysis=analysis), unread), monitor, peers),
        *await _add_checks(plan, Progress(Record(key=stored.key, analysis=analysis), unchecked), monitor, peers),
    ]
    failure = None
    if failed := next((result for result in results if result.has_failed), None):
        failure = Failure(stored.key.id, get_messages(failed, "warnings"), isinstance(failed, CheckedFacts))
    changed = Record(key=stored.key, plan=plan) if plan != stored.plan else None
    return Rescored(changed, sum(result.cost_usd for result in results), failure)


def _as_of_now(stored: Record, monitor: Monitor) -> Analysis:
    """Return what the judge needs to know of an analysis, with the monitor's brands as they are now."""
    return Analysis(
        id=stored.key.id,
        run_id=stored.analysis.run_id,
        query=stored.analysis.query,
        created_at=stored.analysis.created_at,  # the facts apply as they did then
        rescored_at=monitor.rescoring.started_at,
        my_brand=monitor.my_brand,
        brand_aliases=monitor.brand_aliases,
        my_domain=monitor.my_domain,
        competitors=monitor.competitors,
    )


async def _add_brands(plan: Plan, work: Progress, monitor: Monitor, peers: Peers) -> list[FoundBrands]:
    """Find the brands of the answers in `work`, add the successes to the plan, and return all the results."""
    scratch = work.record.plan
    scratch.brands_judge = monitor.rescoring.judge
    await find_brands(work, peers)
    for engine, found in scratch.found_brands.items():
        if not found.has_failed:
            _replace(plan.found_brands[engine], found)
            plan.brands_judge = scratch.brands_judge
    return list(scratch.found_brands.values())


async def _add_checks(plan: Plan, work: Progress, monitor: Monitor, peers: Peers) -> list[CheckedFacts]:
    """Check the answers in `work` against the facts, add the checks to the plan if none failed, and return them."""
    terms = Plan(
        facts=map(library_sheet, with_distinct_names(monitor.facts)),
        facts_judge=monitor.rescoring.judge,
        checked_brand=monitor.my_brand,
    )
    scratch = work.record.plan
    scratch.MergeFrom(terms)
    scratch.MergeFrom(Plan(checks=plan.checks, found_brands=plan.found_brands))
    await check_facts(work, None, peers)
    results = list(scratch.checked_facts.values())
    # A plan has one list of facts for all its answers, so their checks are replaced together.
    if results and not any(checked.has_failed for checked in results):
        for engine, checked in scratch.checked_facts.items():
            _replace(plan.checked_facts[engine], checked)
        del plan.facts[:]
        plan.MergeFrom(terms)
    return results


def _replace(stored: FindingsT, found: FindingsT) -> None:
    """Replace what was found in an answer. It keeps the cost that its run counted."""
    cost_usd = stored.cost_usd
    stored.CopyFrom(found)
    stored.ClearField("cost_usd")
    if cost_usd:
        stored.cost_usd = cost_usd
