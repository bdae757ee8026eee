"""Cutting a patent claim into features that are its own words and cover all of it."""

import re
from collections.abc import Iterable

from citeproof_judgment.language.clauses import Clause, as_sentence
from citeproof_judgment.language.terms import terms
from citeproof_judgment.patents.references import REFERENCE
from citeproof_judgment.patents.wording import NUMERALS_IN_BRACKETS

_ACTION = (
    r"(?!responsive|relative|according)(?:[a-z]{3,}ing|[a-z]+(?:ate|ify|ize|ise|ive|ide|mine|mit|ure)|store|send|select|apply|display|detect|output)"
    r" (?:an?|the|said|to|from|at|one|each|that|whether) "
)
# A feature ends where one of these ends.
_JOINT = re.compile(
    r"(?P<listed>[;；](?:\s*+(?:and/or|and|or|및|또는|그리고)\b)?\s*+|:\s++)"
    r"|(?:,(?: and)?| and)\s++(?=wherein\b|whereby |characteri[sz]ed )"
    r"|(?<=\w)\s++(?=wherein\b|whereby |characteri[sz]ed in )"
    r"|(?:에 ?있어서|으로서|로서),\s*+|(?<=[가-힣])(?:[하되지이있]고|[하되지이]며|으며|하되|단계와|단계),\s*+"
    r"(?:및\s++)?"
)
# In a formula: "R1 and R2 represent alkyl".
_DEFINITION = (
    r"[A-Z]\w{0,2}(?:(?:,| and| 및) [A-Z]\w{0,2})*+(?: (?:represents?|denotes?|stands? for|is|are|together) |[은는] )"
)
_LESSER_JOINT = re.compile(
    rf",(?: and)?\s++(?={_ACTION}|(?:an?|the|said|at least one|each) )|(?<=[가-힣])[와과],\s*+"
    rf"|(?<=[a-z가-힣)]{{2}}),(?: and| or| where)?\s++(?={_DEFINITION})"
)
_LONGEST_UNSPLIT = 25
_KOREAN_LIST = re.compile("[가-힣][와과], ")
_FEWEST_TERMS = 2
_LONGEST_SCAFFOLDING = 400
# "The kettle of claim 1, wherein". What it names is its parent's to show.
_DEPENDENT_OPENING = re.compile(
    r"^(?:(?!compris|wherein)[^;:]){0,200}?\b(?:of|to|in|with|per) ⟦⟧,? ?(?:(?:and )?(?=wherein|further"
    r"|characteri[sz]ed)"
    r"|(?:in which|where|and) |(?=compris|includ|having|the |said |:)|(?<=, ))|^⟦⟧ ?에 ?있어서,? ?"
)
_INNER_REFERENCE = re.compile(r",? (?:of|according to|as \w+(?: forth)? in) ⟦⟧|⟦⟧ ?(?:의|에 (?:따른|기재된|의한))? ?")
_LEAD = re.compile(
    r"^(?:\d{1,3}\.\s+|\(?[a-z]\)\s*|\([ivx가-하]+\)\s*|[-•·] |(?:and|wherein|whereby|characteri[sz]ed (?:in that|by)"
    r"|(?:further )?(?:comprising|including)|그리고|및)\b[,:]? ?)+",
    re.IGNORECASE,
)
_TAIL = re.compile(
    r"(?:[\s,;；:.―]|\b(?:and|or|및|또는|그리고|wherein|the steps? of)\b|에 ?있어서|으?로서"
    r"|(?:, (?:the|said) [\w ]{1,30} )?\b(?:further )?(?:compris(?:ing|es)|including|consisting"
    r"(?: essentially)? of)\b)+$"
)
# "The valve is a first valve" only gives a name.
_NAMING = re.compile(r"^(?:the (.{1,60}) is a first \1\b(?:,? and |, |$)|(.{1,40})[은는] 제 ?1 \2이[고며](?:, |$))+")
_CAUSING = re.compile(r"^(?:명령어|프로그램)[^,]{0,8}?[은는],? (.{0,200}?)(프로세서|컴퓨터)로 하여금,? (?=.)")
# A word that fits every invention is no feature by itself.
_ANY_INVENTION = frozenset(
    terms("apparatus device system method process product article assembly arrangement 장치 방법 시스템 기기")
)
_KOREAN_OPENING = re.compile("있어서|로서,")
# A Korean claim ends by naming its subject ("…하는, 장치."), and its parts end on connectives.
_KOREAN_SUBJECT = re.compile(
    r"(?:(?:포함하|구비하|특징으로 하)는,?|[는인된한진],)\s(?P<name>[가-힣A-Za-z][가-힣A-Za-z ]{0,24}\.\s*)$"
)
_FINAL = "(?: 것을 특징으로 하는| 단계| 구성)?"
_KOREAN_ENDINGS = {
    # With no topic, only an element is left.
    rf"^(?!.*[^하되있없][은는] )(.+)[을를] (?:더 )?(?:포함|구비)하(?:는{_FINAL}|[고며되])": r"\1",
    f"(?:하도록 (?:구성되|하)|(?<!특징으로 )하)(?:는{_FINAL}|[고며되])": "한다",
    f"되(?:는{_FINAL}|[고며])": "된다",
    "(?<=..)인(?: 것을 특징으로 하는|(?<![라확원승자메체]인))|이[고며]": "이다",
    " 것을 특징으로 하는": " 것이다",
    "(?<=..)(?<!효|결|초|통)[와과]": "",
}


def split_patent_claim(claim: str) -> list[Clause]:
    # What an English claim says first, a Korean one with no opening says last.
    subject = None if _KOREAN_OPENING.search(claim) else _KOREAN_SUBJECT.search(claim, max(len(claim) - 60, 0))
    cut = subject.start("name") if subject and set(terms(subject["name"])) - _ANY_INVENTION else len(claim)
    pieces = [
        piece
        for whole in _cut(claim[:cut], _JOINT)
        for piece in (
            _cut(whole, _LESSER_JOINT)
            if len(whole.split()) > _LONGEST_UNSPLIT or _KOREAN_LIST.search(whole)
            else [whole]
        )
    ]
    return as_features([*pieces, *filter(None, [claim[cut:]])])


def as_features(pieces: Iterable[str]) -> list[Clause]:
    return [Clause(piece.strip(), as_sentence(_content(piece) or piece)) for piece in pieces]


def _cut(text: str, joint: re.Pattern[str]) -> list[str]:
    """A piece that says too little to be judged, such as "The system of claim 1", stays with its neighbour."""
    pieces, start = [], 0
    for found in joint.finditer(text):
        left, right = text[start : found.end()], text[found.end() : found.end() + 200]
        is_inside = left.count("(") > left.count(")") or left.count("―") % 2
        fewest = 1 if found.lastgroup or left.rstrip().endswith(("있어서,", "와,", "과,")) else _FEWEST_TERMS
        if not is_inside and len(terms(right)) >= fewest and _says_enough(left, fewest):
            pieces.append(left)
            start = found.end()
    return [*pieces, text[start:]]


def _says_enough(piece: str, fewest: int) -> bool:
    """A long one is not read, or a piece that never says enough would be read again at every joint."""
    return len(piece) > _LONGEST_SCAFFOLDING or len(set(terms(_content(piece))) - _ANY_INVENTION) >= fewest


def _content(piece: str) -> str:
    """Without the claim's scaffolding, which inference models take for content."""
    words = REFERENCE.sub("⟦⟧", NUMERALS_IN_BRACKETS.sub("", " ".join(piece.split())))
    words = _INNER_REFERENCE.sub("", _DEPENDENT_OPENING.sub("", words)).lstrip(" :")
    opening, colon, rest = words.replace("에 있어서, ", ": ").partition(": ")
    if colon and set(terms(_TAIL.sub("", opening[-60:]))) <= _ANY_INVENTION:
        words = rest
    words = _LEAD.sub("", words)
    if subject := _KOREAN_SUBJECT.search(words, max(len(words) - 60, 0)):
        words = words[: subject.start("name")].rstrip(", ")
    words = words[:-60] + _TAIL.sub("", words[-60:])
    words = re.sub(r"\bsaid\b", "the", words).replace("상기 ", "")
    words = _CAUSING.sub(r"\2는 \1", _NAMING.sub("", words))
    for ending, plain in _KOREAN_ENDINGS.items():
        words = re.sub(f"(?:{ending})$", plain, words)
    return words
