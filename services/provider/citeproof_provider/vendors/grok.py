"""Grok: xAI's Responses API."""

from citeproof.provider.v1.provider_pb2 import Question
from citeproof_provider.reading.body import Body
from citeproof_provider.reading.draft import Draft
from citeproof_provider.vendors.filters import fit_filters
from citeproof_provider.vendors.openai_formats import read_response
from citeproof_provider.vendors.vendor import Json, Request, Vendor, unplaced_warnings

_TICKS_PER_USD = 1e10


def _build(question: Question, model: str) -> Request:
    filters = fit_filters(question, most=5)
    # OpenAI's location and context size are left out: nothing shows that this endpoint accepts them.
    tool: Json = {"type": "web_search"}
    if lists := filters.named("allowed_domains", "excluded_domains"):
        tool["filters"] = lists
    body = {"model": model, "input": question.query, "store": False, "tools": [tool], "tool_choice": "required"}
    return Request(path="/v1/responses", body=body, warnings=filters.warnings + unplaced_warnings(question))


def _recognises(body: Body) -> bool:
    return body.has_list("output") and body.text("model").startswith("grok")


def _read(body: Body, draft: Draft) -> None:
    read_response(body, draft)
    for url in body.texts("citations"):  # despite the name, every page that it came across
        draft.saw(url)
    if ticks := body["usage"].number("cost_in_usd_ticks"):
        draft.usage.cost_usd = ticks / _TICKS_PER_USD


VENDOR = Vendor(
    name="grok",
    key_names=("XAI_API_KEY",),
    base_url="https://api.x.ai",
    model="grok-4.3",
    build=_build,
    recognises=_recognises,
    read=_read,
)
