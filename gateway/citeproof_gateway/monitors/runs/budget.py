"""How many analyses may be under way, so that a budget is overshot by a tenth at most."""

import sys

_OVERSHOOT = 1.1
# An analysis is reckoned at the dearest so far, and those beside it at this many times that.
_CAUTION = 2


def most_under_way(budget: float, spent: float, dearest: float, finished: int) -> int:
    """Their number grows with what is known, since the first price is only a guess."""
    if dearest <= 0:
        return sys.maxsize if spent < budget else 0
    affordable = int((budget - spent) / dearest + 1e-9)
    cautious = 1 + int((_OVERSHOOT * budget - spent - dearest) / (_CAUTION * dearest))
    return max(min(affordable, cautious, 2 * finished + 1), 0)
