"""Finding brands and stance with the local model."""

import asyncio
from collections.abc import Sequence

from citeproof_common.messages import UserMessage, msg
from citeproof_judgment.brands import selection, stance
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.grouping import group_names
from citeproof_judgment.brands.layout import Layout
from citeproof_judgment.brands.names import find_names
from citeproof_judgment.brands.tagging import Read, word_vectors
from citeproof_judgment.brands.tones import Tone, tone_vector
from citeproof_judgment.brands.weights import Weights
from citeproof_judgment.models.runtime import Floats

# Above one half, since a false brand misleads more than a missed one.
_PASS_MARK = 0.65
_MAX_NAMES = 600
_MAX_BRANDS = 60
_MAX_TONE_PASSES = 400


class LocalFinder:
    """Finds the brands of one answer."""

    def __init__(self, layout: Layout, question: str, read: Read, weights: Weights) -> None:
        self._layout = layout
        self._question = question
        self._read = read
        self._weights = weights
        self.warnings: list[UserMessage] = []

    async def find(self, listed: Sequence[Brand]) -> list[Brand]:
        """Return the listed brands and all others, each with its stance."""
        brands = await self.find_names(listed)
        await self.add_stances(brands, brands)
        return brands

    async def find_names(self, listed: Sequence[Brand]) -> list[Brand]:
        """Return the listed brands and all others, with their names and mentions but no stance."""
        if not self._layout.words:
            return list(listed)
        vectors = await word_vectors(self._layout, self._question, self._read)
        return await asyncio.to_thread(self._choose_brands, vectors, listed)

    async def add_stances(self, brands: Sequence[Brand], wanted: Sequence[Brand]) -> None:
        """Set the stance, quote and reasons of the `wanted` ones among an answer's brands."""
        evidence_by_brand = await asyncio.to_thread(stance.gather_evidence, self._layout, self._question, brands)
        tones: dict[str, Floats] = {}
        wanted = [brand for brand in wanted if brand in evidence_by_brand]
        for done, brand in enumerate(wanted):
            if len(tones) > _MAX_TONE_PASSES:
                problem = msg(
                    "The answer says too much to read in full, so {count} of its brands are shown as neutral.",
                    count=len(wanted) - done,
                )
                self.warnings.append(problem)
                break
            evidence = evidence_by_brand[brand]
            for text in evidence.texts:
                if text not in tones:
                    tones[text] = self._weights.tones.probabilities(await tone_vector(text, self._read))
            self._set_stance(brand, evidence, tones)

    def _choose_brands(self, vectors: Floats, listed: Sequence[Brand]) -> list[Brand]:
        """Return the listed brands, and then the other candidates that are brands."""
        reading = selection.Reading.of(self._layout, vectors, self._weights.words, self._weights.answers)
        names = find_names(self._layout, reading.tags)
        candidates = group_names(self._layout, names[:_MAX_NAMES], listed)
        if not candidates:
            return []
        signals = selection.signals(self._layout, self._question, reading, candidates)
        likelihoods = self._weights.brands.probabilities(signals)[:, 1]
        others = [
            brand
            for brand, likelihood in zip(candidates, likelihoods, strict=True)
            if likelihood >= _PASS_MARK and not brand.is_listed
        ]
        if len(names) > _MAX_NAMES or len(others) > _MAX_BRANDS:
            problem = msg(
                "The answer names too many brands, so only the first {count} that you did not list are shown.",
                count=len(others[:_MAX_BRANDS]),
            )
            self.warnings.append(problem)
        return [brand for brand in candidates if brand.is_listed] + others[:_MAX_BRANDS]

    def _set_stance(self, brand: Brand, evidence: stance.Evidence, tones: stance.Tones) -> None:
        probabilities = self._weights.stances.probabilities(stance.signals(evidence, tones))
        brand.stance = stance.decide(probabilities, evidence, tones)
        brand.quote = stance.choose_quote(self._layout, brand.stance, evidence, tones)
        brand.reasons_for = stance.choose_reasons(self._layout, brand, Tone.PRAISES, evidence, tones)
        brand.reasons_against = stance.choose_reasons(self._layout, brand, Tone.CRITICISES, evidence, tones)
