"""Reading an answer for the fact check: its statements about the user's brand, and the claims that each makes."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM, Statement
from citeproof.judgment.v1.judgment_pb2 import CheckFactsRequest, FindBrandsRequest
from citeproof_common.text.answer_sentences import AnswerSentence
from citeproof_judgment.answer_reading import read_statements
from citeproof_judgment.brands.brand import Brand, listed_brands
from citeproof_judgment.brands.by_model import LocalFinder
from citeproof_judgment.brands.finding import MAX_CHARACTERS
from citeproof_judgment.brands.layout import Layout, Span
from citeproof_judgment.brands.weights import Weights
from citeproof_judgment.facts.claims import MINE, BrandClaim, claims_of, is_in_facts
from citeproof_judgment.facts.subjects import Subjects, titles_above
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.models.runner import ModelRunner
from citeproof_judgment.pipeline.index import Index


class BrandStatement(NamedTuple):
    statement: Statement
    claims: list[BrandClaim]


class AnswerReader:
    """Reads one answer. Making it takes a while, so do that on a thread."""

    def __init__(self, request: CheckFactsRequest, sentences: Sequence[AnswerSentence]) -> None:
        self._request = request
        self._sentences = sentences
        answered = request.answer
        self._layout = Layout(answered.answer[:MAX_CHARACTERS])
        mine = answered.brands[MINE]
        spellings = [answered.answer[mention.start : mention.end] for mention in mine.mentions]
        mentions = [Span(mention.start, mention.end) for mention in mine.mentions]
        self._mine = Brand(list(dict.fromkeys([*mine.names, *spellings])), mentions, is_listed=True)
        self._rivals = listed_brands(FindBrandsRequest(answer=answered.answer, listed=answered.brands[MINE + 1 :]))
        self._listed = Brands([brand.names for brand in answered.brands])
        self._read = read_statements(answered, sentences, self._listed, [])

    async def statements_about_brand(self, facts: Sequence[Index], models: ModelRunner) -> list[BrandStatement]:
        """Return the statements about the user's brand. Each has the brand as its `subject`, unless it names it."""
        unlisted = await self._unlisted_brands(models)
        return await asyncio.to_thread(self._select, unlisted, facts)

    async def _unlisted_brands(self, models: ModelRunner) -> list[Brand]:
        """Return the answer's other brands, so that what it says of them is not taken to be about the user's."""
        request = self._request
        listed = [brand for brand in (self._mine, *self._rivals) if brand.mentions]
        if request.HasField("found") and not request.found.has_failed:
            brands = [
                Brand(list(found.names), [Span(mention.start, mention.end) for mention in found.mentions])
                for found in request.found.brands
            ]
        elif self._may_need_model() and await self._may_use(models):
            weights = await asyncio.to_thread(Weights.load)
            finder = LocalFinder(self._layout, request.answer.question, models.read, weights)
            brands = await finder.find_names(listed)
        else:
            return []
        listed_starts = {mention.start for brand in listed for mention in brand.mentions}
        return [brand for brand in brands if not any(mention.start in listed_starts for mention in brand.mentions)]

    def _may_need_model(self) -> bool:
        """Return whether the answer may be about the brand, and has a statement that does not say whom it is about."""
        is_asked_about = MINE in self._listed.named_in(self._request.answer.question)
        has_unnamed = any(not self._listed.find(statement.text) for statement, _ in self._read)
        return has_unnamed and (is_asked_about or bool(self._mine.mentions))

    async def _may_use(self, models: ModelRunner) -> bool:
        # Whoever chose an LLM did not ask for a download.
        return self._request.answer.terms.judge != JUDGE_LLM or await asyncio.to_thread(models.can_find_brands)

    def _select(self, unlisted: Sequence[Brand], facts: Sequence[Index]) -> list[BrandStatement]:
        # A name that the facts use is one of the user's plans, products or partners.
        others = [*self._rivals, *(brand for brand in unlisted if not is_in_facts(brand.names[0], facts))]
        brands = Brands([brand.names for brand in (self._mine, *others)])
        subjects = Subjects(self._layout, self._request.answer.question, self._mine, others, self._listed)
        titles = titles_above(self._sentences)
        selected = []
        for statement, reading in self._read:
            if not subjects.is_mine(statement, titles[statement.start]):
                continue
            claims = claims_of(statement, reading, titles[statement.start], brands, facts)
            if claims:
                statement.words = " ".join(claim.text for claim in claims)
            if MINE not in self._listed.named_in(statement.subject):
                statement.subject = "" if MINE in self._listed.named_in(statement.text) else self._mine.names[0]
            selected.append(BrandStatement(statement, claims))
        return selected
