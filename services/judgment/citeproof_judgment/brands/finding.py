"""The FindBrands call: choosing the LLM or the local model, falling back if the LLM fails, and bounding the work."""

import asyncio
from collections.abc import Sequence

from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM
from citeproof.judgment.v1.judgment_pb2 import FindBrandsRequest, FoundBrands
from citeproof_common.errors import message_of
from citeproof_common.messages import UserMessage, add_messages, join_messages, msg
from citeproof_common.runtime.llm import Llm
from citeproof_judgment.brands.brand import Brand, listed_brands
from citeproof_judgment.brands.by_llm import ask_llm
from citeproof_judgment.brands.by_model import LocalFinder
from citeproof_judgment.brands.layout import Layout
from citeproof_judgment.brands.weights import Weights
from citeproof_judgment.llm.client import LlmClient
from citeproof_judgment.models.runner import ModelRunner
from citeproof_judgment.pipeline.judge import JudgeFailed

# About 5,000 English words.
MAX_CHARACTERS = 30_000


async def find_brands(request: FindBrandsRequest, models: ModelRunner, llm: Llm) -> FoundBrands:
    """Return every brand that an answer names, with the answer's stance toward it."""
    answer = request.answer
    warnings = []
    if len(answer) > MAX_CHARACTERS:
        problem = msg(
            "Only the first {count} characters of the answer were read for brands and stance.",
            count=f"{MAX_CHARACTERS:,}",
        )
        warnings.append(problem)
    layout = await asyncio.to_thread(Layout, answer[:MAX_CHARACTERS])
    listed = await asyncio.to_thread(listed_brands, request)
    local = LocalFinder(layout, request.question, models.read, await asyncio.to_thread(Weights.load))
    client = LlmClient(llm, request.terms)

    if request.terms.judge != JUDGE_LLM or not layout.segments:
        brands = await local.find(listed)
    else:
        # Whoever chose an LLM did not ask for a download, so only a model that is already here is used.
        has_model = await asyncio.to_thread(models.can_find_brands)
        try:
            brands = await ask_llm(layout, request.question, listed, client)
        except JudgeFailed as failure:
            if not has_model:
                return _failed(message_of(failure), client.cost_usd)
            warnings.append(join_messages([message_of(failure), msg("The local judge was used in its place.")]))
            brands = await local.find(listed)
        else:
            warnings += await _add_missing_stances(brands, local if has_model else None)

    found = await asyncio.to_thread(_as_proto, brands, client.cost_usd)
    add_messages(found, "warnings", [*warnings, *local.warnings, *client.warnings])
    return found


async def _add_missing_stances(brands: Sequence[Brand], local: LocalFinder | None) -> list[UserMessage]:
    """Read the stance toward the listed brands that the LLM left out. Return a warning for each that stays unread."""
    left_out = [brand for brand in brands if brand.quote is None]
    if left_out and local:
        await local.add_stances(brands, left_out)
        return []
    names = [brand.names[0] for brand in left_out]
    return [msg("The LLM gave no stance for {name}, so it is shown as neutral.", name=name) for name in names]


def _as_proto(brands: Sequence[Brand], cost_usd: float | None) -> FoundBrands:
    in_order = sorted(brands, key=lambda brand: brand.mentions[0])
    return FoundBrands(brands=[brand.as_proto() for brand in in_order], cost_usd=cost_usd)


def _failed(failure: UserMessage, cost_usd: float | None) -> FoundBrands:
    """Return the result of an LLM that failed with no local model to take over. What it spent still counts."""
    advice = msg("Run `citeproof models pull`, so that the local judge can take over when the LLM fails.")
    found = FoundBrands(has_failed=True, cost_usd=cost_usd)
    warning = msg("Brands were not looked for. {cause}", cause=join_messages([failure, advice]))
    add_messages(found, "warnings", [warning])
    return found
