"""The form that starts an analysis, and the estimate beside its button."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from google.protobuf.field_mask_pb2 import FieldMask
from starlette.responses import PlainTextResponse, Response

from citeproof.gateway.v1 import analysis_pb2
from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LOCAL, JUDGE_UNSPECIFIED
from citeproof_app import examples
from citeproof_app.brand_default import finds_brands_by_default
from citeproof_app.web.page_request import PageRequest, go_to
from citeproof_app.web.pages import fact_inputs
from citeproof_app.web.pages.target_inputs import engines_of, locales, targets
from citeproof_app.web.routing import Routes
from citeproof_app.web.starting import start_work
from citeproof_common.errors import CiteproofError, invalid
from citeproof_common.messages import get_message, msg
from citeproof_views.analysis import costs, headline

routes = Routes()
_MAX_RECENT = 6
# The form has no inputs for these. "Ask again" takes them from the earlier analysis.
_OTHER_SETTINGS = FieldMask(
    paths=["models", "search_depth", "allowed_domains", "blocked_domains", "sources", "skip_url_checks"]
)


@routes.page("/")
async def home(page_request: PageRequest) -> Response:
    """Show the form and the latest analyses. The parameter `like` names an analysis that fills the form in."""
    if not page_request.can_edit:  # a viewer has usually come for a monitor's report
        return go_to("/monitors")
    request = pb.ListAnalysesRequest(page_size=_MAX_RECENT)
    listed = await page_request.call_optional(page_request.call(page_request.rpc.analyses.ListAnalyses, request))
    setup = await engines_of(page_request)
    like_id = page_request.query("like") or page_request.text("like")
    if like_id:
        like = await inputs_of(page_request, like_id)
    else:
        like = pb.AnalyzeRequest(engines=setup.default_engines, verify=True)
    if page_request.form is None:
        # Engines that were asked along with pasted answers were chosen on purpose.
        preticked = [] if like.answers else list(like.engines)
        like.find_brands = like.find_brands or finds_brands_by_default(setup)
    else:
        preticked = page_request.texts("preticked")
        _read_cost_inputs(page_request, like)
    has_facts = bool(like.facts or page_request.text("factsText") or page_request.texts("factsLibrary"))
    problems = [
        get_message(finding, "detail") for finding in setup.findings if finding.state == pb.FINDING_STATE_PROBLEM
    ]
    is_provider_down = any(finding.subject == "provider" for finding in setup.findings)
    every_engine = pb.AnalyzeRequest(engines=setup.available_engines, models=like.models)
    return await page_request.page(
        "analyze.html",
        setup=setup,
        setup_problems=problems,
        is_keyless=not setup.available_engines and not is_provider_down,
        like=like,
        like_id=like_id,
        preticked=preticked,
        library=await fact_inputs.library_choices(page_request),
        has_facts=has_facts,
        estimate=await estimate_of(page_request, like, has_facts=has_facts),
        prices=await estimate_of(page_request, every_engine),
        listed=listed,
        headline=headline,
        costs=costs,
    )


@routes.form("/analyses", home)
async def create(page_request: PageRequest) -> Response:
    typed_locales = locales(page_request, "locale")
    if len(typed_locales) > 1:
        raise invalid("locale", msg("An analysis searches from one place. Give one locale, such as ko-KR."))
    like = await _earlier_inputs(page_request)
    request = pb.AnalyzeRequest(
        query=page_request.text("query"),
        answers=_pasted_answers(page_request),
        locale=typed_locales[0] if typed_locales else None,
        facts=fact_inputs.all_facts(page_request, like.facts, await fact_inputs.added_facts(page_request)),
        **targets(page_request, like),
    )
    _read_cost_inputs(page_request, request)
    _OTHER_SETTINGS.MergeMessage(like, request)
    # Given neither, the API would ask every engine.
    if request.query and not (request.engines or request.answers):
        raise invalid("answers", msg("Choose an engine, or paste an answer."))
    _refuse_unchosen_engines(page_request, request)
    return await _start(page_request, request)


@routes.form("/analyses/estimate", home)
async def estimate(page_request: PageRequest) -> Response:
    """Return the sentence beside the button. analyze.js asks for it whenever a box is ticked or unticked."""
    request = pb.AnalyzeRequest()
    _read_cost_inputs(page_request, request)
    _OTHER_SETTINGS.MergeMessage(await _earlier_inputs(page_request), request)
    estimated = await estimate_of(page_request, request, has_facts=bool(page_request.text("hasFacts")))
    return PlainTextResponse(costs.describe_estimate(estimated))


@routes.form("/analyses/example", home)
async def example(page_request: PageRequest) -> Response:
    request = examples.analysis(page_request.language)
    request.verify = True
    request.find_brands = True
    request.facts.append(examples.facts(page_request.language))
    request.judge = JUDGE_LOCAL
    return await _start(page_request, request)


async def estimate_of(
    page_request: PageRequest, request: pb.AnalyzeRequest, *, has_facts: bool = False
) -> pb.EstimateAnalysisResponse | None:
    """Return what a request's engines and judge would cost, or None if the gateway can't say."""
    to_estimate = pb.EstimateAnalysisRequest(
        engines=request.engines,
        models=request.models,
        verify=request.verify,
        find_brands=request.find_brands,
        has_facts=has_facts,
        judge=request.judge,
    )
    with suppress(CiteproofError):
        return await page_request.call(page_request.rpc.analyses.EstimateAnalysis, to_estimate)
    return None


async def inputs_of(page_request: PageRequest, analysis_id: str) -> pb.AnalyzeRequest:
    """Return the request that would make a stored analysis again."""
    request = pb.GetAnalysisInputsRequest(id=analysis_id)
    return (await page_request.call(page_request.rpc.analyses.GetAnalysisInputs, request)).request


async def _earlier_inputs(page_request: PageRequest) -> pb.AnalyzeRequest:
    """Return the request of the analysis that the posted form takes settings from, or an empty one."""
    like_id = page_request.text("like")
    return await inputs_of(page_request, like_id) if like_id else pb.AnalyzeRequest()


def _read_cost_inputs(page_request: PageRequest, request: pb.AnalyzeRequest) -> None:
    """Set a request's engines, judge and the judge's work as the form has them."""
    request.engines[:] = page_request.texts("engines")
    request.verify = bool(page_request.text("verify"))
    request.find_brands = bool(page_request.text("findBrands"))
    request.judge = JUDGE_LOCAL if page_request.text("localJudge") else JUDGE_UNSPECIFIED


def _pasted_answers(page_request: PageRequest) -> list[pb.SuppliedAnswer]:
    """Return the answers in the form, without the empty boxes. One without a label is named by its number."""
    answers: list[pb.SuppliedAnswer] = []
    boxes = zip(page_request.texts("label"), page_request.texts("answers"), strict=False)
    for index, (label, content) in enumerate(boxes):
        if content.strip():
            field = f"answers[{len(answers)}]"
            page_request.inputs_by_field[field] = ("answers", index)
            page_request.inputs_by_field[f"{field}.engine"] = ("label", index)
            answers.append(pb.SuppliedAnswer(engine=label.strip() or f"pasted-{index + 1}", content=content))
    return answers


def _refuse_unchosen_engines(page_request: PageRequest, request: pb.AnalyzeRequest) -> None:
    """Untick the engines and show the form again, if an answer was pasted and they are as the page had ticked them.

    This is for a browser without the script, which unticks them at the moment of pasting.
    """
    is_untouched = bool(request.engines) and set(request.engines) == set(page_request.texts("preticked"))
    if request.answers and is_untouched:
        page_request.replace_texts("engines", [])
        page_request.replace_texts("preticked", [])
        problem = msg(
            "Nothing was asked yet. You pasted an answer, so the engines are now unticked. "
            "Tick any that you want to pay for, and send the form again."
        )
        raise invalid("engines", problem)


async def _start(page_request: PageRequest, request: pb.AnalyzeRequest) -> Response:
    """Start an analysis in the background, and send the browser to its page."""
    analysis = await start_work(
        page_request,
        page_request.rpc.analyses.Analyze,
        request,
        work_of=lambda response: response.analysis,
        has_failed=partial(_has_failed, request.engines),
    )
    return go_to(f"/analyses/{analysis.id}")


def _has_failed(asked: Sequence[str], analysis: Analysis) -> bool:
    """Return whether an analysis failed, or was completed only by its pasted answers."""
    if analysis.status == analysis_pb2.ANALYSIS_STATUS_COMPLETED and asked:
        results = [analysis.results[engine] for engine in asked]
        return not any(result.success or result.error_kind == analysis_pb2.ERROR_KIND_NOT_SHOWN for result in results)
    return analysis.status == analysis_pb2.ANALYSIS_STATUS_FAILED
