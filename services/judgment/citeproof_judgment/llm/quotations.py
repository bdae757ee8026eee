"""Finding the LLM's quotation in the sentences that it was shown."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from citeproof_judgment.language.terms import terms

_ELLIPSIS = re.compile(r"\[?(?:\.{3,}|…)\]?")
# Around an ellipsis. Shorter pieces could be stitched from anything.
_SHORTEST_PIECE = 8
_TYPOGRAPHY = str.maketrans('‘’“”"`‐‑–—−', "''''''-----", "*_")


def locate(quote: str, sentences: Sequence[str]) -> range:
    """The sentences that it touches; none if it is not there. Spacing, case and typography may differ."""
    folded = [_fold(each) for each in sentences]
    text, ends = "".join(folded), list(accumulate(map(len, folded)))
    pieces = [piece for each in _ELLIPSIS.split(quote) if (piece := _fold(each).strip("'.,;:"))]
    if not (pieces and terms(quote)) or (len(pieces) > 1 and min(map(len, pieces)) < _SHORTEST_PIECE):
        return range(0)
    first, reached = text.find(pieces[0]), 0
    for piece in pieces:
        if (found := text.find(piece, reached)) < 0:
            return range(0)
        reached = found + len(piece)
    return range(bisect_right(ends, first), bisect_right(ends, reached - 1) + 1)


def _fold(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY).split())
