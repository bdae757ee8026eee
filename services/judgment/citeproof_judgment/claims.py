"""Judging claims against the documents that come with them."""

from citeproof._errors import quoted
from citeproof.gateway.v1.gateway_pb2 import VerifyClaimsResponse
from citeproof.gateway.v1.judgment_pb2 import CLAIM_KIND_PATENT_CLAIM
from citeproof.judgment.v1.judgment_pb2 import JudgeClaimsRequest
from citeproof_judgment.hearing import Hearing, all_or_none
from citeproof_judgment.shelf import Shelf


async def judge_claims(request: JudgeClaimsRequest, shelf: Shelf, hearing: Hearing) -> VerifyClaimsResponse:
    indexes = await shelf.documents(request.terms.workspace, request.documents)
    texts, is_patent = [claim.text for claim in request.claims], request.kind == CLAIM_KIND_PATENT_CLAIM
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
