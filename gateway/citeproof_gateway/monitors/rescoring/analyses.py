"""Adding what a monitor asks for to the plan of one stored analysis. No engine is asked and no page is opened."""

import copy
from typing import NamedTuple

from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.judgment.v1.judgment_pb2 import CheckedFacts, FoundBrands
from citeproof.persistence.v1.persistence_pb2 import Plan, Record
from citeproof.provider.v1.provider_pb2 import Answer, ReadAnswersRequest
from citeproof_common.messages import UserMessage, get_messages, join_messages, msg
from citeproof_gateway.analyze.brands_and_facts import FindingsT, check_facts, find_brands
from citeproof_gateway.analyze.fact_sheets import library_sheet
from citeproof_gateway.analyze.progress import Progress
from citeproof_gateway.monitors import findings
from citeproof_gateway.peers import Peers


class Rescored(NamedTuple):
    # The analysis with its new plan, or None if nothing was added.
    record: Record | None
    cost_usd: float
    # Why something is still lacking, if anything is.
    problem: UserMessage | None


async def rescore_analysis(stored: Record, monitor: Monitor, peers: Peers) -> Rescored:
    """Read an analysis's answers for what they lack. A failure is not added to the plan."""
    read = await peers.provider.call(peers.provider.rpc.ReadAnswers, ReadAnswersRequest(raws=stored.answers))
    answers = [answer for answer in read.answers if not answer.HasField("failure")]
    wanted = findings.wanted_by(monitor)
    lacking = {answer.engine: wanted.without(findings.found_in(stored, answer.engine)) for answer in answers}

    work = _working_copy(stored, monitor)
    await find_brands(_progress(work, [answer for answer in answers if lacking[answer.engine].has_brands]), peers)
    unchecked = [answer for answer in answers if lacking[answer.engine].facts_digest]
    await check_facts(_progress(work, unchecked), None, peers)

    results: list[FoundBrands | CheckedFacts] = [*work.plan.found_brands.values(), *work.plan.checked_facts.values()]
    cost_usd = sum(result.cost_usd for result in results)
    failures = [result for result in results if result.has_failed]
    problem = None
    if failures:
        stopped = msg("Rescoring stopped at analysis {id}.", id=stored.key.id)
        problem = join_messages([stopped, *get_messages(failures[0], "warnings")])
    plan = _with_successes(stored.plan, work.plan)
    return Rescored(Record(key=stored.key, plan=plan) if plan != stored.plan else None, cost_usd, problem)


def _working_copy(stored: Record, monitor: Monitor) -> Record:
    """Return an analysis for the monitor's brands and facts as they are now, in which nothing has been found yet."""
    analysis = Analysis(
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
    plan = Plan(
        checks=stored.plan.checks,
        brands_judge=monitor.rescoring.judge,
        facts_judge=monitor.rescoring.judge,
        facts=map(library_sheet, monitor.facts),
        checked_brand=monitor.my_brand,
    )
    return Record(key=stored.key, analysis=analysis, plan=plan)


def _progress(work: Record, answers: list[Answer]) -> Progress:
    return Progress(work, {answer.engine: answer for answer in answers})


def _with_successes(stored: Plan, found: Plan) -> Plan:
    """Return a stored plan with what has been found. Each answer keeps the cost that its run counted."""
    plan = copy.deepcopy(stored)
    for engine, brands in found.found_brands.items():
        if not brands.has_failed:
            _replace(plan.found_brands[engine], brands)
            plan.brands_judge = found.brands_judge
    # A plan has one list of facts for all its answers, so their checks are replaced together.
    if found.checked_facts and not any(checked.has_failed for checked in found.checked_facts.values()):
        for engine, checked in found.checked_facts.items():
            _replace(plan.checked_facts[engine], checked)
        del plan.facts[:]
        plan.MergeFrom(Plan(facts=found.facts, facts_judge=found.facts_judge, checked_brand=found.checked_brand))
    return plan


def _replace(stored: FindingsT, found: FindingsT) -> None:
    cost_usd = stored.cost_usd
    stored.CopyFrom(found)
    stored.ClearField("cost_usd")
    if cost_usd:
        stored.cost_usd = cost_usd
