"""Cutting a patent claim into features that are its own words and cover all of it."""

import re

from citeproof_judgment.language.clauses import Clause, as_sentence
from citeproof_judgment.language.terms import terms

_ACTION = (
    r"(?:[a-z]{3,}ing|[a-z]+(?:ate|ify|ize|ise|ive|ide|mine|mit|ure)|store|send|select|apply|display|detect|output)"
    r" (?:an?|the|said|to|from|at|one|each|that|whether) "
)
# A feature ends where one of these ends.
_JOINT = re.compile(
    r"[;；](?:\s*+(?:and|or|및|또는)\b)?\s*+|:\s++"
    r"|(?:,(?: and)?| and) (?=wherein |whereby |characteri[sz]ed )|(?<=\w) (?=wherein |whereby |characteri[sz]ed in )"
    r"|(?:에 있어서|으로서|로서),\s*+|(?<=[가-힣])(?:[하되지이있]고|[하되지이]며|으며|하되|단계와|단계),\s*+(?:및\s++)?"
)
_LESSER_JOINT = re.compile(rf",(?: and)?\s++(?={_ACTION}|(?:an?|the|said|at least one|each) )|(?<=[가-힣])[와과],\s*+")
_LONGEST_UNSPLIT = 25
_FEWEST_TERMS = 2
_LEAD = re.compile(
    r"^(?:\d{1,3}\.\s+|\(?[a-z]\)\s*|\([ivx]+\)\s*|(?:and|wherein|whereby"
    r"|characteri[sz]ed in that|further comprising),? )+"
)
_TAIL = re.compile(r"(?:[\s,;；:.]|\b(?:and|or|및|또는)\b|(?:, the [\w ]{1,30} )?\bcomprising\b|에 있어서|으?로서)+$")
# A Korean claim ends by naming its subject again ("…하는, 장치"), and its parts end on connectives.
_NAMED_AGAIN = r"(?:,| 것을 특징으로 하는,?) [가-힣A-Za-z ]{1,20}"
_KOREAN_ENDINGS = {
    f"하는{_NAMED_AGAIN}|하[고며되]": "한다",
    f"되는{_NAMED_AGAIN}|되[고며]": "된다",
    f"인{_NAMED_AGAIN}|이[고며]": "이다",
}
_BACK_REFERENCE = re.compile(
    r",? (?:of|according to|as (?:claimed|recited|defined|set forth) in) (?:any (?:one )?of )?claims? \d+"
    r"(?:(?:, | ?- ?| to | or | and )\d+)*|(?:청구항 ?|제 ?)\d+ ?항?[^,]{0,40}에 있어서,?\s*"
)


def split_patent_claim(claim: str) -> list[Clause]:
    pieces = [
        piece
        for whole in _cut(claim, _JOINT)
        for piece in (_cut(whole, _LESSER_JOINT) if len(whole.split()) > _LONGEST_UNSPLIT else [whole])
    ]
    return [Clause(piece.strip(), _reading(piece)) for piece in pieces]


def _cut(text: str, joint: re.Pattern[str]) -> list[str]:
    """A piece that says too little to be judged, such as "The system of claim 1", stays with its neighbour."""
    pieces, start = [], 0
    for found in joint.finditer(text):
        left, right = text[start : found.end()], text[found.end() :]
        is_bracketed = left.count("(") > left.count(")")
        if not is_bracketed and min(len(terms(_content(left))), len(terms(right[:200]))) >= _FEWEST_TERMS:
            pieces.append(left)
            start = found.end()
    return [*pieces, text[start:]]


def _reading(piece: str) -> str:
    return as_sentence(_content(piece) or piece)


def _content(piece: str) -> str:
    """Without the claim's scaffolding, which inference models take for content."""
    words = _LEAD.sub("", _BACK_REFERENCE.sub("", " ".join(piece.split())))
    words = words[:-60] + _TAIL.sub("", words[-60:])
    words = re.sub(r"\bsaid\b", "the", words).replace("상기 ", "")
    for ending, plain in _KOREAN_ENDINGS.items():
        words = words[:-40] + re.sub(f"(?:{ending})$", plain, words[-40:])
    return words
