"""The signals that tell a brand from a label, a source or a name that is only mentioned in passing."""

import math
from collections.abc import Sequence, Set
from statistics import fmean

import numpy as np

from citeproof_common.text.blocks import Block, Kind
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.layout import Layout, Span
from citeproof_judgment.brands.names import Tags, has_korean
from citeproof_judgment.brands.tagging import Tag
from citeproof_judgment.models.runtime import Floats

_SUREST = 0.999
_SURE_SCORE = 2
_TITLE_WORDS = 3
_MANY_TITLES = 3


def signals(layout: Layout, question: str, tags: Tags, candidates: Sequence[Brand], offers_brands: float) -> Floats:
    """Return a row of signals for each candidate. `offers_brands` is the probability that the answer offers any."""
    scores = {
        brand: [_score(layout, tags, mention) for mention in brand.mentions if layout.segment_at(mention)] or [0.0]
        for brand in candidates
    }
    places = {brand: {_place(layout, mention) for mention in brand.mentions} - {None} for brand in candidates}
    likely = [mention for brand in candidates if max(scores[brand]) > 0 for mention in brand.mentions]
    titled = {_block_titled_by(layout, mention) for mention in likely} - {None}
    rows = []
    for brand in candidates:
        others = [other for other in candidates if other is not brand]
        peers = [other for other in others if places[other] & places[brand]]
        name = brand.names[0]
        has_title = any(_block_titled_by(layout, mention) for mention in brand.mentions)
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
                # Korean has no capitals, so its scores are less sure, and least so for short words.
                has_korean(name),
                max(scores[brand]) if has_korean(name) else 0,
                has_korean(name) and len(name) <= 2,
                # Where the options each have an item or a section, a name without one is seldom an option.
                0 if has_title else min(len(titled), _MANY_TITLES),
                _log_odds(offers_brands),
                _least_likelihood(layout, tags, brand.mentions[0]),
                fmean(_is_under_title(layout, mention, titled) for mention in brand.mentions),
                # An answer that offers options has several sure names for its length.
                math.log(
                    (1 + sum(score > _SURE_SCORE for other in others for score in scores[other])) / len(layout.words)
                ),
            ]
        )
    return np.array(rows, dtype=np.float32)


def _score(layout: Layout, tags: Tags, mention: Span) -> float:
    """Return the log-odds that a mention's likeliest word is a brand's."""
    return _log_odds(max((float(tags[word][Tag.BRAND]) for word in _words_of(layout, mention)), default=0))


def _log_odds(likelihood: float) -> float:
    likelihood = min(max(likelihood, 1 - _SUREST), _SUREST)
    return math.log(likelihood / (1 - likelihood))


def _least_likelihood(layout: Layout, tags: Tags, mention: Span) -> float:
    """Return how likely a mention's least likely word is to be part of a name."""
    return min((float(1 - tags[word][Tag.OUTSIDE]) for word in _words_of(layout, mention)), default=0)


def _words_of(layout: Layout, mention: Span) -> list[Span]:
    segment = layout.segment_at(mention)
    return [word for word in segment.words if word.overlaps(mention)] if segment else []


def _block_titled_by(layout: Layout, mention: Span) -> Block | None:
    """Return a mention's block, if that is a heading or has the mention among its first words."""
    segment = layout.segment_at(mention)
    if segment is None:
        return None
    first_words = layout.by_block[segment.block][0].words[:_TITLE_WORDS]
    return segment.block if segment.block.kind is Kind.HEADING or any(map(mention.overlaps, first_words)) else None


def _is_under_title(layout: Layout, mention: Span, titled: Set[Block | None]) -> bool:
    """Return whether a mention stands in a brand's item, row or section, as an integration's name does."""
    segment = layout.segment_at(mention)
    if segment is None or _block_titled_by(layout, mention):
        return False
    block = segment.block
    above = [block.heading] if block.kind is Kind.PARAGRAPH else [block, block.parent, block.heading]
    return not titled.isdisjoint(above)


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
