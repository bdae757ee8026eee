"""Whether two periods differ by more than chance. Each array has an entry for each cell, which meets only itself."""

from math import ceil, comb, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from citeproof_citation.reports.counts import Numbers

_NORMAL = NormalDist()
# From this variance on, the normal curve is as good as the exact sum.
_SMOOTH = 50
_POWER = 0.8
_TINY = 1e-6


class Outcome(NamedTuple):
    before: float
    after: float
    p_value: float
    # The difference, in its standard errors.
    z: float


class Sums(NamedTuple):
    """Over a cell's answers, for a figure that is the sum of parts over the sum of wholes."""

    answers: Numbers
    parts: Numbers
    wholes: Numbers
    parts_squared: Numbers
    products: Numbers
    wholes_squared: Numbers


def compare_rates(hits: Numbers, answers: Numbers, later_hits: Numbers, later_answers: Numbers) -> Outcome | None:
    """The stratified exact test, which for one cell is Fisher's, and for one sample each is McNemar's."""
    kept = (answers > 0) & (later_answers > 0)
    if not kept.any():
        return None
    a, m, b, n = (each[kept].astype(np.float64) for each in (hits, answers, later_hits, later_answers))
    size, found, weight = m + n, a + b, m * n / (m + n)
    excess = float((b - found * n / size).sum())
    variances = m * n * found * (size - found) / (size**2 * (size - 1))
    # With one weight for a cell in both periods, so that missing answers move nothing.
    before, after = (100 * float(np.average(each, weights=weight)) for each in (a / m, b / n))
    if (variance := float(variances.sum())) == 0:
        return Outcome(before, after, 1, 0)
    if variance >= _SMOOTH:
        return Outcome(before, after, _beyond(max(abs(excess) - 0.5, 0) / sqrt(variance)), excess / sqrt(variance))
    chances, varies = np.ones(1), variances > 0
    for old, new, some in np.stack([m, n, found], axis=1)[varies].astype(int).tolist():
        chances = np.convolve(chances, _hypergeometric(old, new, some))
    seen = int((b - np.maximum(found - m, 0))[varies].sum())
    tail = min(chances[: seen + 1].sum(), chances[seen:].sum())
    return Outcome(before, after, min(2 * float(tail), 1), excess / sqrt(variance))


def compare_ratios(before: Sums, after: Sums) -> Outcome | None:
    """A stratified permutation test, by the normal curve: if nothing changed, any answer could be of either period."""
    kept = (before.wholes > 0) & (after.wholes > 0)
    if not kept.any():
        return None
    old, new = (Sums(*(each[kept] for each in sums)) for sums in (before, after))
    both = Sums(*map(np.add, old, new))
    ratio = both.parts / both.wholes
    squares = both.parts_squared - 2 * ratio * both.products + ratio**2 * both.wholes_squared
    variance = float((old.answers * new.answers / (both.answers * (both.answers - 1)) * squares).sum())
    z = float((new.parts - ratio * new.wholes).sum()) / sqrt(variance) if variance > _TINY else 0
    weight = old.wholes * new.wholes / both.wholes
    earlier, later = (float(np.average(each.parts / each.wholes, weights=weight)) for each in (old, new))
    return Outcome(earlier, later, _beyond(abs(z)), z)


def samples_needed(outcome: Outcome, samples: float, level: float) -> int | None:
    if abs(outcome.z) < _TINY:
        return None
    wanted = _NORMAL.inv_cdf(1 - level / 2) + _NORMAL.inv_cdf(_POWER)
    return min(ceil(max(samples * (wanted / outcome.z) ** 2, samples + 1)), 10**6)


def _hypergeometric(old: int, new: int, hits: int) -> list[float]:
    """The chance of each number of the hits falling among the new answers, from the least that can."""
    ways = comb(old + new, hits)
    return [comb(new, each) * comb(old, hits - each) / ways for each in range(max(hits - old, 0), min(hits, new) + 1)]


def _beyond(z: float) -> float:
    return 2 * _NORMAL.cdf(-z)
