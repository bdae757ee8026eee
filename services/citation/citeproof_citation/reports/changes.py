"""Which changes between two periods are real, and which may be chance."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.parties import ME, Parties, Party
from citeproof_citation.reports.counts import Column, Numbers
from citeproof_citation.reports.significance import (
    RatioSums,
    Significance,
    compare_rates,
    compare_ratios,
    samples_needed,
)
from citeproof_citation.reports.slices import TagsByQuery, count_brands, group_cells
from citeproof_citation.reports.spans import Flags, History, Span, is_enough, read_on_both_sides
from citeproof_citation.reports.weighting import weigh_equally, without_float_error

# The report's 5% chance of a false alarm is shared out among families of tests, so that having many queries does not
# make a change in the overall figures harder to detect.
_ALPHA_BY_FAMILY = {
    (pb.DIMENSION_OVERALL,): 0.025,
    (pb.DIMENSION_ENGINE, pb.DIMENSION_TAG, pb.DIMENSION_LOCALE, pb.DIMENSION_RIVAL): 0.015,
    (pb.DIMENSION_QUERY,): 0.01,
}
# Each metric's numerator and denominator. The last four are read from `Counts.among_all_brands`.
_COLUMNS = {
    pb.METRIC_CITATION_RATE: (Column.CITED, Column.CITATION_KNOWN),
    pb.METRIC_BRAND_MENTION_RATE: (Column.NAMED, Column.ANSWERS),
    pb.METRIC_RANK: (Column.RANKS, Column.NAMED),
    pb.METRIC_SHARE_OF_VOICE: (Column.MENTIONS, Column.ALL_MENTIONS),
    pb.METRIC_OVERALL_RANK: (Column.RANKS, Column.NAMED),
    pb.METRIC_OVERALL_SHARE_OF_VOICE: (Column.MENTIONS, Column.ALL_MENTIONS),
    pb.METRIC_RECOMMENDED_RATE: (Column.RECOMMENDED, Column.STANCE_KNOWN),
    pb.METRIC_WARNED_RATE: (Column.WARNED, Column.STANCE_KNOWN),
}
_RANKS = (pb.METRIC_RANK, pb.METRIC_OVERALL_RANK)
_SHARES = (pb.METRIC_SHARE_OF_VOICE, pb.METRIC_OVERALL_SHARE_OF_VOICE)


class _Sides(NamedTuple):
    """The same cells before and after."""

    before: Span
    after: Span
    # Whether a cell has answers on both sides. Any other has the same borrowed answers on both, or none.
    is_compared: Flags

    def select(self, indexes: list[int]) -> "_Sides":
        return _Sides(self.before.select(indexes), self.after.select(indexes), self.is_compared[indexes])


class _Comparison(NamedTuple):
    change: pb.Change
    significance: Significance
    # The mean number of answers for a cell in a period.
    samples: float
    # Whether enough cells were compared for "no real change" to mean something.
    is_enough: bool


def changes_in(history: History, period: int, parties: Parties, tags: TagsByQuery) -> list[pb.Change]:
    """Return how each figure changed in a period, real changes first.

    A figure for which too few cells could be compared is listed only if it changed really even so.
    """
    before, after = history.before_and_after(period)
    has_earlier_answer = (before.filled.outcomes() > 0) & (before.borrowed_from < period)
    sides = _Sides(before, after, is_compared=has_earlier_answer & after.is_answered)
    changes = []
    for dimensions, alpha in _ALPHA_BY_FAMILY.items():
        family: list[_Comparison] = []
        for dimension in dimensions:
            family.extend(_compare_dimension(dimension, sides, parties, tags))
        _mark_real_changes(family, alpha)
        changes += [comparison.change for comparison in family if comparison.is_enough or comparison.change.is_real]
    return sorted(changes, key=lambda change: (not change.is_real, change.dimension, change.p_value))


def _compare_dimension(
    dimension: pb.Dimension.ValueType, sides: _Sides, parties: Parties, tags: TagsByQuery
) -> Iterator[_Comparison]:
    """Compare each rival's overall figures, or else the user's figures for each engine, tag, locale or query."""
    is_by_rival = dimension == pb.DIMENSION_RIVAL
    groups = group_cells(pb.DIMENSION_OVERALL if is_by_rival else dimension, sides.after.cells, tags)
    if dimension in (pb.DIMENSION_ENGINE, pb.DIMENSION_LOCALE) and len(groups) == 1:
        return  # it would say the same as the overall figures
    # A rank or a share needs more answers than one query has, since its test is approximate.
    with_ratios = dimension != pb.DIMENSION_QUERY
    has_rivals = count_brands(parties) > 1
    party_indexes = range(1, len(parties.all)) if is_by_rival else [ME]
    for group_name, indexes in groups.items():
        group = sides.select(indexes)
        has_enough = is_enough(group.after.cells, group.is_compared)
        with_brands, has_enough_brands = _among_all_brands(group)
        for party_index in party_indexes:
            party = parties.all[party_index]
            metrics = _metrics_of(party, with_ratios=with_ratios and has_rivals)
            comparisons = list(_compare_group(group, party_index, metrics, has_enough=has_enough))
            if with_brands:
                metrics = _brand_metrics_of(party, with_ratios=with_ratios)
                comparisons += _compare_group(with_brands, party_index, metrics, has_enough=has_enough_brands)
            for comparison in comparisons:
                comparison.change.dimension = dimension
                comparison.change.name = party.title if is_by_rival else group_name
                yield comparison


def _among_all_brands(group: _Sides) -> tuple[_Sides | None, bool]:
    """Return the cells that were read for brands on both sides, if any were, and whether they are enough."""
    if not (group.before.filled.has_brands() and group.after.filled.has_brands()):
        return None, False
    is_read = read_on_both_sides(group.before, group.after)
    read = group.select(np.flatnonzero(is_read).tolist())
    sides = _Sides(read.before.among_all_brands(), read.after.among_all_brands(), read.is_compared)
    return sides, is_enough(group.after.cells, group.is_compared & is_read)


def _compare_group(
    group: _Sides, party: int, metrics: Sequence[pb.Metric.ValueType], *, has_enough: bool
) -> Iterator[_Comparison]:
    """Compare one party's metrics. The values are weighted as in the trend, and the tests use the plain counts."""
    old = group.before.filled.numbers[group.is_compared, party]
    new = group.after.filled.numbers[group.is_compared, party]
    old_sums = weigh_equally(group.before.filled).numbers[:, party].sum(axis=0)
    new_sums = weigh_equally(group.after.filled).numbers[:, party].sum(axis=0)
    for metric in metrics:
        significance = _test_metric(metric, old, new)
        if significance is None:
            continue
        before = _value_of(metric, old_sums)
        after = _value_of(metric, new_sums)
        # The test weighs the cells in its own way. It says nothing about a value that moved in the other direction.
        if (after - before) * significance.z <= 0:
            significance = Significance(p_value=1, z=0)
        answers = int(new[:, Column.ANSWERS].sum())
        change = pb.Change(metric=metric, before=before, after=after, p_value=significance.p_value, answers=answers)
        samples = float((old + new)[:, Column.ANSWERS].mean()) / 2
        yield _Comparison(change, significance, samples, has_enough)


def _value_of(metric: pb.Metric.ValueType, sums: Numbers) -> float:
    numerator, denominator = _COLUMNS[metric]
    ratio = float(sums[numerator] / sums[denominator])
    return without_float_error(ratio if metric in _RANKS else 100 * ratio)


def _metrics_of(party: Party, *, with_ratios: bool) -> list[pb.Metric.ValueType]:
    metrics = []
    if party.scopes:
        metrics.append(pb.METRIC_CITATION_RATE)
    if party.names:
        metrics.append(pb.METRIC_BRAND_MENTION_RATE)
    if party.names and with_ratios:
        metrics += [pb.METRIC_RANK, pb.METRIC_SHARE_OF_VOICE]
    return metrics


def _brand_metrics_of(party: Party, *, with_ratios: bool) -> list[pb.Metric.ValueType]:
    if not party.names:
        return []
    ratios = [pb.METRIC_OVERALL_RANK, pb.METRIC_OVERALL_SHARE_OF_VOICE] if with_ratios else []
    return [*ratios, pb.METRIC_RECOMMENDED_RATE, pb.METRIC_WARNED_RATE]


def _test_metric(metric: pb.Metric.ValueType, old: Numbers, new: Numbers) -> Significance | None:
    """Test one party's metric. `old` and `new` have a row for each cell."""
    if metric in _RANKS:
        return compare_ratios(_rank_sums(old), _rank_sums(new))
    if metric in _SHARES:
        return compare_ratios(_share_of_voice_sums(old), _share_of_voice_sums(new))
    hits, answers = _COLUMNS[metric]
    return compare_rates(old[:, hits], old[:, answers], new[:, hits], new[:, answers])


def _rank_sums(rows: Numbers) -> RatioSums:
    # An answer's denominator is 1 if it names the party and 0 if not, so squaring or multiplying by it changes nothing.
    return RatioSums(
        answers=rows[:, Column.ANSWERS],
        numerators=rows[:, Column.RANKS],
        denominators=rows[:, Column.NAMED],
        numerators_squared=rows[:, Column.RANKS_SQUARED],
        products=rows[:, Column.RANKS],
        denominators_squared=rows[:, Column.NAMED],
    )


def _share_of_voice_sums(rows: Numbers) -> RatioSums:
    return RatioSums(
        answers=rows[:, Column.ANSWERS],
        numerators=rows[:, Column.MENTIONS],
        denominators=rows[:, Column.ALL_MENTIONS],
        numerators_squared=rows[:, Column.MENTIONS_SQUARED],
        products=rows[:, Column.MENTIONS_TIMES_ALL],
        denominators_squared=rows[:, Column.ALL_MENTIONS_SQUARED],
    )


def _mark_real_changes(family: Sequence[_Comparison], alpha: float) -> None:
    """Mark the real changes by Holm's method, and give each of the others the samples needed to detect it."""
    is_real = True
    by_p_value = sorted(family, key=lambda comparison: comparison.significance.p_value)
    for rank, (change, significance, samples, _) in enumerate(by_p_value):
        # Once one test fails its threshold, so do all those with a higher p-value.
        is_real = is_real and significance.p_value <= alpha / (len(family) - rank)
        change.is_real = is_real
        if not is_real:
            needed = samples_needed(significance, samples, alpha / len(family))
            if needed:
                change.samples_needed = needed
