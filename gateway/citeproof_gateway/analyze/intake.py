"""From a request to the record of a new analysis. All that can be refused is refused here, before anything is paid."""

import asyncio
import copy
from collections.abc import Sequence

from google.protobuf.field_mask_pb2 import FieldMask

from citeproof.citation.v1.citation_pb2 import CheckTargetsRequest, CheckTargetsResponse, Targets
from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_PROCESSING, Analysis
from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_READ_ONLY, ERROR_REASON_STILL_PROCESSING
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest, ReanalyzeRequest
from citeproof.gateway.v1.judgment_pb2 import JUDGE_UNSPECIFIED, Document
from citeproof.judgment.v1.judgment_pb2 import CheckedFacts
from citeproof.persistence.v1.persistence_pb2 import Key, Plan, Record
from citeproof.provider.v1.provider_pb2 import PlanQuestionRequest, Question, RawAnswer
from citeproof_common.errors import FailedPrecondition, invalid, quoted
from citeproof_common.messages import add_messages, get_messages, msg
from citeproof_gateway.analyze import fact_sheets
from citeproof_gateway.analyze.inputs import last_judge
from citeproof_gateway.analyze.progress import Progress, read_progress, targets_of
from citeproof_gateway.peers import Peers
from citeproof_gateway.verify.choice import choose_judge, needs_judge

_REPLACEABLE_TARGETS = {"my_domain", "other_domains", "my_brand", "brand_aliases", "competitors"}


async def new_analysis(request: AnalyzeRequest, key: Key, peers: Peers, *, is_in_run: bool = False) -> Progress:
    """Check a request with the other services, and return its analysis, not yet stored.

    The facts of a monitor's run are not checked again, since they were when the monitor was saved.
    """
    targets = targets_of(request)
    to_check = CheckTargetsRequest(
        targets=targets,
        allowed_domains=request.allowed_domains,
        blocked_domains=request.blocked_domains,
        source_urls=[source.url for source in request.sources],
    )
    question = Question(
        query=request.query, locale=request.locale, models=request.models, search_depth=request.search_depth
    )
    to_plan = PlanQuestionRequest(question=question, engines=request.engines, has_answers=bool(request.answers))
    checked, planned = await asyncio.gather(
        peers.citation.call(peers.citation.rpc.CheckTargets, to_check),
        peers.provider.call(peers.provider.rpc.PlanQuestion, to_plan),
        return_exceptions=True,
    )
    # In a fixed order, so that a request with two faults always hears of the same one.
    if isinstance(checked, BaseException):
        raise checked
    if isinstance(planned, BaseException):
        raise planned
    planned.question.allowed_domains.extend(checked.allowed_domains)
    planned.question.blocked_domains.extend(checked.blocked_domains)
    # The query is stored with each text, since it chooses the answer in a file that holds a whole chat.
    supplied = [
        RawAnswer(engine=answer.engine, bodies=[answer.content.encode(), request.query.encode()], supplied=True)
        for answer in request.answers
    ]
    plan = Plan(question=planned.question, skip_url_checks=request.skip_url_checks, sources=request.sources)
    if is_in_run:
        plan.facts.extend(fact_sheets.library_sheet(document) for document in request.facts)
    elif request.facts:
        await _add_fact_sheets(plan, request.facts, key, checked, peers)
    await _choose_judges(plan, request, peers)
    analysis = _empty_analysis(key, plan, targets, checked, [*planned.engines, *(raw.engine for raw in supplied)])
    return await read_progress(Record(key=key, analysis=analysis, plan=plan, answers=supplied), peers)


async def new_reanalysis(request: ReanalyzeRequest, original: Record, key: Key, peers: Peers) -> Progress:
    """Return a new analysis that reuses a stored one's answers, and so costs nothing for them."""
    record = await _unscored_copy(request, original, key, peers)
    earlier = original.analysis
    record.analysis.reanalysis_of = original.key.id
    record.analysis.asked_at.CopyFrom(earlier.asked_at if earlier.HasField("asked_at") else earlier.created_at)
    plan = record.plan
    if request.verify:
        plan.judged.clear()
    if not plan.facts:
        plan.checked_facts.clear()
    for paid in (*plan.judged.values(), *plan.found_brands.values(), *plan.checked_facts.values(), *record.answers):
        paid.ClearField("cost_usd")
    return await read_progress(record, peers)


async def reopened_analysis(request: ReanalyzeRequest, original: Record, peers: Peers) -> Progress:
    """Return a stored analysis ready to be scored again in place. It keeps its id, its dates and what it cost."""
    if original.analysis.run_id:
        problem = msg(
            "Analysis {id} is in a monitor's history, and can't be changed. Reanalyze it as a new analysis.",
            id=original.key.id,
        )
        raise FailedPrecondition(problem, reason=ERROR_REASON_READ_ONLY)
    record = await _unscored_copy(request, original, original.key, peers)
    record.fingerprint = original.fingerprint
    kept = FieldMask(paths=["created_at", "asked_at", "reanalysis_of"])
    kept.MergeMessage(original.analysis, record.analysis)
    record.analysis.rescored_at.GetCurrentTime()
    return await read_progress(record, peers)


async def _unscored_copy(request: ReanalyzeRequest, original: Record, key: Key, peers: Peers) -> Record:
    """Return a record with a finished one's answers and plan, and the request's targets and judge."""
    if original.analysis.status == ANALYSIS_STATUS_PROCESSING:
        problem = msg(
            "Analysis {id} has not finished. Wait for it, or run `citeproof serve` if its gateway has stopped.",
            id=original.key.id,
        )
        raise FailedPrecondition(problem, reason=ERROR_REASON_STILL_PROCESSING)
    targets = _changed_targets(request, original.analysis)
    checked = await peers.citation.call(peers.citation.rpc.CheckTargets, CheckTargetsRequest(targets=targets))
    stored = {raw.engine for raw in original.answers}
    engines = [engine for engine in original.analysis.engines if engine in stored]
    plan = copy.deepcopy(original.plan)
    plan.earlier_judge = last_judge(plan)
    plan.ClearField("reopened_by")
    if request.facts or "facts" in request.replace_mask.paths or targets.my_brand != original.analysis.my_brand:
        _drop_facts(plan)
    if request.facts:
        fact_sheets.check_brand_is_given(targets.my_brand)
        await _add_fact_sheets(plan, request.facts, key, checked, peers)
    await _choose_judges(plan, request, peers)
    analysis = _empty_analysis(key, plan, targets, checked, engines)
    return Record(key=key, analysis=analysis, plan=plan, answers=original.answers)


async def _add_fact_sheets(
    plan: Plan, documents: Sequence[Document], key: Key, checked: CheckTargetsResponse, peers: Peers
) -> None:
    """Add a request's facts to the plan, and the warnings from reading them to those about its targets."""
    plan.facts.extend(await fact_sheets.open_fact_sheets(key.workspace, documents, peers))
    add_messages(checked, "warnings", await fact_sheets.check_readable(key.workspace, plan.facts, peers))


def _drop_facts(plan: Plan) -> None:
    """Take the facts and their checks out of a plan. What the checks cost stays, to be added to any new ones."""
    costs = {engine: checked.cost_usd for engine, checked in plan.checked_facts.items() if checked.cost_usd}
    plan.ClearField("facts")
    plan.ClearField("checked_facts")
    for engine, cost_usd in costs.items():
        plan.checked_facts[engine].CopyFrom(CheckedFacts(cost_usd=cost_usd, has_failed=True))


async def _choose_judges(plan: Plan, request: AnalyzeRequest | ReanalyzeRequest, peers: Peers) -> None:
    """Give a judge to each part of the work that a request asks for, and none to the others."""
    judge = await choose_judge(request, peers) if needs_judge(request) else JUDGE_UNSPECIFIED
    # Reading the pages again can change where a wrong fact came from, and a check that failed deserves another try.
    should_repeat = request.verify or any(checked.has_failed for checked in plan.checked_facts.values())
    checks_facts = bool(request.facts) or (should_repeat and bool(plan.facts))
    plan.judge = judge if request.verify else JUDGE_UNSPECIFIED
    plan.brands_judge = judge if request.find_brands else JUDGE_UNSPECIFIED
    plan.facts_judge = judge if checks_facts else JUDGE_UNSPECIFIED


def _changed_targets(request: ReanalyzeRequest, original: Analysis) -> Targets:
    """Return the original's targets, with the fields replaced that the request sets or names in its mask."""
    given = targets_of(request)
    targets = targets_of(original)
    masked = set(request.replace_mask.paths) - {"facts"}
    replaced = {field.name for field, _ in given.ListFields()} | masked
    if unknown := replaced - _REPLACEABLE_TARGETS:
        raise invalid("replaceMask", msg("{name} is not a field that can be replaced.", name=quoted(min(unknown))))
    if "my_brand" in replaced and given.my_brand != original.my_brand:
        replaced.add("brand_aliases")
    if "my_domain" in replaced and given.my_domain != original.my_domain:
        replaced.add("other_domains")
    FieldMask(paths=replaced).MergeMessage(given, targets, replace_repeated_field=True)
    return targets


def _empty_analysis(
    key: Key, plan: Plan, targets: Targets, checked: CheckTargetsResponse, engines: list[str]
) -> Analysis:
    analysis = Analysis(
        id=key.id,
        status=ANALYSIS_STATUS_PROCESSING,
        query=plan.question.query,
        my_domain=targets.my_domain,
        other_domains=targets.other_domains,
        my_brand=targets.my_brand,
        brand_aliases=targets.brand_aliases,
        competitors=checked.competitors,
        locale=plan.question.locale if plan.question.HasField("locale") else None,
        engines=engines,
        fact_documents=[sheet.source.name for sheet in plan.facts],
    )
    analysis.created_at.GetCurrentTime()
    add_messages(analysis, "warnings", get_messages(checked, "warnings"))
    return analysis
