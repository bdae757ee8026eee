"""What in each of some documents bears most on a question: sentences to quote, and passages for a writer."""

import asyncio
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from citeproof._errors import FailedPrecondition
from citeproof.gateway.v1.library_pb2 import Hit
from citeproof.judgment.v1 import judgment_pb2 as pb
from citeproof_judgment.documents.document import Document, Passage, Sentence, Unreadable
from citeproof_judgment.language.terms import shared_wording
from citeproof_judgment.models.runtime import Floats
from citeproof_judgment.pipeline.case import Source
from citeproof_judgment.pipeline.index import Embed, Index
from citeproof_judgment.pipeline.search import match
from citeproof_judgment.shelf import Shelf

_BIBLIOGRAPHY = re.compile(
    r"^\W{0,4}(?:\d+\.? )?(?:References|REFERENCES|Bibliography|참고 ?문헌)\W{0,3}$", re.MULTILINE
)
_ABSTRACT = re.compile(r"\b(?:Abstract|ABSTRACT)\b|초 ?록|요 ?약")
_ABSTRACT_CHARACTERS = 1500
_STANDS_ALONE = re.compile(r"[A-Z가-힣\d“\"(].{28,480}(?:[.!。][\"”)]?|다)")
_IS_FURNITURE = re.compile(r"@|https?://|©|\||View a PDF|Creative Commons|^(?:Fig(?:ure|\.)|Table) ?\d+[:. ] ?[A-Z]")
_SUMS_UP = re.compile(
    r"\b(?:[Ww]e (?:\w+ )?(?:propose|present|introduce|describe|show|find|found|demonstrate|conclude)|[Ii]n this "
    r"(?:paper|work|study)"
    r"|[Oo]ur (?:results|findings|experiments)|Results?:|Conclusions?:)|제안[한하]|본 (?:연구|논문)|확인하였|나타났"
)
# What a sentence gains for being in the abstract, and for summing up. With no question to go by, these decide.
_IN_ABSTRACT, _SUMMING_UP = 0.08, 0.04
_FOR_AN_OVERVIEW = 6
_ALIKE = 0.7
# A sentence that is this far behind a document's best says little more.
_NEARLY_BEST = 0.7


async def find_excerpts(request: pb.FindExcerptsRequest, shelf: Shelf, embed: Embed | None) -> pb.FindExcerptsResponse:
    response = pb.FindExcerptsResponse()
    try:
        if embed:
            await embed([request.queries[0]])
    except FailedPrecondition:
        embed = None
    for source in request.documents:
        try:
            index = await shelf.index(request.workspace, source, embed)
        except Unreadable:
            response.documents.add()
            continue
        matches = [
            await match(Source("", index), each, embed, everywhere=True, by_paragraph=True) for each in request.queries
        ]
        relevance = np.max([each.rank for each in matches], axis=0)
        response.documents.append(await asyncio.to_thread(_excerpts, index, relevance, request))
    return response


def _excerpts(index: Index, relevance: Floats, request: pb.FindExcerptsRequest) -> pb.Excerpts:
    document, weight = index.document, _FOR_AN_OVERVIEW if request.for_overview else 1
    relevance = relevance * _is_body(document)
    worth = (relevance + weight * _standing(document)) * _is_body(document)
    order = np.argsort(-worth, kind="stable").tolist()
    found, quoted = pb.Excerpts(score=round(float(relevance.max(initial=0)), 4)), list[Sentence]()
    for number in (each for each in order if worth[each] and _can_be_quoted(document, document.sentences[each])):
        sentence = document.sentences[number]
        if len(quoted) >= request.sentences or (quoted and worth[number] < _NEARLY_BEST * found.sentences[0].score):
            break
        if all(shared_wording(sentence.reading, each.reading) < _ALIKE for each in quoted):
            quoted.append(sentence)
            found.sentences.append(_hit(document, sentence, worth[number]))
    ranked = sorted(document.passages, key=lambda each: -worth[each.sentences].max())
    chosen = sorted(
        (each for each in ranked[: request.passages] if worth[each.sentences].any()), key=lambda each: each.start
    )
    found.passages.extend(_hit(document, each, worth[each.sentences].max()) for each in chosen)
    return found


def _is_body(document: Document) -> NDArray[np.bool_]:
    """A bibliography names many things that a paper does not say."""
    heading = _BIBLIOGRAPHY.search(document.text, len(document.text) // 3)
    return np.array([not heading or each.start < heading.start() for each in document.sentences], dtype=bool)


def _standing(document: Document) -> Floats:
    start = found.end() if (found := _ABSTRACT.search(document.text, 0, 6000)) else 0
    gains: Sequence[float] = [
        _IN_ABSTRACT * (start <= each.start < start + _ABSTRACT_CHARACTERS)
        + _SUMMING_UP * bool(_SUMS_UP.search(each.reading))
        for each in document.sentences
    ]
    return np.array(gains, dtype=np.float32)


def _can_be_quoted(document: Document, sentence: Sentence) -> bool:
    text = " ".join(document.text[sentence.start : sentence.end].split())
    is_prose = sum(map(str.isalpha, text)) > 0.6 * len(text) and " " in text
    return is_prose and bool(_STANDS_ALONE.fullmatch(text)) and not _IS_FURNITURE.search(text)


def _hit(document: Document, part: Sentence | Passage, score: float) -> Hit:
    content = document.text[part.start : part.end]
    return Hit(position=part.position, content=content, start=part.start, end=part.end, score=round(float(score), 4))
