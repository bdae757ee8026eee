"""What the tools `analyze` and `history` return."""

from collections.abc import Iterator
from itertools import islice

import citeproof as api
from citeproof.gateway.v1 import brand_pb2, judgment_pb2
from citeproof_app.mcp.brevity import MAX_QUOTE_CHARACTERS, MAX_QUOTES, MAX_ROWS, MAX_WARNINGS, Result, listed, shorten
from citeproof_common.summary_counts import fill_missing_counts
from citeproof_views import scored_for
from citeproof_views.analysis import all_brands, engines, facts, headline, rivals, statements
from citeproof_views.formats import percent
from citeproof_views.safe_text import enum_name

_MAX_STATEMENTS = 5
_MAX_CONTEXTS = 2


def analysis_result(analysis: api.Analysis) -> Result:
    fill_missing_counts(analysis)  # an older gateway sends none
    results = engines.results_in_order(analysis)
    rival_rows = [rivals.rival_row(rival) for rival in analysis.competitor_analysis]
    shown: Result = {
        "id": analysis.id,
        "status": f"{enum_name(analysis, 'status')} {analysis.error}".strip(),
        "cost_usd": analysis.summary.cost_usd,
        "scored_for": scored_for.describe(analysis),
        "figures": _headline(analysis),
        "engines": {engine: _engine(engine, result, analysis) for engine, result in results.items()},
        "rivals": {row.name: {"cited_by": sorted(row.cited_by), "mentions": row.mentions} for row in rival_rows},
    }
    if analysis.summary.answers_with_brands:
        shown |= listed("all_brands", [_brand_total(brand) for brand in analysis.brands], MAX_ROWS)
    if scope := facts.scope(analysis):
        shown["fact_check"] = _fact_check(analysis, scope)
    if analysis.warnings:
        shown |= listed("warnings", analysis.warnings, MAX_WARNINGS)
    if analysis.summary.statement_count:
        shown["sentences"] = {row.key: row.count for row in statements.verdict_rows(analysis.summary)}
    return shown


def history_result(found: Iterator[api.Analysis], *, is_filtered: bool) -> Result:
    """Return the first of the analyses that were found, and say if there are more or why there are none."""
    analyses = list(islice(found, MAX_ROWS))
    result: Result = {"analyses": [_listed_analysis(analysis) for analysis in analyses]}
    if next(found, None) is not None:
        result["note"] = "There are older ones too. Narrow the filters to see them."
    elif is_filtered and not analyses:
        result["note"] = "No analysis matches these filters."
    return result


def _listed_analysis(analysis: api.Analysis) -> Result:
    return {
        "id": analysis.id,
        "created_at": analysis.created_at.ToJsonString(),
        "status": enum_name(analysis, "status"),
        "query": analysis.query[:MAX_QUOTE_CHARACTERS],
        "domain": analysis.my_domain,
        "brand": analysis.my_brand,
        "cited_by": headline.citing_engines(analysis.summary),
        "named_by": headline.naming_engines(analysis.summary),
    }


def _headline(analysis: api.Analysis) -> list[str]:
    """Return the sentences that the command line starts with."""
    sentences = []
    for figure in headline.figures(analysis):
        sentences.append(figure.sentence)
        if figure.caveat:
            sentences.append(figure.caveat)
    if support := headline.brand_support(analysis.summary):
        sentences.append(support.text)
    if notice := statements.nothing_checked_notice(analysis.summary):
        sentences.append(notice)
    if notice := all_brands.coverage_notice(analysis):
        sentences.append(notice)
    return sentences


def _brand_total(brand: brand_pb2.BrandTotal) -> Result:
    engines_by_key = {
        "named_by": brand.mentioned_by,
        "recommended_by": brand.recommended_by,
        "warned_against_by": brand.warned_against_by,
        "unknown_to": brand.unknown_to,
    }
    return {
        "name": shorten(brand.name),
        "kind": enum_name(brand, "kind"),
        "average_rank": round(brand.avg_rank, 1),
        "share_of_voice": percent(brand.share_of_voice),
        **{key: list(names) for key, names in engines_by_key.items() if names},
    }


def _opinion(opinion: all_brands.Opinion) -> Result:
    shown: Result = {"name": shorten(opinion.name), "stance": opinion.stance.text, "quote": shorten(opinion.quote)}
    for key, reasons in (("for", opinion.reasons_for), ("against", opinion.reasons_against)):
        if reasons:
            shown[key] = [shorten(reason) for reason in reasons[:_MAX_CONTEXTS]]
    return shown


def _fact_check(analysis: api.Analysis, scope: str) -> Result:
    wrong = [_wrong_fact(check) for check in facts.checks(analysis) if check.is_wrong]
    shown: Result = {"note": scope, "counts": [label.text for label in facts.tally(analysis.summary)]}
    if facts.needs_pages_read(analysis):
        shown["note"] += " The cited pages were not read, so nothing was traced. `verify` reads them."
    return shown | listed("wrong_facts", wrong, MAX_ROWS)


def _wrong_fact(check: facts.Check) -> Result:
    return {
        "engine": check.engine,
        "said": shorten(check.sentence),
        "facts_say": shorten(check.quote),
        "at": check.source,
        "origin": f"{check.origin} {check.origin_explanation}",
        "pages": [{"url": page.url, "says": shorten(page.quote)} for page in check.pages[:MAX_QUOTES]],
    }


def _engine(engine: str, result: api.EngineResult, analysis: api.Analysis) -> Result:
    if not result.success:
        return {"error": f"{engines.failure(result).text} {result.error}"}
    shown: Result = listed("cites", [citation.clean_url for citation in result.citations], MAX_ROWS)
    if analysis.my_domain:
        is_uncertain = result.my_domain_uncertain and not result.my_domain_cited
        shown["cites_domain"] = engines.site_standing(result).text if is_uncertain else result.my_domain_cited
    if analysis.my_brand:
        shown["brand_mentions"] = result.brand_mention_count
        shown["brand_context"] = list(result.brand_mention_context[:_MAX_CONTEXTS])
    if standing := all_brands.standing(result):
        if analysis.my_brand:
            shown["among_all_brands"] = standing.text
        opinions = [all_brands.opinion(engine, brand, result) for brand in result.brands]
        opinions.sort(key=lambda opinion: not opinion.is_mine)  # so that a cut list still has the user's
        shown |= listed("says_of_brands", [_opinion(opinion) for opinion in opinions], _MAX_STATEMENTS)
    if statements.verified(result):
        unsupported = [_statement(statement, result) for statement in statements.unsupported(result)]
        shown |= listed("unsupported", unsupported, _MAX_STATEMENTS)
    if result.warnings:
        shown |= listed("warnings", result.warnings, MAX_WARNINGS)
    return shown


def _statement(statement: judgment_pb2.Statement, result: api.EngineResult) -> Result:
    shown = {
        "said": shorten(statements.sentence(statement, result)),
        "verdict": enum_name(statement, "verdict"),
        "source_says": shorten(statement.quote),
        "page": statement.source_url or " ".join(statements.cited_urls(statement, result.citations)[:MAX_QUOTES]),
    }
    if statement.subject:
        shown["about"] = shorten(statement.subject)
    return shown
