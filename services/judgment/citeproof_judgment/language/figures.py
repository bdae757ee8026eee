"""The amounts and dates that a text states, and whether another text states them too."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache

from citeproof_judgment.language.dates import find_dates, find_times
from citeproof_judgment.language.numbers import Number, find_numbers
from citeproof_judgment.language.units import unit_beside

DATE = "date"
CLOCK = "clock"
_ROUGHLY = Decimal("0.1")
# Of converted units, as between miles and kilometres.
_CONVERSION_ERROR = Decimal("0.01")


class Bound(Enum):
    EXACT = auto()
    ABOUT = auto()
    AT_LEAST = auto()
    AT_MOST = auto()


# Each bound, with the words that mark it before a number and after one.
_BOUNDS = [
    (bound, re.compile(rf"(?<!\w)(?:{before}) ?$", re.IGNORECASE), re.compile(rf"[가-힣]{{0,2}}? ?(?:{after})"))
    for bound, before, after in (
        (
            Bound.AT_MOST,
            "(?:less|fewer|no more) than|under|below|up to|at most|within|before|최대",
            "이하|미만|이내|이전",
        ),
        (
            Bound.AT_LEAST,
            "more than|over|above|at least|exceed(?:s|ed|ing)?|after|최소",
            r"이상|넘|초과|이후|\+|or more",
        ),
        (
            Bound.ABOUT,
            "about|around|approximately|roughly|nearly|almost|some|estimated|~|약|대략",
            "여|가량|정도|쯤|안팎",
        ),
    )
]
# Paragraphs' and drawings' numbers, citation markers, addresses and a patent's "제1" for "first" state no amount.
ORDINAL = re.compile(r"(?<![가-힣])제 ?(\d)(?= [가-힣])")
_NO_FIGURES = re.compile(
    rf"\[\d{{1,5}}\]|https?://\S++|(?:\bFIGS?\.|\bFigs?\.|(?<![가-힣])도) ?\d{{1,3}}(?![\d.,]*\d)|{ORDINAL.pattern}"
)
_RANGE = re.compile(r" ?(?:[-–~∼]|to|and|or) ?")


@dataclass(frozen=True, slots=True)
class Figure:
    start: int
    end: int
    text: str
    # The unit's dimension, DATE, or "" for a bare number.
    kind: str
    # In the dimension's base unit.
    value: Decimal = Decimal(0)
    # How far off a value may be and still round to this one.
    slack: Decimal = Decimal(0)
    # What the value was multiplied by to reach the base unit.
    factor: Decimal = Decimal(1)
    date: tuple[int, int, int] = (0, 0, 0)
    bound: Bound = Bound.EXACT

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(r"(?:1\d|20)\d\d(?: ?년)?", self.text))

    @property
    def is_article(self) -> bool:
        """Whether it is "one" or 한, which mostly count nothing."""
        return self.text.lower() in ("one", "한")

    @property
    def has_unit(self) -> bool:
        return self.kind not in ("", DATE)

    @property
    def with_bound(self) -> str:
        return {Bound.AT_LEAST: "over ", Bound.AT_MOST: "under "}.get(self.bound, "") + self.text

    def allows(self, stated: "Figure") -> bool:
        """Return whether this figure is a bound that the other lies within, however far."""
        if DATE in (self.kind, stated.kind) or stated.bound not in (Bound.EXACT, Bound.ABOUT, self.bound):
            return False
        return self.bound is (Bound.AT_LEAST if stated.value >= self.value else Bound.AT_MOST)

    def equals(self, other: "Figure") -> bool:
        return (self.kind, self.value, self.date) == (other.kind, other.value, other.date)

    def follows_from(self, stated: "Figure") -> bool:
        """Return whether a source that states the other figure supports this one."""
        if {self.bound, stated.bound} == {Bound.AT_LEAST, Bound.AT_MOST}:
            return False
        if self.is_year and not (stated.is_year or stated.kind == DATE):
            return False
        if DATE in (self.kind, stated.kind):
            return self._date_follows_from(stated)
        if not (self.kind and stated.kind):  # tables and lists leave units to a heading
            return self._admits(stated.value / stated.factor * self.factor, self.slack)
        converted = abs(self.value) * _CONVERSION_ERROR if self.factor != stated.factor else 0
        return self.kind == stated.kind and self._admits(stated.value, max(self.slack, Decimal(converted)))

    def _date_follows_from(self, stated: "Figure") -> bool:
        if self.is_year:
            return self._admits(Decimal(stated.date[0]), Decimal(0)) and bool(stated.date[0])
        # News gives a day and leaves its year to the dateline.
        stated_date = (stated.date[0] or self.date[0], *stated.date[1:])
        return self.kind == stated.kind and all(
            part in (0, other) for part, other in zip(self.date, stated_date, strict=True)
        )

    def _admits(self, value: Decimal, slack: Decimal) -> bool:
        """Return whether a value fits this figure, given its bound and its rounding."""
        if self.bound is Bound.ABOUT:
            slack = max(slack, Decimal(5) if self.is_year else abs(self.value) * _ROUGHLY)
        # A bound is taken to be a near one, or any large number on the page would satisfy "over 100".
        low = self.value / 2 if self.bound is Bound.AT_MOST else self.value - slack
        high = self.value * 2 if self.bound is Bound.AT_LEAST else self.value + slack
        return low <= value <= high


@lru_cache(maxsize=4096)
def find_figures(text: str) -> tuple[Figure, ...]:
    """Return a text's dates, times and amounts, in order."""
    plain = _NO_FIGURES.sub(lambda found: " " * len(found[0]), text.replace("\u00a0", " "))
    figures = [
        Figure(date.start, date.end, text[date.start : date.end], DATE, date=date.parts) for date in find_dates(plain)
    ]
    figures += [Figure(start, end, text[start:end], CLOCK, Decimal(minute)) for start, end, minute in find_times(plain)]
    plain = without_figures(plain, figures)
    amounts = [_amount(plain, number) for number in find_numbers(plain)]
    # In "5 to 10 km", the first number takes the second's unit.
    for index in reversed(range(len(amounts) - 1)):
        first, second = amounts[index : index + 2]
        if second.kind and not (first.kind or first.is_year) and _RANGE.fullmatch(plain, first.end, second.start):
            amounts[index] = replace(first, kind=second.kind, value=first.value * second.factor, factor=second.factor)
    return tuple(sorted([*figures, *amounts], key=lambda figure: figure.start))


def without_figures(text: str, figures: Iterable[Figure]) -> str:
    """Return a text with spaces in place of these figures, so that offsets are kept."""
    for figure in figures:
        text = text[: figure.start] + " " * len(figure.text) + text[figure.end :]
    return text


def _amount(text: str, number: Number) -> Figure:
    """Return a number with the unit and the bound that stand beside it."""
    start, end, kind, factor = unit_beside(text, number.start, number.end)
    if re.fullmatch(r"(?:1\d|20)\d\d ?년", text[start:end]):
        kind, factor = "", Decimal(1)
    before = text[max(start - 20, 0) : start]
    bounds = (bound for bound, ahead, behind in _BOUNDS if ahead.search(before) or behind.match(text, end))
    bound = Bound.ABOUT if text.startswith("여", number.end) else next(bounds, Bound.EXACT)
    # "1.2 million" may be rounded; "5 million" and "90" are taken at their word.
    is_rounded = "." in text[start:end] or number.value >= 10 * number.step > 10**4
    slack = number.step * factor / 2 if is_rounded else Decimal(0)
    return Figure(start, end, text[start:end], kind, number.value * factor, slack, factor, bound=bound)


def unstated(claim: str, stated: Sequence[Figure]) -> list[Figure]:
    """Return the claim's figures that follow from none of those `stated`."""
    claimed = [figure for figure in find_figures(claim) if not figure.is_article]
    return [figure for figure in claimed if not any(figure.follows_from(other) for other in stated)]


def conflict(claim: str, passage: str) -> tuple[Figure, Figure] | None:
    """Return a figure of the claim's that the passage lacks, and a like one that the passage has in its place."""
    claimed = find_figures(claim)
    stated = find_figures(passage)
    unclaimed = [
        other for other in stated if not other.is_article and not any(own.follows_from(other) for own in claimed)
    ]
    for figure in unstated(claim, stated):
        for other in unclaimed:
            is_amount = figure.kind not in (DATE, CLOCK)
            differs_only_in_unit = is_amount and figure.value / figure.factor == other.value / other.factor
            is_comparable = broad_kind(figure) == broad_kind(other) or differs_only_in_unit
            is_within_bound = figure.kind == other.kind and figure.allows(other)
            if is_comparable and not is_within_bound:
                return figure, other
    return None


def broad_kind(figure: Figure) -> str:
    """Return a figure's kind, counting a year as a date and every duration as time."""
    if figure.is_year:
        return DATE
    return "time" if figure.kind in ("months", "working days") else figure.kind


def respell(passage: str, claim: str) -> str:
    """Return the passage with the claim's spelling of each equal figure, since models read 5천만 as denying 5,000만."""
    claimed = [figure for figure in find_figures(claim) if not figure.is_year and not figure.is_article]
    if not claimed:
        return passage
    for stated in reversed(find_figures(passage)):
        same = next((figure for figure in claimed if figure.equals(stated)), None)
        if same and not stated.is_article and _bare_spelling(same.text) != _bare_spelling(stated.text):
            passage = passage[: stated.start] + same.text + passage[stated.end :]
    return passage


def _bare_spelling(written: str) -> str:
    """Return a figure's text without case, spaces, hyphens or a plural ending."""
    return re.sub(r"[ -]|s$", "", written.lower())
