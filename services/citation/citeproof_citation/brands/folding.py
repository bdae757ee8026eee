"""Reducing text to the letters that spell a name, whatever its width, case, accents or spacing."""

import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from itertools import accumulate

HYPHENS = "-‐‑‒–−﹣－"
DOTS = "・･·"
# Markdown's emphasis and escape characters may stand inside a name: "**삼성**화재".
MARKUP = "*_\\"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_APOSTROPHES = "‘’ʼ´`′＇"
_REMEMBERED_CHARACTERS = 50_000


def is_invisible(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"


class _Folds(dict[int, str]):
    """A table for `str.translate` that fills itself. Folding one character at a time keeps offsets recoverable."""

    def __missing__(self, code: int) -> str:
        if len(self) > _REMEMBERED_CHARACTERS:
            self.clear()
        self[code] = folded = _fold(chr(code))
        return folded


def _fold(character: str) -> str:
    if character.isspace() or character in HYPHENS + DOTS + MARKUP or is_invisible(character):
        return ""
    if character in _APOSTROPHES:
        return "'"
    # Decomposing also splits Hangul into its letters, so NFC and NFD fold alike.
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(each for each in letters if not "\u0300" <= each <= "\u036f").translate(_PLAIN_LETTERS)


_FOLDS = _Folds()


def fold(text: str) -> str:
    return text.translate(_FOLDS)


class Offsets:
    """Leads from ranges of `fold(text)` back to ranges of `text`."""

    def __init__(self, text: str) -> None:
        lengths = {character: len(fold(character)) for character in set(text)}
        self._folded_before = array("I", accumulate(map(lengths.__getitem__, text), initial=0))

    def original(self, start: int, end: int) -> tuple[int, int] | None:
        """None if the range starts or ends inside a character, as 토스 does in 토슨."""
        first, last = bisect_right(self._folded_before, start) - 1, bisect_left(self._folded_before, end)
        whole = self._folded_before[first] == start and self._folded_before[last] == end
        return (first, last) if whole else None
