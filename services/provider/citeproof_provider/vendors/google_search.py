"""Google's AI Overviews and AI Mode, through SerpApi. Built from its documentation, with no recording."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from citeproof.provider.v1.provider_pb2 import Question
from citeproof_provider.reading.body import Body, as_integer
from citeproof_provider.reading.draft import Draft, Found
from citeproof_provider.vendors.filters import fit_filters
from citeproof_provider.vendors.vendor import Json, Request, Vendor

_DEEPEST = 8
_NO_RESULTS = "hasn't returned any results"


def _build(engine: str, question: Question, model: str) -> Request:
    place = {"gl": question.locale.country.lower(), "hl": question.locale.language}
    # From its cache, every sample within an hour would be the same.
    parameters = {"engine": engine, "q": question.query, "no_cache": "true"}
    parameters |= {name: value for name, value in place.items() if value}
    return Request(path="/search", body=parameters, warnings=fit_filters(question, most=0).warnings)


def _is_of(engines: Sequence[str], body: Body) -> bool:
    is_a_result = not body.text("error") or _NO_RESULTS in body.text("error")
    return body["search_parameters"].text("engine") in engines and is_a_result


def _resume(_: Json, replies: Sequence[Body]) -> Json | None:
    """An overview that Google loads late takes a second search, within a minute."""
    token = replies[0]["ai_overview"].text("page_token")
    is_awaited = token and len(replies) == 1 and not replies[0]["ai_overview"].has_list("text_blocks")
    return {"engine": "google_ai_overview", "page_token": token} if is_awaited else None


def _read(body: Body, draft: Draft) -> None:
    answer = body["ai_overview"] or body
    draft.usage.searches += 1
    references = {
        place if (index := each.integer("index")) is None else index: draft.saw(
            each.text("link"), title=each.text("title"), snippet=each.text("snippet")
        )
        for place, each in enumerate(answer.each("references"))
    }
    for block in answer.each("text_blocks"):
        _write(block, references, draft, "")
    if not draft.length and not answer.text("page_token"):
        draft.not_shown()


def _write(block: Body, references: dict[int, Found | None], draft: Draft, lead: str) -> None:
    rows = [" | ".join(map(str, row)) for row in block.values("table") if isinstance(row, list)]
    if text := "\n".join(filter(None, [f"{block.text('title')} {block.text('snippet')}".strip(), *rows])):
        draft.write("## " if block.text("type") == "heading" else lead)
        span = (draft.write(text), draft.length)
        draft.write("\n" if lead else "\n\n")
    else:
        span = None
    for index in map(as_integer, block.values("reference_indexes")):
        draft.cite(None if index is None else references.get(index), span)
    for link in block.each("snippet_links"):
        if not link.text("link").startswith(("https://www.google.com/search", "/")):  # those only search again
            draft.cite(draft.saw(link.text("link")), span)
    if len(lead) < 2 * _DEEPEST:
        for inner in (*block.each("list"), *block.each("text_blocks")):
            _write(inner, references, draft, f"  {lead}" if lead else "- ")


OVERVIEW = Vendor(
    name="google_ai_overview",
    key_names=("SERPAPI_API_KEY",),
    base_url="https://serpapi.com",
    reseller="serpapi",
    model="google-ai-overview",
    headers=lambda _: {},
    key_parameter="api_key",
    build=partial(_build, "google"),
    recognises=partial(_is_of, ("google", "google_ai_overview")),
    read=_read,
    resume=_resume,
)
MODE = replace(
    OVERVIEW,
    name="google_ai_mode",
    model="google-ai-mode",
    build=partial(_build, "google_ai_mode"),
    recognises=partial(_is_of, ("google_ai_mode",)),
    resume=None,
)
