"""The sizes and shapes that a request for verdicts must keep to. Documents' contents are for judgment to read."""

from collections.abc import Sequence

from citeproof._errors import Unimplemented, invalid, quoted
from citeproof._limits import MAX_DOCUMENT_BYTES
from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof.gateway.v1.gateway_pb2 import VerifyClaimsRequest, VerifyTextRequest
from citeproof_gateway.limits import at_most, check_enum, check_request_id

_MAX_TEXT_BYTES = 2**20


def check_claims(request: VerifyClaimsRequest) -> None:
    if not request.claims:
        raise invalid("claims", "is empty; give at least one claim")
    at_most(200, "claims", request.claims, "claims")
    ids = set[str]()
    for index, claim in enumerate(request.claims):
        at_most(200, "characters", claim.id, f"claims[{index}].id")
        at_most(10_000, "characters", claim.text, f"claims[{index}].text")
        if not any(map(str.isalnum, claim.text)):
            raise invalid(f"claims[{index}].text", "is empty, or holds no words")
        if (claim_id := id_of(claim, index)) in ids:
            raise invalid(f"claims[{index}].id", f"{quoted(claim_id)} is used twice")
        ids.add(claim_id)
    if not request.documents:
        raise invalid("documents", "is empty; give at least one document")
    check_enum(pb.ClaimKind, request.kind, "kind")
    _check_common(request)


def check_text(request: VerifyTextRequest) -> None:
    if not any(map(str.isalnum, request.text)):
        raise invalid("text", "is empty, or holds no words")
    if len(request.text.encode()) > _MAX_TEXT_BYTES:
        raise invalid("text", "is larger than 1 MiB")
    _check_common(request)


def id_of(claim: pb.Claim, index: int) -> str:
    return claim.id or str(index + 1)


def _check_common(request: VerifyClaimsRequest | VerifyTextRequest) -> None:
    _check_documents(request.documents)
    check_enum(pb.JudgmentMode, request.mode, "mode")
    check_enum(pb.Judge, request.judge, "judge")
    check_request_id(request.request_id)


def _check_documents(documents: Sequence[pb.Document]) -> None:
    at_most(100, "documents", documents, "documents")
    for index, document in enumerate(documents):
        at, given = f"documents[{index}]", document.WhichOneof("source")
        at_most(2_000, "characters", document.name, f"{at}.name")
        name = quoted(document.name or f"D{index + 1}")
        if given == "library_id":
            raise Unimplemented(f"{at}.libraryId: this release has no library", field=f"{at}.libraryId")
        if not (given and getattr(document, given)):
            raise invalid(at, f"{name} is empty")
        if max(len(document.content), len(document.text.encode())) > MAX_DOCUMENT_BYTES:
            raise invalid(at, f"{name} is larger than {MAX_DOCUMENT_BYTES // 2**20} MiB")
