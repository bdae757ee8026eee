"""The signals that tell a brand from a label, a source or a name that is only mentioned in passing."""

import math
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from citeproof_common.text.blocks import Block, Kind
from citeproof_judgment.brands import belonging
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.layout import Layout, Span
from citeproof_judgment.brands.names import Tags, has_korean
from citeproof_judgment.brands.tagging import Tag
from citeproof_judgment.brands.weights import Regression
from citeproof_judgment.models.runtime import Floats

_SUREST = 0.999
_TINY = 1e-6
_MAX_MENTIONS = 20
_SURE_SCORE = 2
_TITLE_WORDS = 3
# "its Solo plan", "a cheaper model, the Solo"
_OWNER = re.compile(r"(?:\b(?:[Ii]ts|[Tt]heir)(?: [a-z]+)?|, the) [*_]*$")
_OWNER_CHARACTERS = 24
_MANY_TITLES = 3
# After a Korean word that has no particle, as in "접이식 의자".
_MODIFIED_NOUN = re.compile(r" [가-힣]")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the model and its regressions make of an answer."""

    # For each word: its vector less the answer's mean, and the probability of each tag.
    vectors: Mapping[Span, Floats]
    tags: Tags
    # The probability that the answer offers any brand.
    offers_brands: float

    @classmethod
    def of(cls, layout: Layout, vectors: Floats, words: Regression, answers: Regression) -> "Reading":
        mean = vectors.mean(axis=0)
        standardised = (vectors - mean) / (vectors.std(axis=0) + _TINY)
        return cls(
            vectors=dict(zip(layout.words, standardised, strict=True)),
            tags=dict(zip(layout.words, words.probabilities(vectors), strict=True)),
            offers_brands=float(answers.probabilities(mean)[1]),
        )


def signals(layout: Layout, question: str, reading: Reading, candidates: Sequence[Brand]) -> Floats:
    """Return a row of signals for each candidate."""
    mentions = {brand: brand.mentions[:_MAX_MENTIONS] for brand in candidates}
    scores = {brand: [_score(layout, reading.tags, mention) for mention in mentions[brand]] for brand in candidates}
    best = {brand: max(scores[brand]) for brand in candidates}
    places = {brand: {_place(layout, mention) for mention in mentions[brand]} - {None} for brand in candidates}
    titles = {
        brand: {_block_titled_by(layout, mention) for mention in mentions[brand]} - {None} for brand in candidates
    }
    titled = {block for brand in candidates if best[brand] > 0 for block in titles[brand]}
    directions = {brand: _direction(layout, reading, mentions[brand]) for brand in candidates}

    rows = []
    for brand in candidates:
        name = brand.names[0]
        is_asked = name.casefold() in question.casefold()
        others = [other for other in candidates if other is not brand]
        sure = [other for other in others if best[other] > _SURE_SCORE]
        peers = [other for other in others if places[other] & places[brand]]
        likeness = {other: float(directions[brand] @ directions[other]) for other in others}
        of_words = [
            best[brand],
            fmean(scores[brand]),
            math.log(len(scores[brand])),
            _least_likelihood(layout, reading.tags, brand.mentions[0]),
            # Korean has no capitals, so its scores are less sure.
            best[brand] if has_korean(name) else 0,
        ]
        # Brands come in company, and so do labels and places.
        of_company = [
            max((best[other] for other in others), default=0),
            fmean([best[other] for other in peers] or [0]),
            bool(peers),
            bool(sure),
            fmean([likeness[other] for other in sure] or [0]),
            max((likeness[other] for other in sure), default=0),
            max((likeness[other] for other in others if best[other] < 0), default=0),
        ]
        # Where the options each have an item or a section, a name without one is seldom an option.
        of_layout = [
            any(_opens_segment(layout, mention) for mention in mentions[brand]),
            fmean(_is_under_title(layout, mention, titled) for mention in mentions[brand]),
            fmean(_is_detail(layout, mention, titled) for mention in mentions[brand]),
            0 if titles[brand] else min(len(titled), _MANY_TITLES),
        ]
        of_answer = [
            _log_odds(reading.offers_brands),
            math.log((1 + sum(len(scores[other]) for other in sure)) / len(layout.words)),
            is_asked,
            # Without capitals, the question's word for the kind of product looks much like a name.
            is_asked and has_korean(name),
            is_asked and any(other.names[0] not in question for other in sure),
        ]
        owners = [other for other in others if other.is_listed or best[other] > _SURE_SCORE]
        of_belonging = belonging.signals(layout, question, brand, mentions[brand], owners)
        of_usage = _usage(layout, mentions[brand])
        rows.append([*of_words, *of_company, *of_layout, *of_answer, *_shape(name), *of_belonging, *of_usage])
    return np.array(rows, dtype=np.float32)


def _shape(name: str) -> list[bool]:
    is_korean = has_korean(name)
    return [is_korean, is_korean and len(name) <= 2, name.isupper() and not is_korean, name.islower(), " " in name]


def _usage(layout: Layout, mentions: Sequence[Span]) -> list[float]:
    """Return whether a name only ever modifies a Korean word, and whether it stands only in the answer's title."""
    first = layout.segments[0].block
    title = layout.by_block[first] if first.kind is Kind.HEADING else []
    return [
        all(_MODIFIED_NOUN.match(layout.prose, mention.end) for mention in mentions),
        all(layout.segment_at(mention) in title for mention in mentions),
    ]


def _direction(layout: Layout, reading: Reading, mentions: Sequence[Span]) -> Floats:
    """Return a unit vector for the first words of a candidate's mentions, or zeros if none is in the prose."""
    total = np.zeros_like(reading.vectors[layout.words[0]])
    for mention in mentions:
        if words := _words_of(layout, mention):
            total += reading.vectors[words[0]]
    return np.asarray(total / (np.linalg.norm(total) + _TINY))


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


def _is_detail(layout: Layout, mention: Span, titled: Set[Block | None]) -> bool:
    """Return whether a mention is a later cell of a brand's row, or something of a brand's, as in "its Solo plan"."""
    segment = layout.segment_at(mention)
    if segment and segment.column and segment.block.kind is Kind.ROW and segment.block in titled:
        return not _block_titled_by(layout, mention)
    return bool(_OWNER.search(layout.text(Span(max(mention.start - _OWNER_CHARACTERS, 0), mention.start))))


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
