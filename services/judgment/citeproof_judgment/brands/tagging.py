"""Telling, for each word of an answer, whether it is part of a brand's name.

The multilingual model reads the answer with the question in view, and a regression reads each word's vector.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from enum import IntEnum

import numpy as np

from citeproof_common.text.markup import BLANK
from citeproof_judgment.brands.layout import Layout, Span
from citeproof_judgment.models.runtime import Floats

# `ModelRunner.read`.
Read = Callable[[Sequence[str], Sequence[str]], Awaitable[Floats]]
# About 300 tokens, in English and in Korean.
_WINDOW_BYTES = 1000
_MAX_QUESTION_CHARACTERS = 200
_MAX_GAP_CHARACTERS = 8
_MAX_WORD_CHARACTERS = 60
_LINE_BREAKS = re.compile(r"\n+")


class Tag(IntEnum):
    OUTSIDE = 0
    # "Quillbill" in "Quillbill Solo".
    BRAND = 1
    # "Solo" in "Quillbill Solo".
    PRODUCT = 2


async def word_vectors(layout: Layout, question: str, read: Read) -> Floats:
    """Return a vector for each of the layout's words, of which there must be at least one."""
    vectors = []
    for window in _windows(layout):
        pieces = [piece for word_and_gap in window for piece in word_and_gap]
        states = await read([question[:_MAX_QUESTION_CHARACTERS]], pieces)
        vectors.append(states[2::2])  # after the question, gaps and words take turns
    return np.concatenate(vectors)


def _windows(layout: Layout) -> list[list[tuple[str, str]]]:
    """Return each word after the marks that precede it, in runs that are short enough for one pass."""
    windows: list[list[tuple[str, str]]] = [[]]
    size = 0
    previous_end = 0
    for segment in layout.segments:
        segment_size = len(layout.text(segment.span).encode())
        # A window ends between segments, unless one segment is longer than a window.
        is_full = size + segment_size > _WINDOW_BYTES
        for word in segment.words:
            if windows[-1] and (is_full or size > _WINDOW_BYTES):
                windows.append([])
                size = 0
            is_full = False
            gap = _marks(layout.text(Span(previous_end, word.start)))
            text = layout.text(word)[:_MAX_WORD_CHARACTERS]
            windows[-1].append((gap, text))
            size += len(f"{gap} {text}".encode())
            previous_end = word.end
    return windows


def _marks(gap: str) -> str:
    """Return what stands between two words. The tokenizer drops line breaks, so they are shown as bars."""
    visible = _LINE_BREAKS.sub("|", gap).replace(BLANK, "").replace("_", "")
    return "".join(visible.split())[:_MAX_GAP_CHARACTERS]
