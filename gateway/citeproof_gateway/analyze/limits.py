"""The sizes and shapes that a request must keep to. Domains, names and engines are for their own services to judge."""

from collections.abc import Sequence, Sized

from citeproof._errors import Unimplemented, invalid, quoted
from citeproof.gateway.v1 import analysis_pb2
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest, ReanalyzeRequest

MAX_MESSAGE_BYTES = 64 * 2**20
_MAX_ANSWER_BYTES = 8 * 2**20
_MAX_DOCUMENT_BYTES = 50 * 2**20
_MAX_NAME = 200


def check_analyze(request: AnalyzeRequest) -> None:
    if not request.query.strip(" \u200b\ufeff\x00").strip():
        raise invalid("query", "is empty")
    _at_most(8_000, "characters", request.query, "query")
    _at_most(100, "domains", request.allowed_domains, "allowedDomains")
    _at_most(100, "domains", request.blocked_domains, "blockedDomains")
    _at_most(1_000, "sources", request.sources, "sources")
    for index, source in enumerate(request.sources):
        if source.ByteSize() > _MAX_DOCUMENT_BYTES:
            raise invalid(f"sources[{index}].text", "is larger than 50 MiB")
    if request.search_depth not in analysis_pb2.SearchDepth.values():
        raise invalid("searchDepth", "must be LOW, MEDIUM or HIGH")
    _check_answers(request)
    _check_common(request)


def check_reanalyze(request: ReanalyzeRequest) -> None:
    check_id(request.id)
    _check_common(request)


def check_id(analysis_id: str) -> None:
    if not analysis_id:
        raise invalid("id", "is empty")


def _check_common(request: AnalyzeRequest | ReanalyzeRequest) -> None:
    _at_most(200, "characters", request.request_id, "requestId")
    _check_names(request.my_brand, "myBrand", request.brand_aliases, "brandAliases")
    _at_most(200, "competitors", request.competitors, "competitors")
    for index, rival in enumerate(request.competitors):
        _check_names(rival.name, f"competitors[{index}].name", rival.aliases, f"competitors[{index}].aliases")
    if request.verify:
        raise Unimplemented("verify: this release has no judge yet", field="verify")


def _check_names(name: str, name_field: str, aliases: Sequence[str], aliases_field: str) -> None:
    _at_most(_MAX_NAME, "characters", name, name_field)
    _at_most(100, "aliases", aliases, aliases_field)
    for index, alias in enumerate(aliases):
        _at_most(_MAX_NAME, "characters", alias, f"{aliases_field}[{index}]")


def _check_answers(request: AnalyzeRequest) -> None:
    _at_most(50, "answers", request.answers, "answers")
    labels = set(request.engines)
    for index, answer in enumerate(request.answers):
        label, content, at = answer.engine, answer.content, f"answers[{index}]"
        if not label.strip() or not label.isprintable():
            raise invalid(f"{at}.engine", "needs a label of printable characters, such as chatgpt")
        _at_most(64, "characters", label, f"{at}.engine")
        if label in labels:
            raise invalid(f"{at}.engine", f"{quoted(label)} is used twice among the answers and engines")
        labels.add(label)
        if not content.lstrip("\ufeff").strip():
            raise invalid(f"{at}.content", f"the answer labelled {quoted(label)} is empty")
        if len(content.encode()) > _MAX_ANSWER_BYTES:
            raise invalid(f"{at}.content", f"the answer labelled {quoted(label)} is larger than 8 MiB")


def _at_most(limit: int, unit: str, value: Sized, field: str) -> None:
    if len(value) > limit:
        raise invalid(field, f"has {len(value):,} {unit}; the limit is {limit:,}")
