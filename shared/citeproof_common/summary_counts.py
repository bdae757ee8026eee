"""The counts in an analysis's Summary that add up its results.

The citation service fills them in when it scores an analysis. An analysis from an earlier release lacks them. The
gateway adds them to a stored one, and the command line and MCP to one that an older gateway sent.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from citeproof.gateway.v1.analysis_pb2 import Analysis, BrandStatementCounts, EngineResult, Summary
from citeproof.gateway.v1.judgment_pb2 import VERDICT_ENTAIL, Statement
from citeproof_common.verdicts import UNSUPPORTED, is_about_brand


def fill_result_counts(summary: Summary, results: Collection[EngineResult]) -> None:
    """Count the cited sites, the brand's mentions, the fact checks and the statements of all results into a summary."""
    sites = {citation.site for result in results for citation in result.citations}
    summary.unique_sites_cited = len(sites - {""})
    summary.brand_mentions = sum(result.brand_mention_count for result in results)

    fact_checks = [statement.fact_check for result in results for statement in result.statements]
    for verdict, count in sorted(Counter(check.verdict for check in fact_checks if check.verdict).items()):
        summary.fact_counts.add(verdict=verdict, count=count)

    statements = [statement for result in results if not result.has_only_fact_checks for statement in result.statements]
    summary.statement_count = len(statements)
    for verdict, count in sorted(Counter(statement.verdict for statement in statements).items()):
        summary.verdict_counts.add(verdict=verdict, count=count)

    about_brand = [statement for statement in statements if is_about_brand(statement)]
    if about_brand:
        summary.brand_statements.CopyFrom(_count_brand_statements(about_brand))


def fill_missing_counts(analysis: Analysis) -> None:
    """Work out the missing counts from what is stored. An analysis that has them is left as it is."""
    summary = analysis.summary
    has_counts = summary.HasField("unique_sites_cited")
    if has_counts or not analysis.HasField("summary"):
        return

    # This needs only the summary, so it works for a list too, whose analyses come without their results.
    # `citation_rate_by_llm` lacks any engine with an uncertain citation, even one that also has a certain one.
    if analysis.my_domain.strip():
        summary.citation_rate_denominator = len({*summary.citation_rate_by_llm, *summary.my_domain_cited_by})
        summary.my_domain_uncertain_count = summary.successful_llms - summary.citation_rate_denominator

    if analysis.results:
        fill_result_counts(summary, list(analysis.results.values()))


def _count_brand_statements(statements: Sequence[Statement]) -> BrandStatementCounts:
    supported = sum(statement.verdict == VERDICT_ENTAIL for statement in statements)
    unsupported = sum(statement.verdict in UNSUPPORTED for statement in statements)
    checked = supported + unsupported
    return BrandStatementCounts(supported=supported, checked=checked, uncited_or_unchecked=len(statements) - checked)
