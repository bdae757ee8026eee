"""A stored analysis: its page, its downloadable report, and scoring its answers again."""

from typing import Any

from markupsafe import Markup
from starlette.responses import Response

from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_PROCESSING, Analysis
from citeproof.gateway.v1.judgment_pb2 import JUDGE_UNSPECIFIED, Judge
from citeproof_app.brand_default import finds_brands_by_default
from citeproof_app.web import answers
from citeproof_app.web.page_request import PageRequest, download, go_to
from citeproof_app.web.pages import fact_inputs
from citeproof_app.web.pages.analysis_form import estimate_of, inputs_of
from citeproof_app.web.pages.target_inputs import engines_of, targets
from citeproof_app.web.routing import Routes
from citeproof_app.web.templating import STATIC
from citeproof_views import scored_for
from citeproof_views.analysis import all_brands, costs, engines, facts, headline, rivals, sources, statements
from citeproof_views.formats import percent
from citeproof_views.safe_text import file_name
from citeproof_views.verdicts import explain

routes = Routes()
_TARGET_FIELDS = ("my_domain", "other_domains", "my_brand", "brand_aliases", "competitors")


@routes.page("/analyses/{id}")
async def show(page_request: PageRequest) -> Response:
    analysis = await _get_analysis(page_request)
    return await page_request.page("analysis.html", **await page_values(page_request, analysis))


@routes.page("/analyses/{id}/report", is_download=True)
async def report(page_request: PageRequest) -> Response:
    """Download the analysis as one HTML file that needs nothing else."""
    analysis = await _get_analysis(page_request)
    style = Markup((STATIC / "style.css").read_text(encoding="utf-8"))
    page = await page_request.page("analysis_report.html", style=style, **template_values(analysis))
    name = file_name("analysis", f"{analysis.query.replace('/', ' ')}.html", "html")
    return download(name, bytes(page.body))


@routes.form("/analyses/{id}/verify", show)
async def verify(page_request: PageRequest) -> Response:
    """Open the cited pages as they are now, and judge the stored answers' sentences."""
    analysis = await _get_analysis(page_request)
    # A monitor's answer is shown for the monitor's present brands, which may not be those stored with it.
    shown = {field: getattr(analysis, field) for field in _TARGET_FIELDS}
    judge = await _earlier_judge(page_request, analysis)
    return await _reanalyze(page_request, analysis, pb.ReanalyzeRequest(verify=True, judge=judge, **shown))


@routes.page("/analyses/{id}/correct", is_form=True)
async def correction_form(page_request: PageRequest) -> Response:
    """Show the form that corrects the site, the brand and the rivals, and adds all brands and a fact check.

    The parameter `add` is "brands" or "facts" when the reader has come for those.
    """
    analysis = await _get_analysis(page_request)
    inputs = await inputs_of(page_request, analysis.id)
    setup = await engines_of(page_request)
    adding = page_request.query("add")
    lacks_brands = all_brands.are_missing(analysis)
    both = pb.AnalyzeRequest(find_brands=True, judge=inputs.judge)
    return await page_request.page(
        "analysis_correction.html",
        analysis=analysis,
        setup=setup,
        adding=adding,
        lacks_brands=lacks_brands,
        finds_brands=lacks_brands and (adding == "brands" or finds_brands_by_default(setup)),
        earlier_facts=inputs.facts,
        library=await fact_inputs.library_choices(page_request),
        cost_note=costs.describe_rescoring(await estimate_of(page_request, both, has_facts=True)),
    )


@routes.form("/analyses/{id}/correct", correction_form)
async def correct(page_request: PageRequest) -> Response:
    analysis = await _get_analysis(page_request)
    inputs = await inputs_of(page_request, analysis.id)
    request = pb.ReanalyzeRequest(
        **targets(page_request, analysis), find_brands=bool(page_request.text("findBrands")), judge=inputs.judge
    )
    added = await fact_inputs.added_facts(page_request)
    # The API drops the facts when the brand changes, but the form shows them as kept.
    if fact_inputs.changes_facts(page_request, added) or request.my_brand != inputs.my_brand:
        request.facts.extend(fact_inputs.all_facts(page_request, inputs.facts, added))
        request.replace_mask.paths.append("facts")
    return await _reanalyze(page_request, analysis, request)


@routes.form("/analyses/{id}/delete", show)
async def delete(page_request: PageRequest) -> Response:
    await page_request.call(page_request.rpc.analyses.DeleteAnalysis, pb.DeleteAnalysisRequest(id=page_request.path()))
    return go_to("/analyses")


async def page_values(page_request: PageRequest, analysis: Analysis) -> dict[str, Any]:
    """Return what analysis.html is rendered with: the analysis, and what checking its sentences would cost."""
    values = template_values(analysis)
    can_verify = bool(values["answered"]) and not values["is_running"]
    estimate = None
    if can_verify:
        judge = await _earlier_judge(page_request, analysis)
        estimate = await estimate_of(page_request, pb.AnalyzeRequest(verify=True, judge=judge))
    return {**values, "can_verify": can_verify, "estimate": estimate, "costs": costs}


def template_values(analysis: Analysis) -> dict[str, Any]:
    """Return what the page and the report share."""
    return {
        "analysis": analysis,
        "answered": list(engines.successful_results(analysis)),
        "brand_warnings": scored_for.warnings(analysis),
        "is_running": analysis.status == ANALYSIS_STATUS_PROCESSING,
        # The templates call the views themselves, so that the work is done off the event loop.
        "headline": headline,
        "all_brands": all_brands,
        "facts": facts,
        "engines": engines,
        "rivals": rivals,
        "sources": sources,
        "statements": statements,
        "explain": explain,
        "percent": percent,
        "answer_html": answers.of_engine,
    }


async def _reanalyze(page_request: PageRequest, analysis: Analysis, request: pb.ReanalyzeRequest) -> Response:
    """Score an analysis again in place, and go to it. One in a monitor's run can't be changed, so it is copied."""
    request.id = analysis.id
    request.replace_mask.paths.extend(_TARGET_FIELDS)  # so that an empty one clears what was stored
    request.in_place = not analysis.run_id
    request.request_id = page_request.request_id(request)
    # Scoring alone takes only a moment.
    request.background = request.verify or request.find_brands or bool(request.facts)
    response = await page_request.call(page_request.rpc.analyses.Reanalyze, request)
    return go_to(f"/analyses/{response.analysis.id}")


async def _earlier_judge(page_request: PageRequest, analysis: Analysis) -> Judge.ValueType:
    """Return the judge to check with again, so that text which was kept on this machine stays here."""
    summary = analysis.summary
    if not (summary.statement_count or summary.answers_with_brands or analysis.fact_documents):
        return JUDGE_UNSPECIFIED
    return (await inputs_of(page_request, analysis.id)).judge


async def _get_analysis(page_request: PageRequest) -> Analysis:
    request = pb.GetAnalysisRequest(id=page_request.path(), score_for_monitor=True)
    return (await page_request.call(page_request.rpc.analyses.GetAnalysis, request)).analysis
