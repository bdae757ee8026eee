"""The sizes and shapes that a request must keep to. Other services check its domains, names and engines."""

from collections.abc import Sequence

from citeproof.gateway.v1 import analysis_pb2
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest, ReanalyzeRequest
from citeproof.gateway.v1.judgment_pb2 import Judge
from citeproof_common.errors import invalid, quoted
from citeproof_common.limits import MAX_DOCUMENT_BYTES, check_count, check_length
from citeproof_common.messages import msg
from citeproof_gateway.analyze.fact_sheets import check_brand_is_given
from citeproof_gateway.limits import check_enum, check_id, check_request_id
from citeproof_gateway.verify.limits import check_document

_MAX_ANSWER_BYTES = 8 * 2**20
_MAX_NAME = 200
_MAX_OTHER_DOMAINS = 20
_MAX_FACT_SHEETS = 20


def check_analyze(request: AnalyzeRequest) -> None:
    if not request.query.strip(" \u200b\ufeff\x00").strip():
        raise invalid("query", msg("The question is empty."))
    check_length(request.query, 8_000, "query")
    check_count(request.allowed_domains, 100, "allowedDomains")
    check_count(request.blocked_domains, 100, "blockedDomains")
    check_count(request.sources, 1_000, "sources")
    for index, source in enumerate(request.sources):
        if source.ByteSize() > MAX_DOCUMENT_BYTES:
            part = "content" if source.content else "text"
            raise invalid(f"sources[{index}].{part}", msg("The source is larger than 50 MiB."))
        if source.text and source.content:
            raise invalid(f"sources[{index}]", msg("Give a source as text or as a file, not both."))
    check_enum(analysis_pb2.SearchDepth, request.search_depth, "searchDepth")
    _check_answers(request)
    _check_common(request)
    if request.facts:
        check_brand_is_given(request.my_brand)


def check_reanalyze(request: ReanalyzeRequest) -> None:
    check_id(request.id)
    _check_common(request)


def _check_common(request: AnalyzeRequest | ReanalyzeRequest) -> None:
    check_request_id(request.request_id)
    _check_names(request.my_brand, "myBrand", request.brand_aliases, "brandAliases")
    check_count(request.other_domains, _MAX_OTHER_DOMAINS, "otherDomains")
    check_count(request.competitors, 200, "competitors")
    for index, rival in enumerate(request.competitors):
        _check_names(rival.name, f"competitors[{index}].name", rival.aliases, f"competitors[{index}].aliases")
        check_count(rival.other_domains, _MAX_OTHER_DOMAINS, f"competitors[{index}].otherDomains")
    check_count(request.facts, _MAX_FACT_SHEETS, "facts")
    for index, document in enumerate(request.facts):
        check_document(document, f"facts[{index}]")
    check_enum(Judge, request.judge, "judge")


def _check_names(name: str, name_field: str, aliases: Sequence[str], aliases_field: str) -> None:
    check_length(name, _MAX_NAME, name_field)
    check_count(aliases, 100, aliases_field)
    for index, alias in enumerate(aliases):
        check_length(alias, _MAX_NAME, f"{aliases_field}[{index}]")


def _check_answers(request: AnalyzeRequest) -> None:
    check_count(request.answers, 50, "answers")
    labels = set(request.engines)
    for index, answer in enumerate(request.answers):
        label = answer.engine
        field = f"answers[{index}]"
        if not label.strip() or not label.isprintable():
            raise invalid(f"{field}.engine", msg("Give the answer a label of printable characters, such as chatgpt."))
        check_length(label, 64, f"{field}.engine")
        if label in labels:
            problem = msg("The label {label} is used twice among the answers and engines.", label=quoted(label))
            raise invalid(f"{field}.engine", problem)
        labels.add(label)
        if not answer.content.lstrip("\ufeff").strip():
            raise invalid(f"{field}.content", msg("The answer labelled {label} is empty.", label=quoted(label)))
        if len(answer.content.encode()) > _MAX_ANSWER_BYTES:
            problem = msg("The answer labelled {label} is larger than 8 MiB.", label=quoted(label))
            raise invalid(f"{field}.content", problem)
