"""Gemini: generateContent with Google Search grounding. Bodies of the Interactions API are read too."""

import re
from urllib.parse import quote

from citeproof.provider.v1.provider_pb2 import Question
from citeproof_provider.reading import offsets
from citeproof_provider.reading.annotations import url_citations
from citeproof_provider.reading.body import Body, as_integer, as_number
from citeproof_provider.reading.draft import Draft, Found
from citeproof_provider.vendors.filters import fit_filters
from citeproof_provider.vendors.vendor import Json, Request, Vendor, unplaced_warnings

_BARE_DOMAIN = re.compile(r"(?:[\w-]++\.)++[^\W\d_][\w-]++")
_REFUSALS = ("SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII")


def _build(question: Question, model: str) -> Request:
    body: Json = {"contents": [{"role": "user", "parts": [{"text": question.query}]}], "tools": [{"google_search": {}}]}
    if question.locale.language:
        body["toolConfig"] = {"retrievalConfig": {"languageCode": question.locale.language}}
    return Request(
        path=f"/v1beta/models/{quote(model.removeprefix('models/'), safe='')}:generateContent",
        body=body,
        warnings=fit_filters(question, most=0).warnings + unplaced_warnings(question),
    )


def _recognises(body: Body) -> bool:
    return body.has_list("candidates") or bool(body["promptFeedback"]) or body.has_list("steps")


def _read(body: Body, draft: Draft) -> None:
    if body.has_list("steps"):
        _read_interaction(body, draft)
        return
    draft.model = body.text("modelVersion")
    candidate = body.first("candidates")
    part_starts, bytes_written = [], 0
    for part in candidate["content"].each("parts"):
        part_starts.append(bytes_written)
        if not part.raw.get("thought"):
            draft.write(part.text("text"))
            bytes_written += len(part.text("text").encode())
    _read_grounding(candidate["groundingMetadata"], part_starts, draft)

    finish, blocked = candidate.text("finishReason"), body["promptFeedback"].text("blockReason")
    if blocked or finish in _REFUSALS:
        draft.refused(blocked or finish)
    elif finish not in ("", "STOP"):
        draft.cut_short(finish)
    usage = body["usageMetadata"]
    draft.usage.input_tokens = usage.count("promptTokenCount")
    draft.usage.output_tokens = usage.count("candidatesTokenCount") + usage.count("thoughtsTokenCount")


def _read_grounding(grounding: Body, part_starts: list[int], draft: Draft) -> None:
    queries = grounding.texts("webSearchQueries")
    draft.searched(*queries)
    draft.usage.searches = len(set(queries) - {""})
    # Supports point at chunks by index, so a chunk that is no web page keeps its slot.
    webs = [chunk["web"] for chunk in grounding.each("groundingChunks")]
    chunks = [_note_source(draft, web.text("uri"), web.text("title"), web.text("domain")) for web in webs]
    supports, text = grounding.each("groundingSupports"), draft.text
    ranges = [_byte_range(support["segment"], part_starts) for support in supports]
    points = offsets.code_points(text, (offset for pair in ranges for offset in pair), "utf-8")
    for support, (start, end) in zip(supports, ranges, strict=True):
        quoted = support["segment"].text("text")
        span = (quoted and offsets.nearest(text, quoted, points[start])) or (points[start], points[end])
        scores = support.values("confidenceScores")
        for order, value in enumerate(support.values("groundingChunkIndices")):
            index = as_integer(value)
            score = as_number(scores[order]) if order < len(scores) else None
            draft.cite(chunks[index] if index is not None and index < len(chunks) else None, span, score)


def _byte_range(segment: Body, part_starts: list[int]) -> tuple[int, int]:
    # With no partIndex, offsets count from the start of the visible text.
    part = segment.count("partIndex")
    base = part_starts[part] if part < len(part_starts) else 0
    return base + segment.count("startIndex"), base + segment.count("endIndex")


def _read_interaction(body: Body, draft: Draft) -> None:
    draft.model = body.text("model")
    for step in body.each("steps"):
        if step.text("type") == "google_search_call":
            draft.searched(*step["arguments"].texts("queries"))
        for part in step.each("content") if step.text("type") == "model_output" else ():
            text, annotations = part.text("text"), url_citations(part)
            base = draft.write(text)
            ranges = [(each.count("start_index"), each.count("end_index")) for each in annotations]
            points = offsets.code_points(text, (offset for pair in ranges for offset in pair), "utf-8")
            for annotation, (start, end) in zip(annotations, ranges, strict=True):
                found = _note_source(draft, annotation.text("url"), annotation.text("title"))
                draft.cite(found, (base + points[start], base + points[end]))
    if body.text("status") not in ("", "completed"):
        draft.cut_short(body.text("status"))


def _note_source(draft: Draft, url: str, title: str, domain: str = "") -> Found | None:
    # A redirect link's title is the site that it leads to.
    is_label = _BARE_DOMAIN.fullmatch(title) and (title == title.lower() or "/grounding-api-redirect/" in url)
    label = domain or (title if is_label else "")
    return draft.saw(url, title=title, site_label=label)


VENDOR = Vendor(
    name="gemini",
    key_names=("GOOGLE_AI_API_KEY", "GEMINI_API_KEY"),
    base_url="https://generativelanguage.googleapis.com",
    model="gemini-3.8-flash",
    headers=lambda key: {"x-goog-api-key": key},
    build=_build,
    recognises=_recognises,
    read=_read,
)
