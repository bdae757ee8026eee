"""95% confidence intervals.

The samples of one query are alike, so across queries it is the query, not the answer, that counts as a random draw.
"""

from math import ceil, sqrt
from statistics import NormalDist

import numpy as np

from citeproof.gateway.v1.report_pb2 import Interval
from citeproof_citation.reports.counts import Column, Numbers
from citeproof_citation.reports.weighting import without_float_error

_Z = NormalDist().inv_cdf(0.975)
# The 97.5% point of Student's t, for the degrees of freedom at which the series in `_student_t` is too rough.
_T_BY_DEGREES = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


def rate(hits: Numbers, answers: Numbers) -> Interval | None:
    """Return the percentage of answers that are hits. Each array has an entry for each query."""
    is_answered = answers > 0
    hits, answers = hits[is_answered], answers[is_answered]
    if not len(answers):
        return None
    share = float(hits.sum() / answers.sum())
    if len(answers) == 1:
        return wilson(share, float(answers.sum()))
    return wilson(share, _effective_size_across_queries(share, hits, answers))


def share_of_voice(sums: Numbers) -> Interval | None:
    """Return a party's percentage of all mentions. `sums` has that party's row for each query."""
    sums = sums[sums[:, Column.ALL_MENTIONS] > 0]
    if not len(sums):
        return None
    own, everyone = sums[:, Column.MENTIONS], sums[:, Column.ALL_MENTIONS]
    share = float(own.sum() / everyone.sum())
    if len(sums) > 1:
        return wilson(share, _effective_size_across_queries(share, own, everyone))
    # Within one query, each answer is a draw.
    [row] = sums.tolist()
    total = float(everyone.sum())
    squared_residuals = (
        row[Column.MENTIONS_SQUARED]
        - 2 * share * row[Column.MENTIONS_TIMES_ALL]
        + share**2 * row[Column.ALL_MENTIONS_SQUARED]
    )
    min_size = total**2 / row[Column.ALL_MENTIONS_SQUARED]
    return wilson(share, _effective_size(share, squared_residuals, round(row[Column.ANSWERS]), total, min_size))


def rank(sums: Numbers, last_rank: int) -> Interval | None:
    """Return a party's mean rank in the answers that name it. `sums` has that party's row for each query."""
    sums = sums[sums[:, Column.NAMED] > 0]
    if not len(sums):
        return None
    ranks, named = sums[:, Column.RANKS], sums[:, Column.NAMED]
    mean = without_float_error(float(ranks.sum() / named.sum()))
    total = float(named.sum())
    if total < 2:
        return Interval(value=mean, low=1, high=last_rank)

    degrees_of_freedom = round(total) - 1
    squares = (float(sums[:, Column.RANKS_SQUARED].sum()) - total * mean**2) * total / (total - 1)
    if len(sums) > 1:  # by the jackknife, since the few queries that name a brand often decide its rank
        degrees_of_freedom = max(round(_kish_size(named)) - 1, 1)
        jackknife_squares = float(np.square((ranks - named * mean) / (1 - named / total)).sum())
        squares = max(jackknife_squares, squares)
    # The 1 stands for one more answer a rank away. Without it, a few answers that agree would claim certainty.
    margin = _student_t(degrees_of_freedom) * sqrt(squares + 1) / total

    # Ranks crowd at the first, so the interval is made lopsided: it is Wilson's, for the share of the way to the last.
    steps = last_rank - 1
    share = (mean - 1) / steps
    if not 0 < share < 1 or not squares:
        return Interval(value=mean, low=max(mean - margin, 1), high=min(mean + margin, last_rank))
    percent = wilson(share, size=share * (1 - share) * (_Z * steps / margin) ** 2)
    return Interval(value=mean, low=1 + percent.low / 100 * steps, high=1 + percent.high / 100 * steps)


def overall_rank(sums: Numbers) -> Interval | None:
    """Return a party's mean rank among all brands. `sums` is as for `rank`, from `Counts.among_all_brands`."""
    named = float(sums[:, Column.NAMED].sum())
    if not named:
        return None
    # The mean rank is at most the answers' mean last rank. One more allows for the uncertainty of that mean.
    last_rank = ceil(without_float_error(float(sums[:, Column.LAST_RANKS].sum()) / named)) + 1
    return rank(sums, last_rank)


def wilson(share: float, size: float) -> Interval:
    """Return Wilson's score interval, in percent, for a share from 0 to 1 of `size` independent draws."""
    scale = 1 + _Z**2 / size
    middle = (share + _Z**2 / (2 * size)) / scale
    margin = _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2)) / scale
    low = 0 if share == 0 else middle - margin
    high = 1 if share == 1 else middle + margin
    return Interval(value=without_float_error(100 * share), low=100 * low, high=100 * high)


def _effective_size_across_queries(share: float, numerators: Numbers, denominators: Numbers) -> float:
    squared_residuals = float(np.square(numerators - denominators * share).sum())
    total = float(denominators.sum())
    return _effective_size(share, squared_residuals, len(denominators), total, min_size=_kish_size(denominators))


def _effective_size(share: float, squared_residuals: float, draws: int, total: float, min_size: float) -> float:
    """Return Korn and Graubard's effective size: how many independent answers would give as much certainty."""
    if draws < 2 or share in (0, 1):
        return min_size
    variance = squared_residuals * draws / (draws - 1) / total**2
    size = min(share * (1 - share) / variance, total) if variance > 0 else total
    return max(size * (_Z / _student_t(draws - 1)) ** 2, min_size)


def _kish_size(sizes: Numbers) -> float:
    """Return how many equal draws these groups are worth, if the answers within each group all agree."""
    return float(sizes.sum()) ** 2 / float(np.square(sizes).sum())


def _student_t(degrees: int) -> float:
    """Return the 97.5% point of Student's t distribution with these degrees of freedom."""
    if degrees in _T_BY_DEGREES:
        return _T_BY_DEGREES[degrees]
    return _Z + (_Z**3 + _Z) / (4 * degrees) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * degrees**2)
