"""Working out the coordinates of a trend's SVG plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citeproof.gateway.v1.report_pb2 import AlsoNamed, Interval, Report
from citeproof_views.formats import percent
from citeproof_views.monitors.figures import Metric, interval_of, is_rank, shown_metrics
from citeproof_views.monitors.summary import why_no_figures

WIDTH = 440
HEIGHT = 220
# The margins around the plotted area.
LEFT = 40
RIGHT = 14
TOP = 14
BOTTOM = 28
SPARKLINE_WIDTH = 90
SPARKLINE_HEIGHT = 24

# A report's standings list the user first.
_USER = 0
_MAX_RIVALS = 3
_GRID_STEPS = 4
_RATE_AXIS_TOPS = (20, 40, 60, 80, 100)
_ROUNDING_ERROR = 1e-6
_DATE_CHARACTERS = len("2031-03-14")


class Point(NamedTuple):
    """Where one period's value is drawn, and the two ends of its interval."""

    x: float
    y: float
    low_y: float
    high_y: float


@dataclass(frozen=True)
class Segment:
    """An unbroken part of a line. A period with no figure breaks the line."""

    points: list[Point]

    @property
    def line(self) -> str:
        """Return the `points` of the SVG polyline through the values."""
        return " ".join(f"{point.x},{point.y}" for point in self.points)

    @property
    def band(self) -> str:
        """Return the `points` of the SVG polygon that covers the intervals."""
        lower_edge = [f"{point.x},{point.low_y}" for point in self.points]
        upper_edge = [f"{point.x},{point.high_y}" for point in reversed(self.points)]
        return " ".join(lower_edge + upper_edge)


@dataclass(frozen=True)
class Series:
    brand: str
    segments: list[Segment]


class EmptyPeriod(NamedTuple):
    """The strip over a period that has no figures, and why it has none."""

    x: float
    width: float
    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Plot:
    metric: Metric
    # The user's series comes first.
    series: list[Series]
    # Each axis label, with its y or its x.
    value_labels: list[tuple[float, str]]
    time_labels: list[tuple[float, str]]
    # The x of each change in what was measured.
    markers: list[float]
    empty_periods: list[EmptyPeriod]


@dataclass(frozen=True)
class _Axes:
    periods: int
    bottom_value: float
    top_value: float

    def x(self, period: float) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * period / (self.periods - 1), 1)

    def y(self, value: float) -> float:
        height = (HEIGHT - TOP - BOTTOM) * (value - self.bottom_value) / (self.top_value - self.bottom_value)
        return round(HEIGHT - BOTTOM - height, 1)


def plots_of(report: Report) -> list[Plot]:
    """Return the plot of each metric in which the user has a trend."""
    return [plot for metric in shown_metrics(report) if (plot := plot_of(report, metric))]


def plot_of(report: Report, metric: Metric) -> Plot | None:
    """Return a metric's plot for the user and the leading rivals, or None if the user has no trend in it."""
    periods = report.by_period
    standings = report.overall.standings
    if len(periods) < 2 or not standings or interval_of(standings[_USER], metric) is None:
        return None
    trends = {brand: _trend(report, brand, metric) for brand in [_USER, *_leading_rivals(report, metric)]}
    highest = max((interval.high for trend in trends.values() for interval in trend if interval), default=0)
    axes = _axes(len(periods), highest, metric)
    first_and_last = (0, len(periods) - 1)
    return Plot(
        metric=metric,
        series=[Series(standings[brand].party, _segments(trend, axes)) for brand, trend in trends.items()],
        value_labels=_value_labels(axes, metric),
        time_labels=[(axes.x(index), periods[index].slice.name[:_DATE_CHARACTERS]) for index in first_and_last],
        # A marker stands halfway between its period and the one before.
        markers=[axes.x(index - 0.5) for index in _marked_periods(report)],
        empty_periods=_empty_periods(report, axes),
    )


def sparkline(brand: AlsoNamed, report: Report) -> str:
    """Return the `points` of a small SVG polyline through an unlisted brand's trend. Its height spans 0% to 100%."""
    if len(brand.trend) < 2:
        return ""
    names = [period.slice.name for period in report.by_period]
    step = SPARKLINE_WIDTH / (len(names) - 1)
    points = []
    index = -1
    for point in brand.trend:
        # Runs that began in the same minute share a name, so each point is looked for after the one before.
        index = names.index(point.period, index + 1)
        points.append(f"{step * index:.1f},{SPARKLINE_HEIGHT * (1 - point.rate / 100):.1f}")
    return " ".join(points)


def _empty_periods(report: Report, axes: _Axes) -> list[EmptyPeriod]:
    """Return a strip for each period without figures. It reaches halfway to its neighbours."""
    strips = []
    for index, period in enumerate(report.by_period):
        if period.reason:
            left = axes.x(max(index - 0.5, 0))
            right = axes.x(min(index + 0.5, axes.periods - 1))
            strips.append(EmptyPeriod(left, round(right - left, 1), period.slice.name, why_no_figures(period)))
    return strips


def _leading_rivals(report: Report, metric: Metric) -> list[int]:
    """Return the indexes in the standings of the rivals that rank best, or that have the highest rate or share."""
    values = {}
    for index, standing in enumerate(report.overall.standings):
        interval = interval_of(standing, metric)
        if index != _USER and interval is not None:
            values[index] = interval.value
    return sorted(values, key=lambda index: values[index], reverse=not is_rank(metric))[:_MAX_RIVALS]


def _trend(report: Report, brand: int, metric: Metric) -> list[Interval | None]:
    """Return one brand's figure in each period. `brand` is its index in the standings."""
    slices = [point.slice for point in report.by_period]
    return [interval_of(period.standings[brand], metric) if period.standings else None for period in slices]


def _axes(periods: int, highest: float, metric: Metric) -> _Axes:
    """Return axes that hold the highest value. Rank 1 is the best, so it is drawn at the top."""
    if is_rank(metric):
        return _Axes(periods, bottom_value=max(math.ceil(highest), 2), top_value=1)
    top_value = next(top for top in _RATE_AXIS_TOPS if highest <= top + _ROUNDING_ERROR)
    return _Axes(periods, bottom_value=0, top_value=top_value)


def _segments(trend: Sequence[Interval | None], axes: _Axes) -> list[Segment]:
    segments = [Segment([])]
    for period, interval in enumerate(trend):
        if interval is None:
            segments.append(Segment([]))
        else:
            point = Point(axes.x(period), axes.y(interval.value), axes.y(interval.low), axes.y(interval.high))
            segments[-1].points.append(point)
    return [segment for segment in segments if segment.points]


def _value_labels(axes: _Axes, metric: Metric) -> list[tuple[float, str]]:
    step = (axes.top_value - axes.bottom_value) / _GRID_STEPS
    values = [axes.bottom_value + step * number for number in range(_GRID_STEPS + 1)]
    return [(axes.y(value), f"{value:g}" if is_rank(metric) else percent(value)) for value in values]


def _marked_periods(report: Report) -> list[int]:
    """Return the indexes of the periods, after the first, in which a marker falls."""
    marked = []
    for index, period in enumerate(report.by_period[1:], start=1):
        seconds = range(period.first_run_at.seconds, period.last_run_at.seconds + 1)
        if any(marker.at.seconds in seconds for marker in report.markers):
            marked.append(index)
    return marked
