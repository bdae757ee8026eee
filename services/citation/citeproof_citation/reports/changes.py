"""Which changes between two periods are real."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.parties import ME, Parties
from citeproof_citation.reports.counts import Column, Counts, Numbers
from citeproof_citation.reports.significance import Outcome, Sums, compare_rates, compare_ratios, samples_needed
from citeproof_citation.reports.slices import Tags, places_by

# The report's 5% chance of a false alarm is shared out, so that many queries don't dull the headline.
_FAMILIES = {
    (pb.DIMENSION_OVERALL,): 0.025,
    (pb.DIMENSION_ENGINE, pb.DIMENSION_TAG, pb.DIMENSION_LOCALE, pb.DIMENSION_RIVAL): 0.015,
    (pb.DIMENSION_QUERY,): 0.01,
}
_RATES = {
    pb.METRIC_CITATION_RATE: (Column.CITED, Column.TOLD),
    pb.METRIC_BRAND_MENTION_RATE: (Column.NAMED, Column.ANSWERS),
}
# In the order of `Sums`.
_RATIOS = {
    pb.METRIC_RANK: (Column.RANKS, Column.NAMED, Column.RANKS_SQUARED, Column.RANKS, Column.NAMED),
    pb.METRIC_SHARE_OF_VOICE: (
        Column.MENTIONS,
        Column.ALL_MENTIONS,
        Column.MENTIONS_SQUARED,
        Column.MENTIONS_BY_ALL,
        Column.ALL_MENTIONS_SQUARED,
    ),
}


class _Comparison(NamedTuple):
    change: pb.Change
    outcome: Outcome
    # Of each query, engine and locale in a period.
    samples: float


def changes_between(before: Counts, after: Counts, parties: Parties, tags: Tags) -> list[pb.Change]:
    earlier = {cell: place for place, cell in enumerate(before.cells)}
    after = after.at([place for place, cell in enumerate(after.cells) if cell in earlier])
    before, changes = before.at([earlier[cell] for cell in after.cells]), []
    for dimensions, level in _FAMILIES.items():
        family = [each for dimension in dimensions for each in _compared(dimension, before, after, parties, tags)]
        _decide(family, level)
        changes += [each.change for each in family]
    return sorted(changes, key=lambda each: (not each.is_real, each.dimension, each.p_value))


def _compared(
    dimension: pb.Dimension.ValueType, before: Counts, after: Counts, parties: Parties, tags: Tags
) -> Iterator[_Comparison]:
    is_of_rivals = dimension == pb.DIMENSION_RIVAL
    cuts = places_by(pb.DIMENSION_OVERALL if is_of_rivals else dimension, after.cells, tags)
    if dimension in (pb.DIMENSION_ENGINE, pb.DIMENSION_LOCALE) and len(cuts) == 1:
        return  # it would say the same as the whole
    has_rivals = sum(bool(each.names) for each in parties.all) > 1
    for name, places in cuts.items():
        for index in range(1, len(parties.all)) if is_of_rivals else [ME]:
            party, old, new = parties.all[index], before.numbers[places, index], after.numbers[places, index]
            # A query has too few answers for the normal curve.
            has_means = party.names and has_rivals and dimension != pb.DIMENSION_QUERY
            metrics = [pb.METRIC_CITATION_RATE] * bool(party.scope) + [pb.METRIC_BRAND_MENTION_RATE] * bool(party.names)
            for metric in metrics + [pb.METRIC_RANK, pb.METRIC_SHARE_OF_VOICE] * bool(has_means):
                if outcome := _outcome(metric, old, new):
                    change = pb.Change(dimension=dimension, name=party.title if is_of_rivals else name, metric=metric)
                    change.before, change.after, change.p_value = outcome.before, outcome.after, outcome.p_value
                    change.answers = int(new[old[:, Column.ANSWERS] > 0, Column.ANSWERS].sum())
                    yield _Comparison(change, outcome, float((old + new)[:, Column.ANSWERS].mean()) / 2)


def _outcome(metric: pb.Metric.ValueType, old: Numbers, new: Numbers) -> Outcome | None:
    if metric in _RATES:
        return compare_rates(*(each[:, column] for each in (old, new) for column in _RATES[metric]))
    outcome = compare_ratios(*(Sums(*each[:, [Column.ANSWERS, *_RATIOS[metric]]].T) for each in (old, new)))
    scale = 100 if metric == pb.METRIC_SHARE_OF_VOICE else 1
    return outcome and outcome._replace(before=scale * outcome.before, after=scale * outcome.after)


def _decide(family: Sequence[_Comparison], level: float) -> None:
    """By Holm's method."""
    is_real = True
    for place, each in enumerate(sorted(family, key=lambda each: each.outcome.p_value)):
        each.change.is_real = is_real = is_real and each.outcome.p_value <= level / (len(family) - place)
        if not is_real and (needed := samples_needed(each.outcome, each.samples, level / len(family))):
            each.change.samples_needed = needed
