"""A report's figures as tables of plain values, for spreadsheets. Each table's first row is its header."""

from collections.abc import Iterable, Iterator

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_views.i18n import tr
from citeproof_views.monitors.figures import (
    BASIC_METRICS,
    BRAND_METRICS,
    Metric,
    has_brands,
    interval_of,
    metric_name,
    own_standing,
)
from citeproof_views.monitors.labels import heading, headings, name_or_default
from citeproof_views.monitors.summary import why_no_figures

Row = list[str | float | None]


class _Layout:
    """The columns of a report's tables of figures."""

    def __init__(self, report: pb.Report) -> None:
        self._own_party = own_standing(report.overall).party
        # These come after the note, so that the other columns are in the same places in every report.
        self._last_metrics = BRAND_METRICS if has_brands(report) else ()

    def header(self) -> Row:
        return [
            *headings("by", "name", "brand", "answers"),
            *_metric_titles(BASIC_METRICS),
            heading("note"),
            *_metric_titles(self._last_metrics),
        ]

    def row(self, dimension: str, slice_: pb.Slice, standing: pb.Standing, note: str = "") -> Row:
        return [
            heading(dimension),
            name_or_default(slice_.name) if dimension == "locale" else slice_.name,
            standing.party,
            slice_.answers,
            *_metric_cells(standing, BASIC_METRICS),
            note,
            *_metric_cells(standing, self._last_metrics),
        ]

    def rows_of_every_brand(self, dimension: str, slices: Iterable[pb.Slice]) -> Iterator[Row]:
        for slice_ in slices:
            for standing in slice_.standings:
                yield self.row(dimension, slice_, standing)

    def period_row(self, period: pb.TrendPoint) -> Row:
        """Return the user's row for a period. Without figures, their cells stay empty and the note says why."""
        if period.reason:
            return self.row("period", period.slice, pb.Standing(party=self._own_party), why_no_figures(period))
        return self.row("period", period.slice, own_standing(period.slice))


def figures_table(report: pb.Report) -> Iterator[Row]:
    """Yield a row for each brand in each slice, with every metric and its interval."""
    layout = _Layout(report)
    yield layout.header()
    yield from layout.rows_of_every_brand("overall", [report.overall])
    yield from layout.rows_of_every_brand("branded", [report.branded])
    yield from layout.rows_of_every_brand("branded", [query for query in report.by_query if query.names_brand])
    yield from layout.rows_of_every_brand("engine", report.by_engine)
    yield from layout.rows_of_every_brand("tag", report.by_tag)
    yield from layout.rows_of_every_brand("locale", report.by_locale)
    for period in report.by_period:
        if period.reason:
            yield layout.period_row(period)
        else:
            yield from layout.rows_of_every_brand("period", [period.slice])
    yield from layout.rows_of_every_brand("query", [query for query in report.by_query if not query.names_brand])


def standings_table(report: pb.Report, dimension: str, slice_: pb.Slice) -> Iterator[Row]:
    """Yield a row for the user and each rival in one slice."""
    layout = _Layout(report)
    yield layout.header()
    yield from layout.rows_of_every_brand(dimension, [slice_])


def breakdown_table(report: pb.Report, dimension: str, slices: Iterable[pb.Slice]) -> Iterator[Row]:
    """Yield the user's own figures for each engine, tag, locale or query."""
    layout = _Layout(report)
    yield layout.header()
    for slice_ in slices:
        yield layout.row("branded" if slice_.names_brand else dimension, slice_, own_standing(slice_))


def periods_table(report: pb.Report) -> Iterator[Row]:
    """Yield the user's own figures for each period, the latest first."""
    layout = _Layout(report)
    yield layout.header()
    for period in reversed(report.by_period):
        yield layout.period_row(period)


def _metric_titles(metrics: Iterable[Metric]) -> Row:
    titles: Row = []
    for metric in metrics:
        name = metric_name(metric)
        titles += [name, tr("{metric}, low", metric=name), tr("{metric}, high", metric=name)]
    return titles


def _metric_cells(standing: pb.Standing, metrics: Iterable[Metric]) -> Row:
    """Return the value, the low bound and the high bound of each metric."""
    cells: Row = []
    for metric in metrics:
        interval = interval_of(standing, metric)
        if interval is None:
            cells += [None, None, None]
        else:
            cells += [round(interval.value, 2), round(interval.low, 2), round(interval.high, 2)]
    return cells
