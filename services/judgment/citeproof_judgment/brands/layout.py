"""An answer as the brand finder reads it: sentences and table cells, made of words."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from citeproof_common.text import markup
from citeproof_common.text.answer_sentences import AnswerSentence, find_sentences
from citeproof_common.text.blocks import Block, Kind
from citeproof_common.text.korean import is_ending
from citeproof_common.text.markup import BLANK

# Only Latin and Korean names are looked for.
_LETTER = "[0-9A-Za-zÀ-ÖØ-öø-ɏ가-힣]"
_WORD = re.compile(
    rf"""{_LETTER}++
        (?: [-&.+]{_LETTER}++           # Coca-Cola, AT&T, Booking.com
          | ['’](?!s\b)[A-Za-z]++       # O'Neill, but not the end of "Acme's"
          | \+(?!\+)[가-힣]*+           # Disney+
        )*+""",
    re.VERBOSE,
)
_CLOSING_MARKS = tuple(f"*_'\"’”)]」』{BLANK}")
_BOLD = "**"
_CELL = re.compile(r"[^|]+")
_CITATIONS = re.compile(rf" ?[(（]{BLANK}[{BLANK},; ]*+[)）]|{BLANK}++")
_EMPHASIS = re.compile(r"[*_`]+|~~")
# What a quotation or a reason neither starts nor ends with.
_EDGE = f" \t\r\n*_|,;:–—-{BLANK}"
_LAST_CITATIONS = re.compile(rf"[(（]{BLANK}[{BLANK},; ]*+[)）]\.?$|{BLANK}\.$")


class Span(NamedTuple):
    """A range of the answer, end exclusive."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """A sentence, a heading or a table's cell."""

    span: Span
    block: Block
    words: list[Span]
    # A cell's place in its row, from 0.
    column: int | None = None


class Layout:
    def __init__(self, answer: str) -> None:
        parsed = markup.parse(answer)
        _, sentences = find_sentences(parsed)
        characters = ["\n"] * len(answer)
        for sentence in sentences:
            characters[sentence.start : sentence.end] = sentence.blanked
        # The answer's own words at their own offsets. Citations are BLANK, and code and source lists are line breaks.
        self.prose = "".join(characters)
        self.segments = [segment for sentence in sentences for segment in self._segments_of(sentence)]
        self.words = [word for segment in self.segments for word in segment.words]
        self.by_block: dict[Block, list[Segment]] = {}
        for segment in self.segments:
            self.by_block.setdefault(segment.block, []).append(segment)
        self._markup = parsed
        self._worded_links = [Span(link.start, link.end) for link in parsed.links if parsed.is_worded(link)]
        self._starts = [segment.span.start for segment in self.segments]

    def text(self, span: Span) -> str:
        return self.prose[span.start : span.end]

    def segment_at(self, span: Span) -> Segment | None:
        """Return the segment in which a span starts, or None if it starts outside the prose."""
        index = bisect_right(self._starts, span.start) - 1
        if index < 0 or span.start >= self.segments[index].span.end:
            return None
        return self.segments[index]

    def sentence_of(self, segment: Segment) -> Span:
        """Return a segment as it is quoted. A cell is quoted with its whole row."""
        if segment.column is None:
            return self.trimmed(segment.span)
        cells = self.by_block[segment.block]
        return self.trimmed(Span(cells[0].span.start, cells[-1].span.end))

    def without_citations(self) -> str:
        """Return the answer's Markdown without its citations, addresses, code and source lists."""
        return re.sub(r"\n{3,}", "\n\n", _CITATIONS.sub("", self._markup.prose()))

    def trimmed(self, span: Span) -> Span:
        """Return a span without the citations, emphasis and joining punctuation at its ends."""
        text = self.text(span).rstrip(_EDGE)
        text = _LAST_CITATIONS.sub("", text).rstrip(_EDGE)
        end = span.start + len(text)
        return self.balanced(Span(end - len(text.lstrip(_EDGE)), end))

    def balanced(self, span: Span) -> Span:
        """Return a span widened to hold the whole of a link, or both marks of a bold pair, that its ends cut."""
        for link in self._worded_links:
            if link.overlaps(span) and not link.holds(span):
                span = Span(min(span.start, link.start), max(span.end, link.end))
        if self.text(span).count(_BOLD) % 2 == 0:
            return span
        if self.prose.endswith(_BOLD, 0, span.start):
            return Span(span.start - len(_BOLD), span.end)
        if self.prose.startswith(_BOLD, span.end):
            return Span(span.start, span.end + len(_BOLD))
        return span

    def _segments_of(self, sentence: AnswerSentence) -> Iterator[Segment]:
        if sentence.block.kind not in (Kind.ROW, Kind.TABLE_HEADER):
            yield self._segment(Span(sentence.start, sentence.end), sentence.block, None)
            return
        for column, cell in enumerate(_CELL.finditer(self.prose, sentence.start, sentence.end)):
            yield self._segment(Span(*cell.span()), sentence.block, column)

    def _segment(self, span: Span, block: Block, column: int | None) -> Segment:
        words = [Span(*word.span()) for word in _WORD.finditer(self.prose, *span) if not _is_particle(word)]
        return Segment(span, block, words, column)


def _is_particle(word: re.Match[str]) -> bool:
    """Return whether a match is only the particle of a word in marks, as the 는 of "**한빛화재**는" is."""
    follows_mark = word.string.endswith(_CLOSING_MARKS, 0, word.start())
    is_opening = word.string[max(word.start() - 3, 0) : word.start()].rstrip("*'\"")[-1:] in ("", " ", "\n")
    return follows_mark and not is_opening and is_ending(word[0])


def plain(prose: str) -> str:
    """Return prose without its citations and emphasis, on one line."""
    return " ".join(_EMPHASIS.sub("", _CITATIONS.sub("", prose)).split())
