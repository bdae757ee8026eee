"""Joining tagged words into names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from citeproof_common.text.blocks import Kind
from citeproof_common.text.korean import is_syllable
from citeproof_judgment.brands.layout import Layout, Segment, Span
from citeproof_judgment.brands.particles import Stems
from citeproof_judgment.brands.tagging import Tag
from citeproof_judgment.language.names import is_generic
from citeproof_judgment.language.terms import STOP_WORDS
from citeproof_judgment.models.runtime import Floats

# The probability of each tag, by word.
Tags = Mapping[Span, Floats]
# A name grows from a word that is at least this likely to be a brand's. `selection` drops the doubtful names later.
_SEED = 0.1
# A neighbour joins the name if it is this likely to be part of one. One with a capital needs less.
_JOINS = 0.5
_JOINS_WITH_CAPITAL = 0.1
_JOINS_AS_LINK = 0.03
# Between two words of one name: "Root & Ladle", "Joe's Garage", "Dr. Bright", "100% Whey".
_GAP = re.compile(r" | [&+] |(?<=\d)% |['’]s |(?<=\b[A-Z][a-z])\. ")
# The end of a name that lies outside its last word.
_LAST_MARKS = re.compile(
    r"""
      ['’]s (?= [*_]*+ (?: [,.:] | \ [–—(] | \ (?:and|or|is|has|on|in)\b ) )    # Hartwell's and Canivera
    | (?: (?<=\ Co) | (?<=\ Inc) | (?<=\ Ltd) ) \. (?= [*_] | \ [a-z] )         # Ember & Co. sells
    """,
    re.VERBOSE,
)
# The rest of "Keane, Walsh & Partners", unless a series goes on after it.
_PARTNERS = re.compile(r", [A-Z]\w+ & [A-Z]\w++(?!,| and | or )")
_LINKING_WORDS = frozenset("of the and de do da du del la las le van von".split())
# As in "Amsterdam-based Acme".
_ADJECTIVE_ENDINGS = ("-based", "-owned", "-backed", "-made")
_MAX_WORDS = 7


@dataclass(frozen=True, slots=True)
class Name:
    """One place where the answer seems to name a brand."""

    # With any product words: "Quillbill Solo".
    span: Span
    # Without them: "Quillbill".
    head: Span
    # The probability that its likeliest word is a brand's.
    likelihood: float = 1.0


def find_names(layout: Layout, tags: Tags) -> list[Name]:
    """Return the names in text order. They do not overlap."""
    stems = Stems(layout)
    return [name for segment in layout.segments for name in _NameReader(layout, segment, tags, stems).names()]


class _NameReader:
    """Reads the names of one segment. Its methods take the index of a word."""

    def __init__(self, layout: Layout, segment: Segment, tags: Tags, stems: Stems) -> None:
        self._layout = layout
        self._words = segment.words
        self._texts = [layout.text(word) for word in segment.words]
        self._tags = [tags[word] for word in segment.words]
        self._stems = stems
        self._is_heading = segment.block.kind is Kind.HEADING

    def names(self) -> Iterator[Name]:
        first_free = 0
        for seed in range(len(self._words)):
            if seed < first_free or not self._is_seed(seed):
                continue
            first = last = seed
            while first > first_free and self._is_joined(first) and self._belongs(first - 1, seed):
                first -= 1
            while last - first < _MAX_WORDS and (following := self._next_word(last, seed)):
                last = following
            first_free = last + 1
            yield self._name(first, last)

    def _is_seed(self, index: int) -> bool:
        text = self._layout.text(self._stems.of(self._words[index]))
        could_be_name = len(text) > 1 and not text.isdecimal() and not is_generic(text)
        return could_be_name and self._tags[index][Tag.BRAND] >= _SEED

    def _next_word(self, index: int, seed: int) -> int | None:
        """Return the word that the name goes on to, if any. It may lie past a linking word, as in "Bank of Avon"."""
        following = index + 1
        if not self._is_joined(following):
            return None
        if self._texts[following] in _LINKING_WORDS:
            # "And" mostly stands between two names, so the model must be sure of it.
            needed = _JOINS if self._texts[following] == "and" else _JOINS_AS_LINK
            if self._likelihood(following) < needed:
                return None
            while self._is_joined(following + 1) and self._texts[following] in _LINKING_WORDS:
                following += 1
            return following if self._texts[following][0].isupper() else None
        return following if self._belongs(following, seed) else None

    def _is_joined(self, index: int) -> bool:
        """Return whether no punctuation and no particle divides a word from the one before it."""
        if index >= len(self._words):
            return False
        end_of_previous = self._stems.of(self._words[index - 1]).end
        if _GAP.fullmatch(self._layout.prose, end_of_previous, self._words[index].start):
            return True
        return bool(_PARTNERS.match(self._layout.prose, end_of_previous)) and self._is_first_in_series(index - 1)

    def _is_first_in_series(self, index: int) -> bool:
        return not self._layout.prose.endswith(", ", 0, self._words[index].start)

    def _belongs(self, index: int, seed: int) -> bool:
        """Return whether a neighbouring word is part of the name that grew from `seed`."""
        text = self._texts[index]
        if text.lower() in STOP_WORDS:
            return not text.islower() and self._likelihood(index) >= _JOINS
        if text.isascii() and text.islower() and not text[0].isdigit() and not self._texts[seed].islower():
            return False
        if text.endswith(_ADJECTIVE_ENDINGS):
            return False
        if text[0].isupper() and self._is_in_running_text(index):
            return True
        needed = _JOINS_WITH_CAPITAL if text[0].isupper() or text[0].isdigit() else _JOINS
        return self._likelihood(index) >= needed

    def _is_in_running_text(self, index: int) -> bool:
        """Return whether a word stands where only a name has a capital: in no heading, and at no start."""
        if index == 0 or self._is_heading:
            return False
        return ":" not in self._layout.text(Span(self._words[index - 1].end, self._words[index].start))

    def _likelihood(self, index: int) -> float:
        return float(1 - self._tags[index][Tag.OUTSIDE])

    def _name(self, first: int, last: int) -> Name:
        last_of_head = first
        while last_of_head < last and self._extends_head(last_of_head + 1):
            last_of_head += 1
        start = self._words[first].start
        end = self._stems.of(self._words[last]).end
        if last_marks := _LAST_MARKS.match(self._layout.prose, end):
            end = last_marks.end()
        return Name(
            span=Span(start, end),
            head=Span(start, self._stems.of(self._words[last_of_head]).end),
            likelihood=max(float(tags[Tag.BRAND]) for tags in self._tags[first : last + 1]),
        )

    def _extends_head(self, index: int) -> bool:
        gap = self._layout.text(Span(self._words[index - 1].end, self._words[index].start))
        is_linked = gap.strip() in ("&", "+", ".") or self._texts[index - 1].lower() in _LINKING_WORDS
        return is_linked or self._tags[index][Tag.BRAND] > self._tags[index][Tag.PRODUCT]


def has_korean(text: str) -> bool:
    return any(map(is_syllable, text))
