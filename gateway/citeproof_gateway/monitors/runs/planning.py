"""Planning a run: what it will ask, in which order, and what that should cost."""

import copy
import random
from collections.abc import Mapping
from datetime import datetime

from citeproof.gateway.v1.analysis_pb2 import ERROR_KIND_NOT_CONFIGURED
from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_NO_ENGINE
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM
from citeproof.gateway.v1.monitor_pb2 import RUN_STATUS_RUNNING, Monitor, Run, RunEngine, RunEstimate
from citeproof.persistence.v1.persistence_pb2 import Job, JobPart, JobRecord, RunPlan, RunState
from citeproof_common.dates import timestamp
from citeproof_common.errors import FailedPrecondition
from citeproof_common.messages import add_messages, get_messages, join_messages, msg
from citeproof_common.text.locales import locale_name
from citeproof_gateway.engine_prices import describe_engines, estimate_answer
from citeproof_gateway.monitors import facts, findings, intake
from citeproof_gateway.monitors.store import PLAN_PART, MonitorStore, question_at
from citeproof_gateway.verify.choice import choose_judge, needs_judge
from citeproof_views.formats import exact_usd

_RUNS_FOR_COSTS = 10
# This part belongs to the monitor and outlasts its runs, so that no run number is given twice.
_LAST_NUMBER_PART = "last run"


async def estimate(monitor: Monitor, store: MonitorStore) -> RunEstimate:
    """Return a run's size and expected cost, with warnings about its judge and its budget."""
    priced_by = await _runs_to_price_by(monitor, store)
    result = await _estimate_costs(monitor, priced_by, store)
    if await _pays_for_judging(monitor, store) and not await _includes_judging(result, priced_by, monitor, store):
        add_messages(result, "warnings", [msg("What an LLM judge costs is known only after a run.")])
    if monitor.HasField("budget_usd") and result.cost_usd > monitor.budget_usd:
        budget = exact_usd(monitor.budget_usd)
        share = f"{monitor.budget_usd / result.cost_usd:.0%}"
        warning = msg("The budget of {budget} may cover only about {share} of a run.", budget=budget, share=share)
        add_messages(result, "warnings", [warning])
    return result


async def _pays_for_judging(monitor: Monitor, store: MonitorStore) -> bool:
    if not needs_judge(monitor):
        return False
    judge = monitor.judge or await choose_judge(intake.request_for(monitor, "", None), store.peers)
    return judge == JUDGE_LLM


async def _includes_judging(
    costs: RunEstimate, priced_by: Mapping[str, Run], monitor: Monitor, store: MonitorStore
) -> bool:
    """Return whether every engine's cost is from a run in which the LLM did all that the monitor asks for now."""
    if not all(engine.is_measured for engine in costs.engines):
        return False
    for run_id in {priced_by[engine.engine].id for engine in costs.engines}:
        planned = (await store.plan(run_id)).monitor
        if planned.judge != JUDGE_LLM or not _judged_parts(monitor) <= _judged_parts(planned):
            return False
    return True


def _judged_parts(monitor: Monitor) -> set[str]:
    return {field for field in ("verify", "find_brands", "facts") if getattr(monitor, field)}


async def _runs_to_price_by(monitor: Monitor, store: MonitorStore) -> dict[str, Run]:
    """Return for each engine the latest run in which it answered at a cost."""
    runs = await store.last_runs(monitor.id, _RUNS_FOR_COSTS) if monitor.id else []
    return {
        engine.engine: run
        for run in reversed(runs)
        for engine in run.engines
        if engine.cost_usd and engine.asked > engine.failed
    }


async def _estimate_costs(monitor: Monitor, priced_by: Mapping[str, Run], store: MonitorStore) -> RunEstimate:
    """Price each engine by its run in `priced_by` if its current model answered there, or else by list prices."""
    measured = {name: engine for name, run in priced_by.items() for engine in run.engines if engine.engine == name}
    described = (await describe_engines(monitor.models, store.peers)).engines
    result = RunEstimate(analyses=intake.analyses_per_run(monitor))
    for name in await intake.engines_of(monitor, store.peers):
        engine = described[name]
        if not engine.has_key:
            add_messages(result, "warnings", [msg("{engine} has no key, so it will not be asked.", engine=name)])
            continue
        result.engines.append(estimate_answer(name, engine, measured.get(name)))
        if engine.requests_per_minute:
            result.least_minutes = max(result.least_minutes, result.analyses / engine.requests_per_minute)
        if not engine.has_price:
            model = engine.model
            warning = msg(
                "No price is known for {model}, so costs and the budget count only its searches.", model=model
            )
            add_messages(result, "warnings", [warning])
    result.cost_usd = round(result.analyses * sum(engine.answer_usd for engine in result.engines), 4)
    return result


async def plan_next_run(monitor: Monitor, last_run: Run | None, store: MonitorStore) -> Job:
    """Return the job for a monitor's next run, with its engines and its judge fixed as they are now."""
    costs = await _estimate_costs(monitor, await _runs_to_price_by(monitor, store), store)
    if not costs.engines:
        advice = msg("Set a key, or edit the monitor and choose an engine that has one.")
        problem = join_messages([*get_messages(costs, "warnings"), advice])
        raise FailedPrecondition(problem, reason=ERROR_REASON_NO_ENGINE)
    intake.check_size(monitor, len(costs.engines))
    planned = copy.deepcopy(monitor)
    planned.engines[:] = [engine.engine for engine in costs.engines]
    planned.webhook_secret = ""
    planned.ClearField("rescoring")
    if needs_judge(monitor):
        planned.judge = await choose_judge(intake.request_for(monitor, "", None), store.peers)
    counter = JobPart(job_id=monitor.id, name=_LAST_NUMBER_PART)
    last_number = last_run.number if last_run else int((await store.parts([counter]))[0] or 0)
    job = new_run_job(planned, last_number + 1, datetime.now().astimezone(), costs)
    job.document_ids.extend(facts.document_ids(planned))  # an edit may take them from the monitor while the run goes on
    _note_engines_without_keys(job.record.run, monitor, last_run)
    counter.content = str(last_number + 1).encode()
    job.parts.append(counter)
    if last_run:
        before = {query.text for query in (await store.plan(last_run.id)).monitor.queries}
        after = {query.text for query in monitor.queries}
        job.record.run.queries_added = len(after - before)
        job.record.run.queries_removed = len(before - after)
    return job


def _note_engines_without_keys(run: Run, monitor: Monitor, last_run: Run | None) -> None:
    """Mark as lost the engines that a run can't ask, though the monitor names them or its last run had them.

    One that was in the last run stays in this one too. Its answers then count as missing, which moves no figure.
    """
    to_ask = {engine.engine for engine in run.engines}
    in_last_run = [engine.engine for engine in last_run.engines] if last_run else []
    for name in monitor.engines or in_last_run:
        if name in to_ask:
            continue
        run.lost_engines.append(name)
        if name in in_last_run:
            run.engines.add(engine=name, stopped_for=ERROR_KIND_NOT_CONFIGURED)
        if not monitor.engines:
            warning = msg(
                "{engine} no longer has a key. Set its key, or edit the monitor and name the engines to ask.",
                engine=name,
            )
            add_messages(run, "warnings", [warning])


def new_run_job(monitor: Monitor, number: int, began: datetime, costs: RunEstimate) -> Job:
    """Return a run with its plan, ready to store. Its id holds its number, so of two that race only one is stored."""
    run = Run(
        id=f"{monitor.id}-{number}",
        monitor_id=monitor.id,
        number=number,
        status=RUN_STATUS_RUNNING,
        total=intake.analyses_per_run(monitor),
        locales=[locale_name(locale) for locale in monitor.locales],
        engines=[RunEngine(engine=engine) for engine in monitor.engines],
        created_at=timestamp(began),
        updated_at=timestamp(began),
    )
    findings.begin_run(run, monitor)
    add_messages(run, "warnings", get_messages(costs, "warnings"))
    plan = RunPlan(monitor=monitor, expected_usd={engine.engine: engine.answer_usd for engine in costs.engines})
    # Each run shuffles the queries, so that a budget does not always cut the same ones off.
    del plan.monitor.queries[:]
    plan.monitor.queries.extend(random.Random(run.id).sample(list(monitor.queries), len(monitor.queries)))
    plan_part = JobPart(job_id=run.id, name=PLAN_PART, content=plan.SerializeToString())
    state = RunState(generation=run.created_at.ToMicroseconds())
    return Job(record=JobRecord(run=run, run_state=state), parts=[plan_part])


def request_at(monitor: Monitor, number: int) -> AnalyzeRequest:
    """Return the request for a run's numbered analysis."""
    return intake.request_for(monitor, *question_at(monitor, number))
