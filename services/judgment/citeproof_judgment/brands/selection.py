"""The signals that tell a brand from a label, a source or a name that is only mentioned in passing."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from citeproof_common.text.blocks import Kind
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.layout import Layout, Span
from citeproof_judgment.brands.names import Tags
from citeproof_judgment.brands.tagging import Tag
from citeproof_judgment.models.runtime import Floats

_SUREST = 0.999


def signals(layout: Layout, question: str, tags: Tags, candidates: Sequence[Brand]) -> Floats:
    """Return a row of signals for each candidate."""
    scores = {
        brand: [_score(layout, tags, mention) for mention in brand.mentions if layout.segment_at(mention)] or [0.0]
        for brand in candidates
    }
    places = {brand: {_place(layout, mention) for mention in brand.mentions} - {None} for brand in candidates}
    rows = []
    for brand in candidates:
        others = [other for other in candidates if other is not brand]
        peers = [other for other in others if places[other] & places[brand]]
        name = brand.names[0]
        rows.append(
            [
                max(scores[brand]),
                fmean(scores[brand]),
                math.log(len(scores[brand])),
                # Brands come in company, and labels too.
                max((max(scores[other]) for other in others), default=0),
                fmean([max(scores[other]) for other in peers] or [0]),
                bool(peers),
                any(_opens_segment(layout, mention) for mention in brand.mentions),
                name.casefold() in question.casefold(),
                name.isupper() and name.isascii(),
                name.islower() and name.isascii(),
                " " in name,
            ]
        )
    return np.array(rows, dtype=np.float32)


def _score(layout: Layout, tags: Tags, mention: Span) -> float:
    """Return the log-odds that a mention's likeliest word is a brand's."""
    segment = layout.segment_at(mention)
    words = [word for word in segment.words if word.overlaps(mention)] if segment else []
    likelihood = max((float(tags[word][Tag.BRAND]) for word in words), default=0)
    likelihood = min(max(likelihood, 1 - _SUREST), _SUREST)
    return math.log(likelihood / (1 - likelihood))


def _opens_segment(layout: Layout, mention: Span) -> bool:
    segment = layout.segment_at(mention)
    return bool(segment and segment.words and segment.words[0].overlaps(mention))


def _place(layout: Layout, mention: Span) -> object:
    """Return a value that parallel mentions share: the titles of one list, one column's cells, one sentence's names."""
    segment = layout.segment_at(mention)
    if segment is None:
        return None
    block = segment.block
    if block.kind is Kind.TABLE_HEADER:
        return block
    if not _opens_segment(layout, mention):
        return segment
    if block.kind is Kind.HEADING:
        return block.heading, block.level
    return block.kind, block.parent, segment.column
