"""One document's sentences, searchable by their words and by their meaning."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence

import numpy as np

from citeproof_judgment.documents.document import Document
from citeproof_judgment.language.figures import Figure, find_figures
from citeproof_judgment.language.terms import language_of, terms
from citeproof_judgment.models.runtime import Floats

Embed = Callable[[Sequence[str]], Awaitable[Floats]]
# Few enough that another caller's turn at the models comes soon.
_BATCH = 16
_LANGUAGE_SAMPLE = 200


class Index:
    """Sentences are known by number. Building one takes a while, and belongs on a thread."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.texts = [each.reading for each in document.sentences]
        self.lengths = np.array([text.count(" ") + 1 for text in self.texts], dtype=np.int32)
        self.paragraphs = np.array([each.paragraph for each in document.sentences], dtype=np.int32)
        self.language = language_of(" ".join(self.texts[:: len(self.texts) // _LANGUAGE_SAMPLE + 1]))
        self.figures: list[Figure] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(self.texts):
            self.figures += find_figures(text)
            for term in set(terms(text)):
                self._holders[term].append(number)
        self._vectors: dict[int, Floats] = {}
        # All of them, once they are stored. The lock is for whoever makes them.
        self.vectors: Floats | None = None
        self.embedding = asyncio.Lock()

    def __len__(self) -> int:
        return len(self.texts)

    def holders(self, term: str) -> Sequence[int]:
        return self._holders.get(term, ())

    def shares(self, query: Mapping[str, float]) -> dict[str, float]:
        """Each term's share of the query, by its weight and by how rare it is here."""
        rarity = {
            term: weight * math.log(1 + (len(self) + 1) / (max(len(self.holders(term)), 1) + 0.5))
            for term, weight in query.items()
        }
        total = sum(rarity.values())
        return {term: each / total for term, each in rarity.items()}

    def by_words(self, shares: dict[str, float]) -> Floats:
        """The share that each sentence holds."""
        held = np.zeros(len(self), dtype=np.float32)
        for term, share in shares.items():
            held[list(self.holders(term))] += share
        return held

    def by_paragraph(self, shares: dict[str, float]) -> Floats:
        """The share that each sentence's paragraph holds."""
        held = np.zeros(self.paragraphs.max(initial=0) + 1, dtype=np.float32)
        for term, share in shares.items():
            held[self.paragraphs[list(self.holders(term))]] += share
        return held[self.paragraphs]

    async def by_meaning(self, query: str, numbers: Iterable[int], embed: Embed) -> Floats:
        """How like the query these sentences are, 0 to 1; the others get 0. Each is embedded once, when needed."""
        wanted, likeness = list(numbers), np.zeros(len(self), dtype=np.float32)
        if wanted:
            own = await self._embed(wanted, embed) if self.vectors is None else self.vectors[wanted]
            likeness[wanted] = own @ (await embed([query]))[0]
        return likeness.clip(0, 1)

    async def embed_all(self, embed: Embed) -> bytes:
        return (await self._embed(range(len(self)), embed)).astype("<f2").tobytes() if self.texts else b""

    def load_vectors(self, stored: bytes) -> None:
        if stored:
            self.vectors = np.frombuffer(stored, dtype="<f2").astype(np.float32).reshape(len(self), -1)
            self._vectors = dict(enumerate(self.vectors))

    async def _embed(self, wanted: Sequence[int], embed: Embed) -> Floats:
        new = sorted((each for each in wanted if each not in self._vectors), key=lambda each: len(self.texts[each]))
        for first in range(0, len(new), _BATCH):
            # Another claim may have embedded them meanwhile.
            if batch := [each for each in new[first : first + _BATCH] if each not in self._vectors]:
                self._vectors.update(zip(batch, await embed([self.texts[each] for each in batch]), strict=True))
        return np.stack([self._vectors[each] for each in wanted])
