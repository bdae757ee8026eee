"""Reducing a sentence to its figures and its terms, so that sentences which say the same can be counted together."""

import re
import unicodedata
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from citeproof_common.text.korean import is_syllable

# The term that stands for any negation.
NEGATED = "!"
_NEGATION = re.compile(r"\b(?:not?|never|cannot|without)\b|n['’]t|않|없|아니|\b[안못] ")
_FACTORS = {"백": 100, "천": 10**3, "만": 10**4, "억": 10**8, "k": 10**3, "thousand": 10**3, "million": 10**6}
# A Korean number is read in groups that each end with one of these: "1억 2천만".
_GROUP_FACTORS = ("만", "억")
_DIGITS = r"[0-9]{1,15}(?:,[0-9]{3}){0,5}(?:\.[0-9]{1,6})?"
_NUMBER = re.compile(
    rf"""
    (?<![a-z0-9])                                         # not the 2 of "b2b"
    (?: (?: {_DIGITS} [백천만억]{{1,2}} [ ]? ){{1,4}}       # "2만 5천", "3천만"
        (?: {_DIGITS} (?=[ ]?원) )?                       # the rest of "2만 5,000원"
      | {_DIGITS} (?: k\b | [ ](?:thousand|million)\b )?  # "1,200.50", "25k", "2 million"
    )
    """,
    re.VERBOSE,
)
_PIECE = re.compile(rf"{_DIGITS}|{'|'.join(_FACTORS)}")
_YEAR = re.compile(r"(?:19|20)\d\d")
# What stands just before or just after a number, and tells its kind.
_CURRENCY_BEFORE = re.compile(r"(?:[$€£¥₩]|\b(?:usd|eur|gbp|jpy|krw)) ?$")
_CURRENCY_AFTER = re.compile(r" ?(?:[€원엔]|달러|유로|(?:usd|eur|gbp|jpy|krw|dollars?|euros?|pounds?|won|yen)\b)")
_PERCENT_AFTER = re.compile(r" ?(?:%|percent|퍼센트)")
_YEARLY_BEFORE = re.compile(r"\b(?:연간?|매년|1년에) ?\W?$")
_YEARLY_AFTER = re.compile(
    r"""
    [ ]?[^\W\d]*[ ]?                   # any currency, as in "96 dollars a year"
    (?: (?:\b(?:a|per)[ ]|/[ ]?)       # "$96 a year", "$96/yr"
        (?:year|yr|년)
      | \b(?:annually|yearly)          # "$96 annually"
    )
    """,
    re.VERBOSE,
)
_CONTEXT_CHARACTERS = 24
# The unit in a column's title.
_CURRENCY_TITLE = re.compile(
    r"""
    [$€£¥₩]                          # "Price ($)"
    | \b(?:usd|eur|gbp|jpy|krw)\b    # "Price in USD"
    | \((?:원|달러)\)                # "보험료(원)"
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"[^\W\d_]+")
_FILLERS = frozenset(
    """
    a also an and are as at be been but by can for from has have in is it its of offer offers on or provide provides
    quite really so than that the their they this to very was which with you your
    가장 것이 그리고 다소 또한 매우 아주 있고 있는 있다 있습니다 있어 있어요 있으며 입니다 특히 편입니다 하지만 합니다
    """.split()
)
# Words are cut to these lengths, which drops most endings: "supports" and "supported", 보험료가 and 보험료는.
_STEM_LETTERS = 5
_STEM_SYLLABLES = 2
# The Dice coefficient of two sentences' terms from which they say the same.
_MIN_SIMILARITY = 0.6


class FigureKind(Enum):
    PRICE = auto()
    # Apart from other prices, since "$8 a month, or $96 a year" states one price twice.
    YEARLY_PRICE = auto()
    PERCENTAGE = auto()
    YEAR = auto()
    OTHER = auto()


class Figure(NamedTuple):
    value: str
    kind: FigureKind


def figures_of(text: str) -> set[str]:
    """Return a text's numbers, each spelled one way: "$20,000.00", "20k" and "2만 원" all give "20000"."""
    return {figure.value for figure in figures_with_kinds(text)}


def figures_with_kinds(text: str) -> list[Figure]:
    """Return a text's numbers, each with what it measures."""
    return [
        Figure(f"{_value_of(number[0]).normalize():f}", _kind_of(number)) for number in _NUMBER.finditer(_plain(text))
    ]


def figures_in_cell(cell: str, title: str) -> list[Figure]:
    """Return the numbers of a table's cell. A bare number has the unit of its column's title, such as "Price ($)"."""
    figures = figures_with_kinds(cell)
    # In "Orders over $100", the unit belongs to the title's own figure.
    if figures_of(title) or not _NUMBER.fullmatch(_plain(cell).strip()):
        return figures
    if _CURRENCY_TITLE.search(_plain(title)):
        return [Figure(figures[0].value, FigureKind.PRICE)]
    return [Figure(figures[0].value, FigureKind.PERCENTAGE)] if "%" in title else figures


def terms_of(text: str) -> frozenset[str]:
    """Return a text's figures and the stems of its telling words, with `NEGATED` if it has a negation."""
    plain = _plain(text)
    terms = figures_of(text)
    if _NEGATION.search(plain):
        terms.add(NEGATED)
    for word in _WORD.findall(plain):
        if word not in _FILLERS:
            terms.add(word[:_STEM_SYLLABLES] if is_syllable(word[0]) else word.removesuffix("s")[:_STEM_LETTERS])
    return frozenset(terms - {""})


def are_alike(first: frozenset[str], second: frozenset[str]) -> bool:
    """Return whether two texts share most of their terms, all of their figures, and any negation."""
    if 2 * len(first & second) < _MIN_SIMILARITY * (len(first) + len(second)):
        return False
    return not any(term == NEGATED or term[0].isdigit() for term in first ^ second)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _kind_of(number: re.Match[str]) -> FigureKind:
    start, end = number.span()
    before = number.string[max(start - _CONTEXT_CHARACTERS, 0) : start]
    after = number.string[end : end + _CONTEXT_CHARACTERS]
    if _CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(after):
        is_yearly = _YEARLY_BEFORE.search(before) or _YEARLY_AFTER.match(after)
        return FigureKind.YEARLY_PRICE if is_yearly else FigureKind.PRICE
    if _PERCENT_AFTER.match(after):
        return FigureKind.PERCENTAGE
    return FigureKind.YEAR if _YEAR.fullmatch(number[0]) else FigureKind.OTHER


def _value_of(number: str) -> Decimal:
    total = group = digits = Decimal(0)
    for piece in _PIECE.findall(number):
        if piece in _GROUP_FACTORS:
            total += (group + digits) * _FACTORS[piece]
            group = digits = Decimal(0)
        elif piece in _FACTORS:
            group += digits * _FACTORS[piece]
            digits = Decimal(0)
        else:
            digits = Decimal(piece.replace(",", ""))
    return total + group + digits
