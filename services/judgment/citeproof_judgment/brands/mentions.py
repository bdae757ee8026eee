"""Finding every place where an answer uses a brand's names."""

import re
from collections.abc import Iterator, Mapping, Sequence

from citeproof_common.text.korean import is_ending
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.layout import Layout, Segment, Span

# The mentions in each segment that has any, in text order.
Mentions = Mapping[Segment, Sequence[tuple[Span, Brand]]]
_SYLLABLES = re.compile(r"[가-힣]*")
# Scripts without spaces are left out, so that a name can be found inside their text.
_LETTER = r"[^\W_ぁ-ヿ一-鿿]"
_LETTER_BUT_NOT_KOREAN = r"[^\W_가-힣ぁ-ヿ一-鿿]"


def occurrences(layout: Layout, name: str) -> Iterator[Span]:
    """Yield each place where the prose has a name as whole words, in the same case. A particle may follow it."""
    pattern = rf"(?<!{_LETTER}){re.escape(name)}(?!{_LETTER_BUT_NOT_KOREAN})"
    for found in re.finditer(pattern, layout.prose):
        ending = _SYLLABLES.match(layout.prose, found.end())
        if ending and is_ending(ending[0], name[-1]):
            yield Span(*found.span())


def add_mentions(layout: Layout, brands: Sequence[Brand]) -> None:
    """Give each brand the places that use its names. Mentions that it has are kept, and then longer names go first."""
    is_taken = bytearray(len(layout.prose))

    def take(span: Span) -> None:
        is_taken[span.start : span.end] = b"\1" * len(is_taken[span.start : span.end])

    for brand in brands:
        for mention in brand.mentions:
            take(mention)
    names = [(name, brand) for brand in brands for name in brand.names]
    for name, brand in sorted(names, key=lambda pair: -len(pair[0])):
        for span in occurrences(layout, name):
            if not any(is_taken[span.start : span.end]):
                take(span)
                brand.mentions.append(span)
    for brand in brands:
        brand.mentions.sort()


def mentions_by_segment(layout: Layout, brands: Sequence[Brand]) -> Mentions:
    in_order = sorted(((span, brand) for brand in brands for span in brand.mentions), key=lambda pair: pair[0])
    mentions: dict[Segment, list[tuple[Span, Brand]]] = {}
    for span, brand in in_order:
        if segment := layout.segment_at(span):
            mentions.setdefault(segment, []).append((span, brand))
    return mentions
