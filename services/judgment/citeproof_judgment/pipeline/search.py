"""Finding the sentences that bear on a text: by words and, given an embedding model, by meaning."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from citeproof_judgment.language.terms import language_of, terms
from citeproof_judgment.models.runtime import Floats
from citeproof_judgment.patents.wording import weights
from citeproof_judgment.pipeline.case import Source
from citeproof_judgment.pipeline.index import Embed, Index

# Of the sentences that share most words, this many are compared by meaning too.
_SHORTLIST = 24
# What a sentence is worth to a cover: for words that it adds, for words and meaning alone, and for being next to one
# of the first two.
_NEW_WORDS, _WORDS, _MEANING, _ADJACENT = 1.5, 0.25, 0.5, 0.08
_LEAST_WORTH = 0.25
_ALIKE = 0.5
# The part of a sentence's rank that is for the words of its paragraph.
_PARAGRAPH = 1 / 3
_FEWEST_WORDS = 3
# With a long feature, this fills about half of what an inference model can read.
COVER_WORDS = 170


@dataclass(frozen=True, slots=True)
class Matches:
    """How well each sentence of one document matches one query."""

    source: Source
    shares: dict[str, float]
    words: Floats
    meaning: Floats
    # 0 to 1.
    relevance: Floats
    # What orders them: relevance, and if it was asked for, the words of their paragraph too.
    rank: Floats

    @property
    def index(self) -> Index:
        return self.source.index

    @property
    def top(self) -> float:
        return float(self.relevance.max(initial=0))

    def best(self, count: int) -> list[int]:
        return [int(each) for each in np.argsort(-self.rank, kind="stable")[:count]]

    def best_apart(self, count: int, place: Callable[[int], object]) -> list[int]:
        """The best at each of so many different places."""
        places: dict[object, int] = {}
        for number in self.best(_SHORTLIST):
            places.setdefault(place(number), number)
        return list(places.values())[:count]

    def cover(self, most_words: int, among: NDArray[np.bool_] | None = None) -> list[int]:
        """Sentences that together hold as much of the query as they can, the most telling first.

        After each, the search is for the words that are still missing.
        """
        index, missing, chosen = self.index, dict(self.shares), list[int]()
        worth_alone = _WORDS * self.words + _MEANING * self.meaning
        is_open = np.ones(len(index), dtype=bool) if among is None else among.copy()
        while is_open.any():
            worth = worth_alone + _NEW_WORDS * index.by_words(missing)
            worth[list({near for each in chosen[:2] for near in (each - 1, each + 1) if 0 <= near < len(index)})] += (
                _ADJACENT
            )
            if len(chosen) > 1 and self.meaning[alike := int(np.argmax(self.meaning))] >= _ALIKE:
                worth[alike] += 1  # or the same thing in other words would lose to any that shares a few
            best = int(np.argmax(np.where(is_open, worth, -1)))
            if chosen and worth[best] < _LEAST_WORTH:
                break
            is_open[best] = False
            if all(index.texts[best] != index.texts[each] for each in chosen):
                chosen.append(best)
                is_open &= index.lengths <= most_words - index.lengths[chosen].sum()
                missing = {term: share for term, share in missing.items() if best not in index.holders(term)}
        return chosen


async def match(
    source: Source, query: str, embed: Embed | None, *, everywhere: bool, by_paragraph: bool = False
) -> Matches:
    """Meaning is compared `everywhere`, or only among the best by words, which is far quicker.

    `by_paragraph` suits technical prose, where a thing is named in one sentence and described in the next.
    """
    index = source.index
    shares = index.shares(weights(query) if by_paragraph else dict.fromkeys(terms(query), 1))
    words, is_foreign = index.by_words(shares), language_of(query) != index.language
    meaning, relevance = np.zeros_like(words), words.clip(0, 1)
    if embed:
        numbers = np.argsort(-words, kind="stable")[: None if everywhere or is_foreign else _SHORTLIST]
        meaning = await index.by_meaning(query, numbers.tolist(), embed)
        both = (words + meaning) / 2
        relevance = (np.maximum(both, meaning) if is_foreign else both).clip(0, 1)
    if by_paragraph:  # a drawing's stray letters are like anything
        relevance = relevance * ((index.lengths >= _FEWEST_WORDS) | (words > 0))
    rank = relevance
    if by_paragraph and not is_foreign:
        rank = ((1 - _PARAGRAPH) * relevance + _PARAGRAPH * index.by_paragraph(shares)).clip(0, 1)
    return Matches(source, shares, words, meaning, relevance, rank)
