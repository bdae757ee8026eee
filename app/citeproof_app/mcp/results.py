"""What the tools `verify`, `report`, `chart` and `research` return."""

from collections.abc import Mapping, Sequence

import citeproof as api
from citeproof.gateway.v1 import judgment_pb2, report_pb2
from citeproof.gateway.v1.chart_pb2 import Cell, Chart, PatentClaim
from citeproof.gateway.v1.gateway_pb2 import VerifyClaimsResponse
from citeproof.gateway.v1.monitor_service_pb2 import MonitorOverview
from citeproof.gateway.v1.research_pb2 import Research
from citeproof.gateway.v1.wrong_fact_pb2 import WrongFact
from citeproof_app.mcp.brevity import MAX_QUOTES, MAX_ROWS, MAX_WARNINGS, Result, listed, shorten
from citeproof_views.charts.cells import features_disclosed
from citeproof_views.charts.claims import features_of
from citeproof_views.charts.evidence import position_range
from citeproof_views.monitors import brand_lists, highlights, rescoring, scope, wrong_facts
from citeproof_views.monitors.changes import describe_change
from citeproof_views.monitors.figures import figure_texts, metric_of
from citeproof_views.monitors.overview import figures_note, latest_figures
from citeproof_views.monitors.overview import problems as monitor_problems
from citeproof_views.monitors.summary import local_time, next_run
from citeproof_views.research.display import choose_answer, describe_sources, problems
from citeproof_views.safe_text import enum_name

_MAX_LONG_ROWS = 5


def claims_result(claims: Sequence[str], response: VerifyClaimsResponse, source_names: Sequence[str]) -> Result:
    """Return each claim's verdict. `source_names` are in the order of the request's documents."""
    names_by_label = {f"D{number}": name for number, name in enumerate(source_names, 1)}
    judged = zip(claims, response.judgments, strict=True)
    return {
        "claims": [_claim(claim, judgment, names_by_label) for claim, judgment in judged],
        "warnings": list(response.warnings),
    }


def monitor_result(monitor: api.Monitor, overview: MonitorOverview) -> Result:
    """Return a monitor's entry in the list of monitors."""
    result: Result = {
        "id": monitor.id,
        "name": monitor.name,
        "latest_figures": {metric: str(figure) for metric, figure in latest_figures(overview).items()},
        "figures_note": figures_note(monitor, overview),
        "next_run": next_run(monitor),
        "spent_usd": monitor.spent_usd,
        "problems": monitor_problems(monitor, overview)[:MAX_WARNINGS],
    }
    for name in ("last_run", "current_run"):
        if overview.HasField(name):
            result[name] = run_result(monitor, getattr(overview, name))
    return result


def run_result(monitor: api.Monitor, run: api.Run) -> Result:
    return {
        "began": local_time(run.created_at, monitor),
        "status": enum_name(run, "status"),
        "lost_engines": list(run.lost_engines),
    }


def report_result(monitor: api.Monitor, report: report_pb2.Report) -> Result:
    changes = [
        change for change in report.changes if change.is_real or change.dimension == report_pb2.DIMENSION_OVERALL
    ]
    return {
        **_highlights(report),
        "covers": scope.describe(report.scope),
        "answers": report.answers,
        "is_made_up": monitor.is_example,
        "standings": {standing.party: figure_texts(standing) for standing in report.overall.standings[:MAX_ROWS]},
        "changes": [_change(change) for change in changes[:MAX_ROWS]],
        "gaps": [_gap(gap) for gap in report.gaps[:MAX_ROWS]],
        **_brands_and_facts(monitor, report),
        "top_sites": {site.name: site.count for site in report.sites[:MAX_ROWS]},
        "warnings": list(report.warnings[:MAX_ROWS]),
    }


def chart_result(chart: Chart, claim: PatentClaim) -> Result:
    """Return every claim's coverage, and the cells of one claim."""
    features: Result = {feature_id: {"words": words} for feature_id, words in features_of(claim).items()}
    for cell in chart.cells:
        if cell.claim_number == claim.number:
            features[cell.feature][cell.document] = _cell(cell)
    return {
        "id": chart.id,
        "notice": f"{chart.error} {chart.notice}".strip(),
        "references": {document.label: " ".join([document.name, *document.warnings]) for document in chart.documents},
        "features_shown": {
            f"claim {coverage.claim_number} in {coverage.document}": features_disclosed(coverage)
            for coverage in chart.coverage
        },
        f"claim {claim.number}": features,
    }


def research_result(research: Research, level: str) -> Result:
    answer = choose_answer(research, level)
    sources = describe_sources(research)
    return {
        "session_id": research.session_id,
        "cost_usd": research.cost_usd,
        "answer": answer.text if answer else " ".join(research.notices),
        "sources": [f"[{source.number}] {source.reference} {source.url}".strip() for source in sources],
        "problems": problems(research),
    }


def _claim(claim: str, judgment: judgment_pb2.Judgment, names_by_label: Mapping[str, str]) -> Result:
    passed = [evidence for evidence in judgment.evidence if evidence.decision == judgment_pb2.DECISION_PASS]
    return {
        "claim": shorten(claim),
        "verdict": enum_name(judgment, "verdict"),
        "evidence": [
            {"source": names_by_label[evidence.document], "at": evidence.position, "quote": shorten(evidence.content)}
            for evidence in passed[:MAX_QUOTES]
        ],
        "cautions": [verification.reason for verification in judgment.verifications[:MAX_WARNINGS]],
    }


def _highlights(report: report_pb2.Report) -> Result:
    """Return the sentences that open a report. One without answers has none."""
    if not report.answers:
        return {}
    changed = highlights.what_changed(report)
    return {
        "what_changed": [str(highlight) for highlight in changed.highlights],
        "compares": changed.subtitle,
        "what_to_look_at": [str(highlight) for highlight in highlights.what_to_look_at(report).highlights],
    }


def _gap(gap: report_pb2.Gap) -> Result:
    shown = {"query": gap.query, "winning_pages": [page.name for page in gap.pages]}
    if gap.also_named:
        shown["also_named"] = [shorten(brand.name) for brand in gap.also_named]
    return shown


def _brands_and_facts(monitor: api.Monitor, report: report_pb2.Report) -> Result:
    """Return the parts of a report that need its answers to be read for brands, or checked against facts."""
    shown: Result = {}
    if report.also_named:
        shown |= listed("also_named", [_also_named(brand) for brand in report.also_named], MAX_ROWS)
        shown["also_named_note"] = brand_lists.trend_note()
    if with_reasons := brand_lists.with_reasons(report):
        shown |= listed("reasons", [_reasons(brand) for brand in with_reasons], _MAX_LONG_ROWS)
    if to_correct := wrong_facts.needing_work(report):
        shown |= listed("wrong_facts", [_wrong_fact(fact, report.scope) for fact in to_correct], _MAX_LONG_ROWS)
        shown["wrong_facts_note"] = wrong_facts.caution()
    elif monitor.facts:
        shown["wrong_facts_note"] = wrong_facts.why_none(monitor, report)
    if unread := rescoring.unread_runs(report):
        shown["unread_runs"] = f"{unread} {rescoring.how_to_rescore(monitor)}"
    return shown


def _also_named(brand: report_pb2.AlsoNamed) -> Result:
    return {
        "name": shorten(brand.name),
        "answers": brand.answers,
        "recommended": brand.recommended,
        "warned_against": brand.warned,
        "trend": brand_lists.trend_text(brand),
    }


def _reasons(brand: report_pb2.BrandReasons) -> Result:
    """Return a brand's most frequent reasons, each with how many answers give it."""
    return {
        "brand": shorten(brand.brand),
        "for": {shorten(reason.text): reason.count for reason in brand.reasons_for[:MAX_QUOTES]},
        "against": {shorten(reason.text): reason.count for reason in brand.reasons_against[:MAX_QUOTES]},
    }


def _wrong_fact(fact: WrongFact, report_scope: report_pb2.ReportScope) -> Result:
    return {
        "id": fact.id,
        "said": shorten(fact.text),
        "by": wrong_facts.how_often(fact),
        "history": wrong_facts.history(fact, report_scope),
        "facts_say": shorten(fact.quote),
        "at": wrong_facts.right_fact_source(fact),
        "origins": wrong_facts.origins(fact),
        "pages": [{"url": page.url, "says": shorten(page.quote)} for page in fact.pages[:MAX_QUOTES]],
    }


def _change(change: report_pb2.Change) -> Result:
    return {
        "of": f"{describe_change(change).dimension} {change.name}".strip(),
        "figure": metric_of(change),
        "before": round(change.before, 1),
        "after": round(change.after, 1),
        "is_real": change.is_real,
    }


def _cell(cell: Cell) -> Result:
    shown = {"verdict": enum_name(cell, "verdict")}
    if cell.evidence:
        shown["at"] = position_range(cell.evidence[0])
        shown["quote"] = shorten(cell.evidence[0].content)
    return shown
