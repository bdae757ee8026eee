"""The sentences that open a report: what changed, and what to look at."""

from dataclasses import dataclass
from typing import Literal

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_views.addresses import short_address
from citeproof_views.i18n import tr, tr_in_context, tr_plural
from citeproof_views.monitors import figures, summary, wrong_facts
from citeproof_views.monitors.changes import Trend, compared_periods, describe_change, trend_of
from citeproof_views.monitors.labels import heading
from citeproof_views.verdicts import verdict_name

_MAX_CHANGES = 3
_MAX_QUOTED_CHARACTERS = 100


@dataclass(frozen=True, kw_only=True)
class Highlight:
    """One thing that a reader should know."""

    # What it is about, such as "Engine “claude”" or "Biggest gap". Empty if it is about the whole report.
    label: str = ""
    text: str
    tone: Trend | Literal["warning"] = "neutral"
    # The section of the report that has the details.
    section: str

    def __str__(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


@dataclass(frozen=True, kw_only=True)
class HighlightGroup:
    title: str
    # Which dates the highlights are about. May be empty.
    subtitle: str
    highlights: list[Highlight]


def what_changed(report: pb.Report) -> HighlightGroup:
    """Say what really changed in the last period, or that nothing did, or why nothing can be said."""
    subtitle = ""
    if report.changes:
        earlier, latest = compared_periods(report)
        subtitle = tr("{latest}, compared with {earlier}", latest=latest, earlier=earlier)
    highlights = _changes(report)
    if report.has_changed_cells:
        text = tr(
            "The latest period has answers for other queries, engines or locales than before, "
            "which can move the trend. A change compares only those that both sides have."
        )
        highlights.append(Highlight(text=text, tone="warning", section="markers" if report.markers else "periods"))
    return HighlightGroup(title=tr("What changed"), subtitle=subtitle, highlights=highlights)


def what_to_look_at(report: pb.Report) -> HighlightGroup:
    """Name any wrong facts and missing answers, and the most frequent gap, unsupported claim and uncited page."""
    highlights = _wrong_facts(report) + _missing_answers(report)
    highlights += [_gap(gap) for gap in report.gaps[:1]]
    highlights += [_claim(claim) for claim in report.claims[:1]]
    highlights += [_passed_over(page) for page in report.passed_over[:1]]
    if not highlights:
        nothing = tr("The report found no gap, no recurring unsupported claim and no page that was passed over.")
        highlights = [Highlight(text=nothing, section="gaps")]
    subtitle = tr_plural("In {count} run", "Across {count} runs", report.runs)
    return HighlightGroup(title=tr("What to look at"), subtitle=subtitle, highlights=highlights)


def _changes(report: pb.Report) -> list[Highlight]:
    real_changes = [change for change in report.changes if change.is_real]
    if not real_changes:
        return [Highlight(text=_why_no_change(report), section="changes")]
    with_brands = figures.has_brands(report)
    if with_brands:
        real_changes.sort(key=lambda change: figures.metric_of(change) in figures.LISTED_METRICS)
    highlights = [_change(change, with_brands) for change in real_changes[:_MAX_CHANGES]]
    if others := len(real_changes) - len(highlights):
        text = tr_plural("There is {count} more real change.", "There are {count} more real changes.", others)
        highlights.append(Highlight(text=text, section="changes"))
    return highlights


def _why_no_change(report: pb.Report) -> str:
    if len(report.by_period) < 2:
        return tr("There is only one period so far, so nothing can be compared yet.")
    if not report.changes:
        return tr("The latest period can't be compared with an earlier one.")
    if report.by_period[-1].reason:
        return tr("The answers that arrived show no real change, but too many are missing to be sure.")
    return tr("Nothing really changed. Every difference is within noise.")


def _change(change: pb.Change, with_brands: bool) -> Highlight:
    text = describe_change(change, with_brands)
    if figures.is_rank(figures.metric_of(change)):
        sentence = _rank_sentence(change, text.metric.lower(), text.before, text.after)
    else:
        sentence = _rate_sentence(change, text.metric.lower(), text.before, text.after)
    label = f"{text.dimension} “{_shorten(text.subject)}”" if text.subject else ""
    return Highlight(label=label, text=sentence, tone=trend_of(change), section="changes")


def _rank_sentence(change: pb.Change, metric: str, before: str, after: str) -> str:
    has_improved = change.after < change.before
    if change.dimension == pb.DIMENSION_RIVAL:
        if has_improved:
            return tr("Their {metric} improved from {before} to {after}.", metric=metric, before=before, after=after)
        return tr("Their {metric} slipped from {before} to {after}.", metric=metric, before=before, after=after)
    if has_improved:
        return tr("Your {metric} improved from {before} to {after}.", metric=metric, before=before, after=after)
    return tr("Your {metric} slipped from {before} to {after}.", metric=metric, before=before, after=after)


def _rate_sentence(change: pb.Change, metric: str, before: str, after: str) -> str:
    has_risen = change.after > change.before
    if change.dimension == pb.DIMENSION_RIVAL:
        if has_risen:
            return tr("Their {metric} rose from {before} to {after}.", metric=metric, before=before, after=after)
        return tr("Their {metric} fell from {before} to {after}.", metric=metric, before=before, after=after)
    if has_risen:
        return tr("Your {metric} rose from {before} to {after}.", metric=metric, before=before, after=after)
    return tr("Your {metric} fell from {before} to {after}.", metric=metric, before=before, after=after)


def _wrong_facts(report: pb.Report) -> list[Highlight]:
    """Return how many wrong facts the latest answers still give, with the most frequent, if there are any."""
    facts = wrong_facts.going_round(report)
    if not facts:
        return []
    text = tr_plural(
        "{count} wrong fact is going round: “{words}”",
        "{count} wrong facts are going round. The most frequent is “{words}”",
        len(facts),
        words=_shorten(facts[0].text),
    )
    return [Highlight(label=heading("wrong_facts"), text=text, tone="worse", section="wrong_facts")]


def _missing_answers(report: pb.Report) -> list[Highlight]:
    """Return the latest period that has no figures, or else the number of failed answers, if there are any."""
    empty_periods = [point for point in report.by_period if point.reason]
    if empty_periods:
        latest = empty_periods[-1]
        label = tr("No figures for {period}", period=latest.slice.name)
        return [Highlight(label=label, text=summary.why_no_figures(latest), tone="warning", section="periods")]
    if report.failed:
        text = tr_plural(
            "{count} answer failed. It counts as missing, not as uncited.",
            "{count} answers failed. They count as missing, not as uncited.",
            report.failed,
        )
        return [Highlight(label=tr_in_context("report", "Failed answers"), text=text, tone="warning", section="runs")]
    return []


def _gap(gap: pb.Gap) -> Highlight:
    text = _citation_gap(gap) if gap.rivals else _mention_gap(gap)
    return Highlight(label=tr_in_context("report", "Biggest gap"), text=text, tone="warning", section="gaps")


def _citation_gap(gap: pb.Gap) -> str:
    rival = max(gap.rivals, key=lambda rival: rival.count)
    return tr(
        "For “{query}”, {rival} is cited in {rival_count} of {answers} answers, and you in {own_count}.",
        query=_shorten(gap.query),
        rival=rival.name,
        rival_count=f"{rival.count:,}",
        answers=f"{gap.answers:,}",
        own_count=f"{gap.own_count:,}",
    )


def _mention_gap(gap: pb.Gap) -> str:
    brand = max(gap.also_named, key=lambda brand: brand.answers)
    return tr(
        "For “{query}”, {brand} is named in {brand_count} of {answers} answers, and you in {own_count}.",
        query=_shorten(gap.query),
        brand=_shorten(brand.name),
        brand_count=f"{brand.answers:,}",
        answers=f"{gap.answers:,}",
        own_count=f"{gap.own_named_count:,}",
    )


def _claim(claim: pb.RecurringClaim) -> Highlight:
    text = tr(
        "Engines said “{claim}” {count} times. Checked against the cited page: {verdict}.",
        claim=_shorten(claim.text),
        count=f"{claim.count:,}",
        verdict=verdict_name(claim.verdict),
    )
    return Highlight(label=tr_in_context("report", "Unsupported claim"), text=text, tone="warning", section="claims")


def _passed_over(passed_over: pb.PassedOver) -> Highlight:
    text = tr_plural(
        "In {count} answer, an engine found {page} but did not cite it.",
        "In {count} answers, an engine found {page} but did not cite it.",
        passed_over.page.count,
        page=short_address(passed_over.page.name),
    )
    label = tr_in_context("report", "Page passed over")
    return Highlight(label=label, text=text, tone="warning", section="passed_over")


def _shorten(text: str) -> str:
    one_line = " ".join(text.split())
    return one_line if len(one_line) <= _MAX_QUOTED_CHARACTERS else one_line[:_MAX_QUOTED_CHARACTERS] + "…"
