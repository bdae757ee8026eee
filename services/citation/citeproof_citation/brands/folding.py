"""Reducing text to the letters that spell a name, whatever its width, case, accents or spacing."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

HYPHENS = "-‐‑‒–−﹣－"
DOTS = "・･·"
# Markdown's emphasis and escape characters may stand inside a name: "**삼성**화재".
MARKUP = "*_\\"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_APOSTROPHES = "‘’ʼ´`′＇"
_REMEMBERED_CHARACTERS = 50_000
_WORD = re.compile(r"[^ ]{1,24} ?| ")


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


class FoldedText:
    """A text's folded form, and the way back from its ranges to the text's. It works by words, which repeat."""

    def __init__(self, text: str) -> None:
        self._words = _WORD.findall(text)
        folded = list(map(_fold_word, self._words))
        self.letters = "".join(folded)
        self._starts = array("I", accumulate(map(len, self._words), initial=0))
        self._folded_starts = array("I", accumulate(map(len, folded), initial=0))

    def original(self, start: int, end: int) -> tuple[int, int] | None:
        """None if the range starts or ends inside a character, as 토스 does in 토슨."""
        first, last = bisect_right(self._folded_starts, start) - 1, bisect_left(self._folded_starts, end) - 1
        opens = _edges(self._words[first])[0].get(start - self._folded_starts[first])
        closes = _edges(self._words[last])[1].get(end - self._folded_starts[last])
        return None if opens is None or closes is None else (self._starts[first] + opens, self._starts[last] + closes)


_fold_word = lru_cache(maxsize=20_000)(fold)


@lru_cache(maxsize=2_000)
def _edges(word: str) -> tuple[dict[int, int], dict[int, int]]:
    """By folded offset, the index at which a character starts, and at which one ends."""
    starts, ends, offset = {}, {}, 0
    for index, character in enumerate(word):
        if length := len(fold(character)):
            starts[offset], ends[offset + length] = index, index + 1
            offset += length
    return starts, ends
