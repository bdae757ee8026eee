"""One document's sentences, searchable by their words and by their meaning."""

import asyncio
import hashlib
import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from citeproof_judgment.documents.document import Document
from citeproof_judgment.documents.sections import Section, find_sections
from citeproof_judgment.language.figures import Figure, find_figures
from citeproof_judgment.language.names import Usage
from citeproof_judgment.language.pronouns import find_pronoun
from citeproof_judgment.language.reports import is_disowned
from citeproof_judgment.language.terms import is_negated, language_of, terms
from citeproof_judgment.models.runtime import Floats

Embed = Callable[[Sequence[str]], Awaitable[Floats]]
# A batch is small, so that another caller's turn at the models comes soon.
_EMBEDDING_BATCH = 16
_LANGUAGE_SAMPLE_SENTENCES = 200
# A section with more than this share of the sentences spans the whole document.
_NEARLY_ALL = 0.8
_MAX_LIST_HEADING_WORDS = 6


class Index:
    """A document's sentences, known by number. Building an index takes a while, so do it on a thread.

    The `by_...` methods return a score for every sentence. Most take `shares`, as the method of that name gives them.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.texts = [sentence.reading for sentence in document.sentences]
        # Each sentence's number of words.
        self.lengths = np.array([text.count(" ") + 1 for text in self.texts], dtype=np.int32)
        self.paragraphs = np.array([sentence.paragraph for sentence in document.sentences], dtype=np.int32)
        sample_step = len(self.texts) // _LANGUAGE_SAMPLE_SENTENCES + 1
        self.language = language_of(" ".join(self.texts[::sample_step]))
        self.figures: list[Figure] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(self.texts):
            self.figures += find_figures(text)
            for term in set(terms(text)):
                self._holders[term].append(number)
        # The vectors of the sentences that have been embedded so far.
        self._vectors: dict[int, Floats] = {}
        # The vectors of all the sentences, once `load_vectors` has run. Whoever makes them holds the lock.
        self.vectors: Floats | None = None
        self.embedding_lock = asyncio.Lock()

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def sections(self) -> list[Section | None]:
        """The innermost section of each sentence."""
        return find_sections(self.document)

    def path(self, number: int) -> list[Section]:
        """Return the sections that hold a sentence, from the outermost."""
        section = self.sections[number]
        return section.path if section else []

    @cached_property
    def members(self) -> dict[Section, list[int]]:
        """The sentences of each section, with those of the sections inside it."""
        members = defaultdict[Section, list[int]](list)
        for number in range(len(self)):
            for section in self.path(number):
                members[section].append(number)
        return dict(members)

    @cached_property
    def disowned(self) -> list[int]:
        """The sentences that the document gives only as hearsay, or takes back."""
        numbers = []
        for number, (text, following) in enumerate(pairwise([*self.texts, ""])):
            section = self.sections[number]
            is_first = bool(section and number == section.heading.stop)
            if is_disowned(text, following, section.title if section else "", is_first_under_heading=is_first):
                numbers.append(number)
        return numbers

    @cached_property
    def antecedents(self) -> dict[int, int]:
        """For each sentence that opens with a pronoun, the last one before it in its section that does not."""
        antecedents: dict[int, int] = {}
        for number in range(1, len(self)):
            if find_pronoun(self.texts[number]) and self.sections[number] is self.sections[number - 1]:
                antecedents[number] = antecedents.get(number - 1, number - 1)
        return antecedents

    @cached_property
    def usage(self) -> Usage:
        return Usage.of(self.document.text)

    @cached_property
    def digest(self) -> str:
        """A digest that is the same for two documents only if a judge would be shown the same."""
        document = self.document
        content = (document.text, list(document.positions), sorted(document.heading_levels.items()), document.is_ocr)
        return hashlib.sha256(repr(content).encode()).hexdigest()

    @cached_property
    def title_terms(self) -> set[str]:
        """The terms of the headings that nearly all of the document stands under."""
        return {term for section in self.members if self.spans_all(section) for term in terms(section.title)}

    def spans_all(self, section: Section) -> bool:
        """Return whether nearly all of the document stands under a heading."""
        return len(self.members[section]) > _NEARLY_ALL * len(self)

    def is_negated_by_heading(self, number: int) -> bool:
        """Return whether a sentence is a list item under a heading such as "Not included".

        Such an item says the opposite of its own words. A whole sentence under that heading stands by itself.
        """
        section = self.sections[number]
        if section is None or number in section.heading or len(section.title.split()) > _MAX_LIST_HEADING_WORDS:
            return False
        return is_negated(section.title) and not self.texts[number].endswith((".", "!", "다", "요"))

    def sentences_with(self, term: str) -> Sequence[int]:
        """Return the numbers of the sentences that hold a term."""
        return self._holders.get(term, ())

    def shares(self, query: Mapping[str, float]) -> dict[str, float]:
        """Return each term's share of a query, by its weight and by how rare it is here. The shares add up to 1."""
        weights = {term: weight * self._rarity(term) for term, weight in query.items()}
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def _rarity(self, term: str) -> float:
        holder_count = max(len(self.sentences_with(term)), 1)
        return math.log(1 + (len(self) + 1) / (holder_count + 0.5))

    def by_words(self, shares: dict[str, float]) -> Floats:
        """Return the share of the query that each sentence holds."""
        held = np.zeros(len(self), dtype=np.float32)
        for term, share in shares.items():
            held[list(self.sentences_with(term))] += share
        return held

    def by_context(self, shares: dict[str, float]) -> Floats:
        """Return the share that each sentence lacks, but that a heading above it or its pronoun's antecedent holds."""
        held = np.zeros(len(self), dtype=np.float32)
        pronouns = np.fromiter(self.antecedents.keys(), int)
        antecedents = np.fromiter(self.antecedents.values(), int)
        for term, share in shares.items():
            holders = list(self.sentences_with(term))
            inherits_term = np.zeros(len(self), dtype=bool)
            for number in holders:
                section = self.sections[number]
                if section and number in section.heading and not self.spans_all(section):
                    inherits_term[self.members[section]] = True
            inherits_term[pronouns[np.isin(antecedents, holders)]] = True
            inherits_term[holders] = False
            held[inherits_term] += share
        return held

    def by_paragraph(self, shares: dict[str, float]) -> Floats:
        """Return the share of the query that each sentence's paragraph holds."""
        held = np.zeros(self.paragraphs.max(initial=0) + 1, dtype=np.float32)
        for term, share in shares.items():
            held[self.paragraphs[list(self.sentences_with(term))]] += share
        return held[self.paragraphs]

    async def by_meaning(self, query: str, numbers: Iterable[int], embed: Embed) -> Floats:
        """Return how similar these sentences are to a query, from 0 to 1. The other sentences get 0."""
        wanted = list(numbers)
        similarity = np.zeros(len(self), dtype=np.float32)
        if wanted:
            sentence_vectors = await self._embed(wanted, embed) if self.vectors is None else self.vectors[wanted]
            [query_vector] = await embed([query])
            similarity[wanted] = sentence_vectors @ query_vector
        return similarity.clip(0, 1)

    async def embed_all(self, embed: Embed) -> bytes:
        """Return the vectors of all the sentences as 16-bit floats, for storing."""
        if not self.texts:
            return b""
        vectors = await self._embed(range(len(self)), embed)
        return vectors.astype("<f2").tobytes()

    def load_vectors(self, stored: bytes) -> None:
        """Use the vectors that `embed_all` gave."""
        if stored:
            self.vectors = np.frombuffer(stored, dtype="<f2").astype(np.float32).reshape(len(self), -1)
            self._vectors = dict(enumerate(self.vectors))

    async def _embed(self, numbers: Sequence[int], embed: Embed) -> Floats:
        """Return the vectors of these sentences. Each sentence is embedded only once."""
        missing = [number for number in numbers if number not in self._vectors]
        missing.sort(key=lambda number: len(self.texts[number]))  # a batch of like lengths runs fastest
        for start in range(0, len(missing), _EMBEDDING_BATCH):
            # Another claim may have embedded some of them meanwhile.
            batch = [number for number in missing[start : start + _EMBEDDING_BATCH] if number not in self._vectors]
            if batch:
                vectors = await embed([self.texts[number] for number in batch])
                self._vectors.update(zip(batch, vectors, strict=True))
        return np.stack([self._vectors[number] for number in numbers])
