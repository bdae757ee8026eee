"""Judging claims against the documents that come with them."""

import asyncio
from collections.abc import Sequence

from citeproof._errors import invalid, quoted
from citeproof.gateway.v1.gateway_pb2 import VerifyClaimsResponse
from citeproof.gateway.v1.judgment_pb2 import CLAIM_KIND_PATENT_CLAIM
from citeproof.judgment.v1.judgment_pb2 import JudgeClaimsRequest
from citeproof_judgment.hearing import Hearing, all_or_none
from citeproof_judgment.pipeline.steps import split_by_rule
from citeproof_judgment.shelf import Shelf

_MOST_FEATURES = 100


async def judge_claims(request: JudgeClaimsRequest, shelf: Shelf, hearing: Hearing) -> VerifyClaimsResponse:
    texts, is_patent = [claim.text for claim in request.claims], request.kind == CLAIM_KIND_PATENT_CLAIM
    await asyncio.to_thread(_check_sizes, texts, is_patent)
    indexes = await shelf.documents(request.terms.workspace, request.documents)
    judgments = await all_or_none(
        hearing.judge(text, indexes, is_patent=is_patent, others=texts[:number] + texts[number + 1 :])
        for number, text in enumerate(texts)
    )
    for claim, judgment in zip(request.claims, judgments, strict=True):
        judgment.claim_id = claim.id
    partial = [
        f"Only a part of {quoted(source.name)} may have been read: {index.document.withheld}."
        for source, index in zip(request.documents, indexes, strict=True)
        if index.document.withheld
    ]
    return VerifyClaimsResponse(judgments=judgments, cost_usd=hearing.cost_usd, warnings=[*partial, *hearing.warnings])


def _check_sizes(claims: Sequence[str], is_patent: bool) -> None:
    for number, claim in enumerate(claims):
        if (features := len(split_by_rule(claim, is_patent=is_patent))) > _MOST_FEATURES:
            raise invalid(f"claims[{number}].text", f"has {features:,} features; the limit is {_MOST_FEATURES}")
