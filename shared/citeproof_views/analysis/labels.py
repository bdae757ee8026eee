"""Text that says whether it is good or bad news. Each client picks its own colours for that."""

from dataclasses import dataclass
from enum import StrEnum

from citeproof_views.i18n import tr_in_context


class Tone(StrEnum):
    GOOD = "good"
    BAD = "bad"
    WARNING = "warning"
    NEUTRAL = "neutral"


@dataclass(frozen=True)
class Label:
    text: str
    tone: Tone = Tone.NEUTRAL
    # A character such as "✓", so that no meaning rests on colour alone.
    mark: str = ""


@dataclass(frozen=True, kw_only=True)
class Figure:
    """One of an analysis's main figures, such as how many engines cite the user's site."""

    # The site or the brand.
    subject: str
    # The figure as a tile: "hanbit.example is cited by" above "2 of 3", and then a detail such as those engines.
    title: str
    value: Label
    detail: str
    # The figure in one line: "hanbit.example is cited by 2 of 3 engines, at position 2.0 on average".
    sentence: str
    # Why some engines are not in the denominator. Empty if all are.
    caveat: str = ""


def engine_fraction(engines: int, denominator: int) -> str:
    """Return a number of engines, such as "2 of 3"."""
    return tr_in_context("engines", "{part} of {whole}", part=engines, whole=denominator)
