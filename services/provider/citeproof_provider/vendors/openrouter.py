"""OpenRouter: Chat Completions with its search tool. Reads any plain Chat Completions body."""

from citeproof._text import markup
from citeproof.provider.v1.provider_pb2 import Question
from citeproof_provider.reading.annotations import note_source, write_annotated
from citeproof_provider.reading.body import Body
from citeproof_provider.reading.draft import Draft
from citeproof_provider.reading.markers import cite_numbered
from citeproof_provider.vendors.filters import fit_filters
from citeproof_provider.vendors.openai_formats import read_chat
from citeproof_provider.vendors.vendor import SEARCH_FIRST, Request, Vendor, context_size, user_location


def _build(question: Question, model: str) -> Request:
    filters = fit_filters(question, most=100)
    lists = filters.named("allowed_domains", "excluded_domains")
    # These models' own searches, which OpenRouter prefers, ignore the list in silence.
    if (model.startswith("perplexity/") and lists) or (model.startswith("openai/") and filters.blocked):
        filters.warnings.append(f"The domain filter may not have been applied: {model}'s own search ignores it.")
    parameters = {"search_context_size": context_size(question), **user_location(question), **lists}
    body = {
        "model": model,
        "messages": [{"role": "system", "content": SEARCH_FIRST}, {"role": "user", "content": question.query}],
        "tools": [{"type": "openrouter:web_search", "parameters": parameters}],
    }
    return Request(path="/api/v1/chat/completions", body=body, warnings=filters.warnings)


def _read(body: Body, draft: Draft) -> None:
    text, annotations = read_chat(body, draft)
    placed = any(annotation.count("end_index") for annotation in annotations)
    if "sonar" in draft.model and not placed and markup.parse(text).markers:
        draft.write(text)
        cite_numbered(draft, {str(number): note_source(draft, each) for number, each in enumerate(annotations, 1)})
    else:
        write_annotated(draft, text, annotations)
    for url in body.texts("citations"):
        draft.saw(url)
    usage = body["usage"]
    draft.usage.searches = usage["server_tool_use_details"].count("web_search_requests")
    draft.usage.cost_usd = usage.number("cost")


VENDOR = Vendor(
    name="openrouter",
    key_names=("OPENROUTER_API_KEY",),
    base_url="https://openrouter.ai",
    model="openai/gpt-6-luna",
    # Its key may be meant for judging.
    asked_by_default=False,
    build=_build,
    recognises=lambda body: body.has_list("choices"),
    generic_format=True,
    read=_read,
)
