"""Cutting a document down to the facts that apply from one date, and putting them under the brand's name."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from citeproof_judgment.documents.document import Document
from citeproof_judgment.documents.sections import TITLE_LEVEL
from citeproof_judgment.documents.table_rows import is_header, is_row, line_at
from citeproof_judgment.pipeline.index import Index


def edition_index(index: Index, is_kept: Sequence[bool], brand: str) -> Index:
    """Return the index of some of a document's sentences, with its headings, and under the brand's name."""
    document = index.document
    dropped = set()
    for number, sentence in enumerate(document.sentences):
        section = index.sections[number]
        is_heading = section is not None and number in section.heading
        if not (is_kept[number] or is_heading or is_header(document.text, sentence.start)):
            dropped.add(_with_its_line(document.text, sentence.start, sentence.end))
    return Index(_under_title(_without(document, sorted(dropped)), " ".join(brand.split())))


def _with_its_line(text: str, start: int, end: int) -> tuple[int, int]:
    """Return a sentence's range, or its whole line if it is in a table's row. A blank line would end the table."""
    if not is_row(text, start):
        return start, end
    line_start, line_end = line_at(text, start)
    return line_start, min(line_end + 1, len(text))


def _without(document: Document, ranges: Sequence[tuple[int, int]]) -> Document:
    """Return a document without some ranges of its text, which are in order. The rest keeps its positions."""
    starts = [start for start, _ in ranges]
    ends = [end for _, end in ranges]
    removed_before = [0, *accumulate(end - start for start, end in ranges)]

    def moved(offset: int) -> int:
        passed = bisect_right(ends, offset)
        next_start = starts[passed] if passed < len(starts) else offset
        return min(offset, next_start) - removed_before[passed]

    kept = zip([0, *ends], [*starts, len(document.text)], strict=True)
    return replace(
        document,
        text="".join(document.text[start:end] for start, end in kept),
        positions=[(moved(start), position) for start, position in document.positions],
        heading_levels={moved(start): level for start, level in document.heading_levels.items()},
    )


def _under_title(document: Document, title: str) -> Document:
    """Return a document under a title that outranks its own. The title has no position, since it is not the user's."""
    opening = f"{title}\n\n"
    shift = len(opening)
    levels = {start + shift: level for start, level in document.heading_levels.items()}
    return replace(
        document,
        text=opening + document.text,
        positions=[(0, ""), *((start + shift, position) for start, position in document.positions)],
        heading_levels={0: TITLE_LEVEL - 1, **levels},
    )
