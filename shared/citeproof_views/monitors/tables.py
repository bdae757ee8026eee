"""A report as tables of plain values, for spreadsheets. Each table's first row is its header."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_views.brands import kind_name
from citeproof_views.i18n import tr_in_context
from citeproof_views.monitors import brand_lists, wrong_facts
from citeproof_views.monitors.changes import describe_change, describe_marker
from citeproof_views.monitors.figure_tables import Row, breakdown_table, figures_table, periods_table, standings_table
from citeproof_views.monitors.figures import metric_name
from citeproof_views.monitors.labels import heading, headings, site_kind_name
from citeproof_views.monitors.page_facts import citation_status, fact_names, facts_of
from citeproof_views.monitors.scope import day_of
from citeproof_views.positions import position_name
from citeproof_views.verdicts import verdict_name


def changes_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each figure that was compared with earlier answers."""
    yield [
        *headings("by", "name", "metric", "before", "after"),
        *headings("finding", "p_value", "samples_needed", "answers", "period"),
    ]
    for change in report.changes:
        text = describe_change(change)
        yield [
            text.dimension,
            text.subject,
            text.metric,
            round(change.before, 2),
            round(change.after, 2),
            text.finding,
            round(change.p_value, 6),
            change.samples_needed or None,
            change.answers,
            report.by_period[-1].slice.name,
        ]


def markers_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each change in what was measured, the latest first."""
    yield [*headings("date", "changes")]
    for marker in reversed(report.markers):
        yield [day_of(marker.at, report.scope), describe_marker(marker)]


def sources_table(**sources_by_level: Iterable[pb.CitedSource]) -> Iterator[Row]:
    """Yield a row for each cited source. The levels are `kind`, `site` and `page`."""
    yield [*headings("by", "name", "kind", "rival", "count")]
    for level, sources in sources_by_level.items():
        for source in sources:
            yield [heading(level), source.name, site_kind_name(source.kind), source.rival, source.count]


def gaps_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each query for which rivals are cited, or unlisted brands are named, and the user is not."""
    has_unlisted = any(gap.also_named for gap in report.gaps)
    header: Row = [*headings("query", "answers", "own_count", "rivals", "winners")]
    if has_unlisted:
        header += headings("own_named_count", "also_named")
    yield header
    for gap in report.gaps:
        row: Row = [gap.query, gap.answers, gap.own_count]
        row += [_names_with_counts(gap.rivals), _names_with_counts(gap.pages)]
        if has_unlisted:
            row += [gap.own_named_count, "\n".join(f"{brand.name} ({brand.answers})" for brand in gap.also_named)]
        yield row


def _names_with_counts(sources: Iterable[pb.CitedSource]) -> str:
    return "\n".join(f"{source.name} ({source.count})" for source in sources)


def passed_over_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each of the user's uncited pages, followed by the pages that were cited instead."""
    yield [*headings("query", "page", "finding", "count"), *fact_names()]
    for passed_over in report.passed_over:
        for page in (passed_over.page, *passed_over.winners):
            yield [passed_over.query, page.name, citation_status(page), page.count, *facts_of(page)]


def searches_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each search that the engines ran."""
    yield [*headings("search", "count", "engine", "query")]
    for search in report.searches:
        yield [search.text, search.count, ", ".join(search.engines), search.query]


def claims_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each recurring claim about the brand that its cited page does not support."""
    yield [*headings("claim", "finding", "count", "engine", "page", "quote")]
    for claim in report.claims:
        engines = ", ".join(claim.engines)
        yield [claim.text, verdict_name(claim.verdict), claim.count, engines, claim.source_url, claim.quote]


def also_named_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each brand that answers name and the user has not listed."""
    yield [
        *headings("brand", "spellings", "answers"),
        metric_name("brand_mention_rate"),
        *headings("recommended", "warned", "engine", "trend"),
    ]
    for brand in report.also_named:
        yield [
            brand.name,
            "\n".join(brand.other_spellings),
            brand.answers,
            round(brand.mention_rate, 2),
            brand.recommended,
            brand.warned,
            ", ".join(brand.engines),
            brand_lists.trend_text(brand) if len(brand.trend) > 1 else "",
        ]


def reasons_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each recurring reason for or against a brand."""
    yield [*headings("brand", "kind", "side", "reason", "count", "engine", "analysis")]
    for brand in brand_lists.with_reasons(report):
        for side, reason in brand_lists.reasons_of(brand):
            engines = ", ".join(reason.engines)
            yield [brand.brand, kind_name(brand.kind), side, reason.text, reason.count, engines, reason.analysis_id]


def wrong_facts_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each wrong fact, whatever its status."""
    yield [
        *headings("wrong_words", "status", "answers", "engine", "first_seen", "last_seen", "still_happens"),
        *headings("right_fact", "document", "position", "origins", "spreading_pages", "query", "id"),
    ]
    for fact in report.wrong_facts:
        yield [
            fact.text,
            wrong_facts.status_name(fact),
            fact.count,
            ", ".join(fact.engines),
            day_of(fact.first_seen_at, report.scope),
            day_of(fact.last_seen_at, report.scope),
            tr_in_context("wrong fact", "yes") if fact.still_happens else tr_in_context("wrong fact", "no"),
            fact.quote,
            fact.document,
            position_name(fact.position),
            "\n".join(wrong_facts.origins(fact)),
            "\n".join(f"{page.url} ({page.count}): “{page.quote}”" for page in fact.pages),
            "\n".join(fact.queries),
            fact.id,
        ]


# The sheets that a workbook has only if they have rows, since a monitor has to ask for what they hold.
OPTIONAL_TABLES: dict[str, Callable[[pb.Report], Iterator[Row]]] = {
    "also_named": also_named_table,
    "reasons": reasons_table,
    "wrong_facts": wrong_facts_table,
}
# A workbook's sheets, which together hold the whole report.
TABLES: dict[str, Callable[[pb.Report], Iterator[Row]]] = {
    "figures": figures_table,
    "changes": changes_table,
    "sources": lambda report: sources_table(kind=report.kinds, site=report.sites, page=report.pages),
    "gaps": gaps_table,
    "passed_over": passed_over_table,
    "searches": searches_table,
    "claims": claims_table,
    **OPTIONAL_TABLES,
}
# By the name that `ExportReportRequest.table` takes: the sheets, and each table that the report's page shows.
CSV_TABLES: dict[str, Callable[[pb.Report], Iterator[Row]]] = {
    **TABLES,
    "overall": lambda report: standings_table(report, "overall", report.overall),
    "branded": lambda report: standings_table(report, "branded", report.branded),
    "engine": lambda report: breakdown_table(report, "engine", report.by_engine),
    "tag": lambda report: breakdown_table(report, "tag", report.by_tag),
    "locale": lambda report: breakdown_table(report, "locale", report.by_locale),
    "query": lambda report: breakdown_table(report, "query", sorted(report.by_query, key=attrgetter("names_brand"))),
    "periods": periods_table,
    "markers": markers_table,
    "kinds": lambda report: sources_table(kind=report.kinds),
    "sites": lambda report: sources_table(site=report.sites),
    "pages": lambda report: sources_table(page=report.pages),
}
