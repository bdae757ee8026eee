"""From a stored analysis back to the request that would make it again."""

from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LOCAL, Judge
from citeproof.persistence.v1.persistence_pb2 import Plan, Record
from citeproof_gateway.analyze.fact_sheets import document_of


def request_of(record: Record) -> AnalyzeRequest:
    """Return the request that asks the same engines in the same way, and supplies the same answers."""
    analysis = record.analysis
    plan = record.plan
    supplied = {raw.engine: raw.bodies[0].decode() for raw in record.answers if raw.supplied}
    request = AnalyzeRequest(
        query=analysis.query,
        my_domain=analysis.my_domain,
        other_domains=analysis.other_domains,
        my_brand=analysis.my_brand,
        brand_aliases=analysis.brand_aliases,
        competitors=analysis.competitors,
        sources=plan.sources,
        allowed_domains=plan.question.allowed_domains,
        blocked_domains=plan.question.blocked_domains,
        models=plan.question.models,
        search_depth=plan.question.search_depth,
        skip_url_checks=plan.skip_url_checks,
        verify=bool(plan.judge or plan.judged),
        find_brands=bool(plan.brands_judge or plan.found_brands),
        facts=[document_of(sheet) for sheet in plan.facts],
    )
    for engine in analysis.engines:
        if engine in supplied:
            request.answers.add(engine=engine, content=supplied[engine])
        else:
            request.engines.append(engine)
    if plan.question.HasField("locale") and not plan.question.locale_inferred:
        request.locale.CopyFrom(plan.question.locale)
    # The LLM is the default while one is set. Naming it would make the request fail once there is none.
    if last_judge(plan) == JUDGE_LOCAL:
        request.judge = JUDGE_LOCAL
    return request


def last_judge(plan: Plan) -> Judge.ValueType:
    """Return the judge that last worked on an analysis, or UNSPECIFIED if none has."""
    return plan.judge or plan.brands_judge or plan.facts_judge or plan.earlier_judge
