"""Plain facts about a page: what its markup says of it, and how soon its text comes to a query."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml import etree, html

from citeproof._capped import TooCostly, capped
from citeproof.gateway.v1.report_pb2 import PageFacts
from citeproof.judgment.v1.judgment_pb2 import DescribePageRequest
from citeproof_judgment.documents.document import Document, Unreadable
from citeproof_judgment.documents.files import decoded, read_file
from citeproof_judgment.language.terms import terms

_EARLY_WORDS = 80
_MOST_TYPES, _LONGEST = 20, 200
_FEWEST_WORDS = 4
# They say that an answer is wanted, and no answer holds them.
_ASKING = set(terms("best top recommend good should 추천 추천해줘 알려줘 좋은 뭐야 어디 어떤 어떻게 어때"))
_AUTHOR = "//meta[@name='author' or @name='citation_author']/@content | //*[@itemprop='author' or @rel='author']"
_MODIFIED = (
    "//meta[@property='article:modified_time' or @property='og:updated_time']/@content"
    " | //*[@itemprop='dateModified']/@content | //*[@itemprop='dateModified']/@datetime"
)


async def describe_page(request: DescribePageRequest) -> PageFacts:
    try:
        return await capped(read_facts, request)
    except TooCostly as error:
        return PageFacts(problem=str(error))


def read_facts(request: DescribePageRequest) -> PageFacts:
    facts = PageFacts()
    with suppress(Unreadable, etree.LxmlError):  # it may be a PDF
        markup = decoded(request.body, request.content_type).encode(errors="replace")
        _read_markup(html.document_fromstring(markup, html.HTMLParser(encoding="utf-8")), facts)
    try:
        _find_answer(read_file(request.body, content_type=request.content_type), request.query, facts)
    except Unreadable as error:
        facts.problem = str(error)
    return facts


def _read_markup(root: html.HtmlElement, facts: PageFacts) -> None:
    things = [thing for script in root.iter("script") for thing in _linked_data(script)]
    types = [name for thing in things for name in _texts(thing.get("@type"))]
    types += [name for each in root.xpath("//@itemtype | //@typeof") for name in each.split()]
    names = dict.fromkeys(re.split("[/:#]", each)[-1] for each in types)
    facts.structured_data.extend([each for each in names if re.fullmatch(r"\w{1,60}", each)][:_MOST_TYPES])
    facts.has_faq_markup = "FAQPage" in names or "QAPage" in names
    # Those of reviews and comments are not the page's.
    own = [each for each in things if not {"Review", "Comment", "Answer"} & set(_texts(each.get("@type")))]
    known = {each["@id"]: each.get("name") for each in things if isinstance(each.get("@id"), str) and "name" in each}
    authors = [
        name
        for thing in own
        for each in _listed(thing.get("author"))
        for name in _texts(each.get("name") or known.get(str(each.get("@id"))) if isinstance(each, dict) else each)
    ]
    authors += [each if isinstance(each, str) else each.text_content() for each in root.xpath(_AUTHOR)]
    facts.author = next((_tidy(each) for each in authors if each.strip() and "://" not in each), "")
    dates = [*(date for thing in own for date in _texts(thing.get("dateModified"))), *root.xpath(_MODIFIED)]
    facts.date_modified = next((found[0] for each in dates if (found := re.search(r"\d{4}-\d\d-\d\d", each))), "")


def _linked_data(script: html.HtmlElement) -> Iterator[dict[str, Any]]:
    """The outermost first."""
    pending: list[Any] = []
    if "ld+json" in script.get("type", "").lower():
        with suppress(ValueError, RecursionError):
            pending.append(json.loads(script.text or "", strict=False))
    for each in pending:
        if isinstance(each, dict):
            yield each
        pending += each.values() if isinstance(each, dict) else each if isinstance(each, list) else ()


def _find_answer(document: Document, query: str, facts: PageFacts) -> None:
    """A title or a heading repeats the query without answering it, and ends unlike a statement."""
    wanted = set(terms(query)) - _ASKING
    for each in document.sentences:
        is_statement = len(each.reading.split()) >= _FEWEST_WORDS and re.search(r"[.!。다]\W?$", each.reading)
        if wanted and is_statement and 2 * len(wanted & set(terms(each.reading))) >= len(wanted):
            facts.answer, facts.answer_at_word = _tidy(each.reading), len(document.text[: each.start].split()) + 1
            facts.answers_in_first_80_words = facts.answer_at_word <= _EARLY_WORDS
            return


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _texts(value: object) -> list[str]:
    return [each for each in _listed(value) if isinstance(each, str)]


def _tidy(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())[:_LONGEST]
