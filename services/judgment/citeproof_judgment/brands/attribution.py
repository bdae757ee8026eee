"""Giving each clause of an answer to the brands that it is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from citeproof_common.text.blocks import Block, Kind
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.clauses import split_clauses
from citeproof_judgment.brands.layout import Layout, Segment, Span, plain
from citeproof_judgment.brands.mentions import Mentions
from citeproof_judgment.language.pronouns import find_pronoun

# Between the names of a series: "A, B and C", "A와 B", "A·B".
_SERIES_GAP = re.compile(r"[*_]*(?:,|,? (?:and|or|nor|및|또는|그리고)|[와과나]|이나|이?랑| ?[·/]) ?[*_]*")
# A name after or before these is only a yardstick: "Unlike A, B is…", "A와 달리 B는…", "A보다 B가…".
_BEFORE_YARDSTICK = re.compile(r"\b(?:[Uu]nlike|[Cc]ompared (?:to|with)|[Ii]nstead of|than) [*_]*$")
_AFTER_YARDSTICK = re.compile(r"[*_]*(?:보다|[와과] 달리|에 비해| 대신)")
_FORMER_OR_LATTER = re.compile(r"(?P<former>\b[Tt]he former\b|\b전자[는가의를] )|\b[Tt]he latter\b|\b후자[는가의를] ")


@dataclass(frozen=True, slots=True)
class Remark:
    """A clause or a table's cell that is about a brand."""

    span: Span
    segment: Segment
    # What says how to read it: a cell's column or row title.
    label: Segment | None = None
    # It only names the brand, as a yardstick or in passing, so it gives no reason for or against it.
    is_aside: bool = False


def attribute(layout: Layout, mentions: Mentions) -> dict[Brand, list[Remark]]:
    """Return the remarks about each brand, in text order."""
    reader = _Attribution(layout, mentions)
    for block, segments in layout.by_block.items():
        if block.kind in (Kind.ROW, Kind.TABLE_HEADER):
            reader.read_row(block, segments)
        else:
            reader.read_text(block, segments)
    return reader.remarks


class _Attribution:
    """Reads the blocks in text order, and keeps track of what each is about."""

    def __init__(self, layout: Layout, mentions: Mentions) -> None:
        self._layout = layout
        self.remarks: defaultdict[Brand, list[Remark]] = defaultdict(list)
        self._mentions = {segment: mentions.get(segment, []) for segment in layout.segments}
        brands = {brand for in_segment in mentions.values() for _, brand in in_segment}
        # The brands that a block passes on to the blocks under it.
        self._owners: dict[Block | None, list[Brand]] = {}
        self._last_subjects: list[Brand] = []
        # An answer that names one brand is a review of it.
        self._only_brand = list(brands) if len(brands) == 1 else []
        # The brands so far, by their latest mention.
        self._recent: list[Brand] = []
        self._header: Sequence[Segment] = []
        headings = (segment for segment in layout.segments if segment.block.kind is Kind.HEADING)
        self._heading_counts = Counter(layout.text(segment.span) for segment in headings)

    def read_text(self, block: Block, segments: Sequence[Segment]) -> None:
        subjects = self._inherited_subjects(block, segments[0])
        title_subjects: list[Brand] = []
        for segment in segments:
            mentions = self._mentions[segment]
            for clause in split_clauses(self._layout, segment.span, [span for span, _ in mentions]):
                named = [(span, brand) for span, brand in mentions if span.overlaps(clause)]
                if not named:
                    subjects = self._former_or_latter(clause) or subjects
                elif not (subjects and self._is_in_passing(segment, clause, named[0][0], bool(title_subjects))):
                    subjects = self._subjects_among(named)
                for brand in dict.fromkeys([*subjects, *(brand for _, brand in named)]):
                    is_aside = brand not in subjects
                    self.remarks[brand].append(Remark(clause, segment, is_aside=is_aside))
                for _, brand in named:
                    self._recent = [other for other in self._recent[-2:] if other is not brand] + [brand]
            if segment is segments[0] and mentions and block.kind is not Kind.PARAGRAPH:
                title_subjects = subjects
        # "A vs. B" heads text about both, so a sentence under it is about neither unless it says so.
        owners = title_subjects or subjects
        self._owners[block] = owners if len(owners) == 1 else []
        self._last_subjects = subjects

    def read_row(self, block: Block, cells: Sequence[Segment]) -> None:
        if block.kind is Kind.TABLE_HEADER:
            self._header = cells
        row_brands = next(filter(None, map(self._named_in, cells)), []) if block.kind is Kind.ROW else []
        for index, cell in enumerate(cells):
            title = self._header[index] if block.kind is Kind.ROW and index < len(self._header) else None
            column_brands = self._named_in(title) if title else []
            # In a row that names a pick, as in "| Best for teams | Quillbill |", the first cell is the label.
            has_row_label = index > 0 and not self._named_in(cells[0]) and (column_brands or self._named_in(cell))
            label = cells[0] if has_row_label else title
            if block.kind is Kind.TABLE_HEADER or any(map(self._named_in, self._header)):
                subjects = column_brands
            else:
                subjects = row_brands or self._owners.get(block.heading, [])
            for brand in dict.fromkeys([*subjects, *self._named_in(cell)]):
                self.remarks[brand].append(Remark(self._layout.trimmed(cell.span), cell, label))
        self._last_subjects = []

    def _named_in(self, segment: Segment) -> list[Brand]:
        return [brand for _, brand in self._mentions[segment]]

    def _inherited_subjects(self, block: Block, first: Segment) -> list[Brand]:
        """Return the brands that a block is about until it names one."""
        text = self._layout.text(first.span)
        if block.kind is Kind.HEADING and self._heading_counts[text] > 1 and len(self._last_subjects) == 1:
            return self._last_subjects  # a heading that recurs, as "Pros" does, divides each brand's section
        owners = self._owners.get(block.parent) or self._owners.get(block.heading)
        if not owners and block.kind is Kind.PARAGRAPH and find_pronoun(plain(text)):
            return self._last_subjects
        return owners or (self._only_brand if self._recent else [])

    def _is_in_passing(self, segment: Segment, clause: Span, name: Span, has_title: bool) -> bool:
        """Return whether a clause names a brand without turning to it, as in "It also syncs with Quillbill"."""
        if self._is_yardstick(name) and len(self._mentions[segment]) == 1:
            return True
        opening = plain(self._layout.text(Span(clause.start, name.start)))
        is_in_details = has_title or (segment.block.kind is Kind.ITEM and bool(self._owners.get(segment.block.parent)))
        return bool(find_pronoun(f"{opening} ")) or (is_in_details and len(opening.split()) > 1)

    def _is_yardstick(self, name: Span) -> bool:
        before = self._layout.text(Span(max(name.start - 20, 0), name.start))
        return bool(_BEFORE_YARDSTICK.search(before) or _AFTER_YARDSTICK.match(self._layout.prose, name.end))

    def _subjects_among(self, named: Sequence[tuple[Span, Brand]]) -> list[Brand]:
        """Return the first brand that is not a yardstick, and those in a series with it."""
        named = [(span, brand) for span, brand in named if not self._is_yardstick(span)] or named
        previous, first = named[0]
        subjects = [first]
        for span, brand in named[1:]:
            if brand not in subjects:
                if not _SERIES_GAP.fullmatch(self._layout.prose, previous.end, span.start):
                    break
                subjects.append(brand)
            previous = span
        return subjects

    def _former_or_latter(self, clause: Span) -> list[Brand]:
        found = _FORMER_OR_LATTER.search(self._layout.prose, *clause)
        if not found or len(self._recent) < 2:
            return []
        return [self._recent[-2 if found["former"] else -1]]
