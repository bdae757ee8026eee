"""Laying out a monitor's report for a terminal: where the user stands, what changed, and what to do next."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof_app.cli import terminal
from citeproof_app.cli.monitor.brand_display import also_named_section, reasons_section
from citeproof_app.cli.monitor.sections import Section, render_section
from citeproof_app.cli.monitor.wrong_fact_display import render_wrong_facts
from citeproof_app.cli.terminal import line
from citeproof_views import scored_for
from citeproof_views.i18n import current_language, in_language, tr
from citeproof_views.monitors import changes, figures, highlights, rescoring, scope, summary, wrong_facts
from citeproof_views.monitors.labels import (
    gaps_title,
    heading,
    headings,
    name_or_default,
    section_title,
    site_kind_name,
)
from citeproof_views.monitors.page_facts import citation_status, compare_pages
from citeproof_views.monitors.tables import TABLES

# What is shown without --full.
_MAX_WRONG_FACTS = 3
_MORE_CHANGES = 4  # after the overall ones
_MAX_UNCITED_PAGES = 2
# More columns than this would not fit beside the user's page.
_MAX_WINNERS = 2
# The room that a figure takes with its interval, and that the first columns of its table take.
_FIGURE_WIDTH = 14
_LEADING_WIDTH = 26


def display_language(monitor: Monitor) -> str:
    """Return "ko" if the terminal or most of the queries are in Korean, and otherwise "en"."""
    return "ko" if current_language() == "ko" else summary.language_of(monitor)


def render_report(monitor: Monitor, report: pb.Report, *, language: str = "", full: bool = False) -> Group:
    """Return a report. The default `language` is the `display_language`."""
    with in_language(language or display_language(monitor)):
        parts: list[RenderableType] = [
            line(monitor.name, "bold"),
            *(line(brands, "dim") for brands in scored_for.describe(monitor)),
            line(scope.describe(report.scope), "dim"),
            line(f"{summary.totals(report)} {summary.method_note()}", "dim"),
        ]
        if monitor.is_example:
            parts.append(line(summary.example_notice(), "yellow"))
        warnings = summary.other_warnings(report) if report.answers else summary.report_warnings(report)
        parts += [line(warning, "yellow") for warning in warnings]
        parts += render_unread_runs(monitor, report)
        if report.answers:
            parts += _render_highlights(highlights.what_changed(report))
            parts += _render_highlights(highlights.what_to_look_at(report))
            for section in _sections(monitor, report, full=full):
                parts += render_section(section, full=full)
            parts += _render_work_list(monitor, report, full=full)
    return Group(*parts)


def render_unread_runs(monitor: Monitor, report: pb.Report) -> list[RenderableType]:
    """Say how many runs have not been read for brands or facts, and how to read them, if there are any."""
    if not report.runs_to_rescore:
        return []
    return [line(rescoring.unread_runs(report), "yellow"), line(rescoring.how_to_rescore(monitor), "yellow")]


def _render_highlights(group: highlights.HighlightGroup) -> list[RenderableType]:
    title = f"{group.title} ({group.subtitle})" if group.subtitle else group.title
    return ["", line(title, "bold"), *(line(f"- {highlight}") for highlight in group.highlights)]


def _render_work_list(monitor: Monitor, report: pb.Report, *, full: bool) -> list[RenderableType]:
    facts = wrong_facts.needing_work(report)
    if not facts:
        return []
    shown = facts if full else facts[:_MAX_WRONG_FACTS]
    parts = render_wrong_facts(section_title("wrong_facts"), shown, report.scope)
    if hidden := len(facts) - len(shown):
        parts.append(Text(f"… +{hidden} (--full)", "dim"))
    command = tr("For the work list: citeproof monitor wrong-facts {id}", id=monitor.id)
    return [*parts, "", line(wrong_facts.caution(), "dim"), line(command, "dim")]


def _sections(monitor: Monitor, report: pb.Report, *, full: bool) -> Iterator[Section]:
    yield from _standings(report, "overall", report.overall)
    yield from _standings(report, "branded", report.branded)
    yield _changes(report, full=full)
    yield also_named_section(report)
    yield reasons_section(report, full=full)
    yield from _breakdowns(report, full=full)
    yield _periods_without_figures(report)
    yield _markers(monitor, report)
    yield _exported_table("gaps", report, gaps_title(report))
    for passed_over in report.passed_over if full else report.passed_over[:_MAX_UNCITED_PAGES]:
        yield _page_comparison(passed_over)
    yield from _sources(report)
    yield _exported_table("searches", report)
    yield _exported_table("claims", report)


def _standings(report: pb.Report, name: str, answers: pb.Slice) -> Iterator[Section]:
    standings = answers.standings if answers.answers else []
    title = f"{section_title(name)} ({answers.answers:,})"
    for metrics in _column_groups(figures.shown_metrics(report)):
        rows = [[standing.party, *_figure_cells(standing, metrics)] for standing in standings]
        yield Section(title, [heading("brand"), *_metric_titles(report, metrics)], rows, max_rows=None)
        title = ""


def _column_groups(metrics: Sequence[figures.Metric]) -> list[Sequence[figures.Metric]]:
    """Return the metrics of one table, or of two if they are too many for the terminal's width."""
    fitting = (terminal.console().width - _LEADING_WIDTH) // _FIGURE_WIDTH
    if len(metrics) <= max(fitting, len(figures.BASIC_METRICS)):
        return [metrics]
    half = len(metrics) // 2
    return [metrics[:half], metrics[half:]]


def _metric_titles(report: pb.Report, metrics: Sequence[figures.Metric]) -> list[str]:
    return [figures.metric_name(metric, figures.has_brands(report)) for metric in metrics]


def _figure_cells(standing: pb.Standing, metrics: Sequence[figures.Metric]) -> list[figures.Figure | None]:
    return [figures.figure_of(standing, metric) for metric in metrics]


def _changes(report: pb.Report, *, full: bool) -> Section:
    shown = report.changes if full else changes.notable_changes(report)
    rows = []
    for change in sorted(shown, key=lambda change: change.dimension != pb.DIMENSION_OVERALL):
        text = changes.describe_change(change, figures.has_brands(report))
        subject = f"{text.dimension} {text.subject}"
        rows.append([subject, text.metric, change.answers, text.before, text.after, text.finding, text.samples_needed])
    header = headings("by", "metric", "answers", "before", "after", "finding", "samples_needed")
    return Section(changes.changes_title(report), header, rows, len(figures.shown_metrics(report)) + _MORE_CHANGES)


def _breakdowns(report: pb.Report, *, full: bool) -> Iterator[Section]:
    """Yield the user's figures by engine, tag, locale, period and query."""
    breakdowns = [
        ("engine", section_title("engine"), list(report.by_engine)),
        ("tag", section_title("tag"), list(report.by_tag)),
        ("locale", section_title("locale"), list(report.by_locale)),
        ("period", section_title("periods"), [point.slice for point in reversed(report.by_period)]),
        ("query", section_title("query"), sorted(report.by_query, key=lambda query: query.names_brand)),
    ]
    groups = _column_groups(figures.shown_metrics(report) if full else figures.leading_metrics(report))
    for dimension, title, slices in breakdowns:
        # A single slice would repeat the overall figures, unless it is a tag, which only some queries may have.
        if len(slices) < 2 and dimension != "tag":
            continue
        for index, metrics in enumerate(groups):
            header = [*headings(dimension, "answers"), *_metric_titles(report, metrics)]
            rows = [
                [_slice_name(slice_), slice_.answers, *_figure_cells(figures.own_standing(slice_), metrics)]
                for slice_ in slices
            ]
            yield Section("" if index else title, header, rows, wraps_names=dimension != "period")


def _slice_name(answers: pb.Slice) -> str:
    if answers.names_brand:
        return f"{answers.name} ({tr('names the brand')})"
    return name_or_default(answers.name)


def _periods_without_figures(report: pb.Report) -> Section:
    rows = [[point.slice.name, summary.why_no_figures(point)] for point in reversed(report.by_period) if point.reason]
    return Section(tr("Periods without figures"), headings("period", "note"), rows)


def _markers(monitor: Monitor, report: pb.Report) -> Section:
    rows = [
        [summary.local_time(marker.at, monitor), changes.describe_marker(marker)] for marker in reversed(report.markers)
    ]
    return Section(section_title("markers"), headings("period", "changes"), rows)


def _page_comparison(passed_over: pb.PassedOver) -> Section:
    pages = [passed_over.page, *passed_over.winners[:_MAX_WINNERS]]
    header = ["", *(f"{page.name} ({citation_status(page)} ×{page.count})" for page in pages)]
    rows = [[name, *values] for name, values in compare_pages(pages)]
    return Section(f"{section_title('passed_over')}: {passed_over.query}", header, rows)


def _sources(report: pb.Report) -> Iterator[Section]:
    kinds = [[site_kind_name(source.kind), source.count] for source in report.kinds]
    yield Section(section_title("kinds"), headings("kind", "count"), kinds)
    for name, column, sources in (("sites", "site", report.sites), ("pages", "page", report.pages)):
        rows = [[source.name, site_kind_name(source.kind), source.count] for source in sources]
        yield Section(section_title(name), headings(column, "kind", "count"), rows)


def _exported_table(name: str, report: pb.Report, title: str = "") -> Section:
    """Return a section that has the same columns as the exported table of that name."""
    header, *rows = TABLES[name](report)
    return Section(title or section_title(name), header, rows)
