"""What changed in a report's last period, and what changed in how it was measured."""

from dataclasses import dataclass
from typing import Literal

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_views.formats import NO_VALUE
from citeproof_views.i18n import tr, tr_in_context
from citeproof_views.monitors.figures import Metric, format_value, is_lower_better, metric_name, metric_of
from citeproof_views.monitors.labels import heading, name_or_default

Trend = Literal["better", "worse", "neutral"]


@dataclass(frozen=True, kw_only=True)
class ChangeText:
    """A change as it is shown."""

    # Such as "Engine", and "claude". An overall change has no subject.
    dimension: str
    subject: str
    metric: str
    before: str
    after: str
    finding: str
    is_real: bool
    samples_needed: str


def describe_change(change: pb.Change, with_brands: bool = False) -> ChangeText:
    """Return a change's labels and values in the current language. `with_brands` is as in `metric_name`."""
    metric = metric_of(change)
    return ChangeText(
        dimension=heading(dimension_of(change)),
        subject=name_or_default(change.name) if change.dimension == pb.DIMENSION_LOCALE else change.name,
        metric=metric_name(metric, with_brands),
        before=format_value(change.before, metric),
        after=format_value(change.after, metric),
        finding=tr_in_context("change", "real") if change.is_real else tr_in_context("change", "within noise"),
        is_real=change.is_real,
        samples_needed=f"{change.samples_needed:,}" if change.samples_needed else NO_VALUE,
    )


def dimension_of(record: pb.Change | pb.Figure) -> str:
    """Return a change's or a figure's dimension as a lower-case word, such as "engine"."""
    return pb.Dimension.Name(record.dimension).removeprefix("DIMENSION_").lower()


def notable_changes(report: pb.Report) -> list[pb.Change]:
    """Return the changes that a summary shows: the real ones, and the overall ones."""
    return [change for change in report.changes if change.is_real or change.dimension == pb.DIMENSION_OVERALL]


def overall_change(report: pb.Report, metric: Metric) -> pb.Change | None:
    """Return the change in one of the user's overall figures, or None if no periods could be compared."""
    for change in report.changes:
        if change.dimension == pb.DIMENSION_OVERALL and metric_of(change) == metric:
            return change
    return None


def trend_of(change: pb.Change) -> Trend:
    """Return what a change means for the user. A rival's gain is worse."""
    if not change.is_real:
        return "neutral"
    is_gain = change.after < change.before if is_lower_better(metric_of(change)) else change.after > change.before
    if change.dimension == pb.DIMENSION_RIVAL:
        return "worse" if is_gain else "better"
    return "better" if is_gain else "worse"


def compared_periods(report: pb.Report) -> tuple[str, str]:
    """Name the two sides of a report's changes. Where the previous period lacks answers, older ones stand in."""
    previous, latest = report.by_period[-2:]
    if previous.reason or previous.completeness.answered < previous.completeness.planned:
        return tr("earlier answers"), latest.slice.name
    return previous.slice.name, latest.slice.name


def changes_title(report: pb.Report) -> str:
    """Return the title of the table of changes, which names the last period."""
    return tr("Changes in {period}, compared with the answers before it", period=report.by_period[-1].slice.name)


def describe_marker(marker: pb.Marker) -> str:
    """Say how the measuring changed at a marker, such as "claude was added"."""
    if marker.locales_changed:
        return tr("The locales changed")
    if not marker.engine:
        return tr(
            "Queries changed: {added} added, {removed} removed",
            added=marker.queries_added,
            removed=marker.queries_removed,
        )
    if not marker.new_model:
        return tr("{engine} was left out", engine=marker.engine)
    if not marker.old_model:
        return tr("{engine} was added", engine=marker.engine)
    return tr("{engine} went from {old} to {new}", engine=marker.engine, old=marker.old_model, new=marker.new_model)
