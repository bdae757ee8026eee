"""A report's metrics: their names, and their values with 95% intervals."""

from dataclasses import dataclass
from typing import Literal

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_views.formats import percent
from citeproof_views.i18n import tr_in_context

# A metric goes by the name of its field in `Standing` and `Report`.
Metric = Literal[
    "citation_rate",
    "brand_mention_rate",
    "rank",
    "share_of_voice",
    "overall_rank",
    "overall_share_of_voice",
    "recommended_rate",
    "warned_rate",
]
_METRICS_BY_ENUM: dict[int, Metric] = {
    pb.METRIC_CITATION_RATE: "citation_rate",
    pb.METRIC_BRAND_MENTION_RATE: "brand_mention_rate",
    pb.METRIC_RANK: "rank",
    pb.METRIC_SHARE_OF_VOICE: "share_of_voice",
    pb.METRIC_OVERALL_RANK: "overall_rank",
    pb.METRIC_OVERALL_SHARE_OF_VOICE: "overall_share_of_voice",
    pb.METRIC_RECOMMENDED_RATE: "recommended_rate",
    pb.METRIC_WARNED_RATE: "warned_rate",
}
METRICS = tuple(_METRICS_BY_ENUM.values())
# The metrics of every monitor, and those that need its answers to be read for brands.
BASIC_METRICS: tuple[Metric, ...] = ("citation_rate", "brand_mention_rate", "rank", "share_of_voice")
BRAND_METRICS: tuple[Metric, ...] = ("overall_rank", "overall_share_of_voice", "recommended_rate", "warned_rate")
# These count only the user and the rivals, so they come last once all brands are known.
LISTED_METRICS: tuple[Metric, ...] = ("rank", "share_of_voice")
_LEADING_METRICS: tuple[Metric, ...] = ("citation_rate", "brand_mention_rate", *BRAND_METRICS)


@dataclass(frozen=True)
class Figure:
    """A value such as "31%", and its interval such as "24–39"."""

    value: str
    interval: str

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})"


def has_brands(record: pb.Report | pb.Slice | pb.Standing) -> bool:
    """Return whether any of the answers behind a report, a slice or a standing were read for brands."""
    if isinstance(record, pb.Report):
        return has_brands(record.overall) or has_brands(record.branded)
    standing = own_standing(record) if isinstance(record, pb.Slice) else record
    return any(standing.HasField(metric) for metric in BRAND_METRICS)


def leading_metrics(record: pb.Report | pb.Slice | pb.Standing) -> tuple[Metric, ...]:
    """Return the metrics that a screen gives first. Rank and share are among all brands, where those are known."""
    return _LEADING_METRICS if has_brands(record) else BASIC_METRICS


def shown_metrics(record: pb.Report | pb.Slice | pb.Standing) -> tuple[Metric, ...]:
    """Return all the metrics that a screen gives, in its order."""
    return _LEADING_METRICS + LISTED_METRICS if has_brands(record) else BASIC_METRICS


def metric_name(metric: Metric, with_brands: bool = False) -> str:
    """Return a metric's name, such as "Citation rate". `with_brands` tells the two ranks and the two shares apart."""
    names = {
        "citation_rate": tr_in_context("report", "Citation rate"),
        "brand_mention_rate": tr_in_context("report", "Mention rate"),
        "rank": tr_in_context("report", "Rank"),
        "share_of_voice": tr_in_context("report", "Share of voice"),
        "overall_rank": tr_in_context("report", "Rank among all brands"),
        "overall_share_of_voice": tr_in_context("report", "Share among all brands"),
        "recommended_rate": tr_in_context("report", "Recommended rate"),
        "warned_rate": tr_in_context("report", "Warned-against rate"),
    }
    if with_brands:
        names["rank"] = tr_in_context("report", "Rank among listed brands")
        names["share_of_voice"] = tr_in_context("report", "Share among listed brands")
    return names[metric]


def metric_names(report: pb.Report) -> dict[Metric, str]:
    """Return the names of the metrics that a report's screens give, in their order."""
    return {metric: metric_name(metric, has_brands(report)) for metric in shown_metrics(report)}


def is_rank(metric: Metric) -> bool:
    """Return whether a metric is a position from 1, and not a percentage."""
    return metric in ("rank", "overall_rank")


def is_lower_better(metric: Metric) -> bool:
    """Return whether a brand gains when a metric falls."""
    return is_rank(metric) or metric == "warned_rate"


def metric_of(record: pb.Change | pb.Figure) -> Metric:
    """Return the metric that a change or a figure is about."""
    return _METRICS_BY_ENUM[record.metric]


def format_value(number: float, metric: Metric) -> str:
    """Return a rank as "1.5", and any other metric as "31%"."""
    return f"{number:.1f}" if is_rank(metric) else percent(number)


def interval_of(record: pb.Standing | pb.Report, metric: Metric) -> pb.Interval | None:
    """Return a metric's numbers, or None where it does not apply, as for a rival with no domain."""
    return getattr(record, metric) if record.HasField(metric) else None


def figure_of(record: pb.Standing | pb.Report, metric: Metric) -> Figure | None:
    """Return a metric as it is shown, or None where it does not apply."""
    interval = interval_of(record, metric)
    if interval is None:
        return None
    bounds = [format_value(bound, metric).removesuffix("%") for bound in (interval.low, interval.high)]
    return Figure(format_value(interval.value, metric), "–".join(bounds))


def figure_texts(standing: pb.Standing) -> dict[Metric, str | None]:
    """Return one brand's figures by metric, each as text such as "31% (24–39)"."""
    figures = {metric: figure_of(standing, metric) for metric in shown_metrics(standing)}
    return {metric: str(figure) if figure else None for metric, figure in figures.items()}


def own_standing(answers: pb.Slice) -> pb.Standing:
    """Return the user's standing in a slice. It is empty for a period with too few answers to have figures."""
    return answers.standings[0] if answers.standings else pb.Standing()
