"""What a question asks for, in English or Korean: its topic, its papers, its time, and whether to save."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from citeproof._text.identifiers import ARXIV, DOI, arxiv_id_in, doi_in
from citeproof._text.korean import is_ending
from citeproof_gateway.research.recency import Period, period_of

_URL = re.compile(r"https?://[!-~]*[\w/=]", re.ASCII)
_WHAT_IS_SAVED = (
    r"(?:it|them|this|that|these|those|everything|anything|all|(?:the|your|my|a|an|any) (?:\w+ )?"
    r"(?:results?|answers?|notes?|summary|summaries|outputs?|analysis|explanations?|reports?|responses?|files?|findings))"
)
_SAVING_REFUSED = re.compile(
    r"\b(?:but |and )?(?:don['’]?t|do not|never|no need to|without|not|no|skip) sav(?:e|ing)\b"
    rf"(?: {_WHAT_IS_SAVED}\b|(?! [a-z])|(?= (?:please|and|though|yet|just|to )))"
    r"|(?:파일로 ?)?(?:저장|save)[은는도을를]? ?(?:하지 ?[마말않]\S*|하진 ?\S+|안 ?(?:해|하)\S*(?: 돼\S*| 된\S*)?"
    r"|말고|필요 ?(?:는 )?없\S*|없이|금지|빼고|할 필요\S* ?없\S*)",
    re.IGNORECASE,
)
_SAVING_ORDERED = re.compile(
    rf"(?<!can )(?<!could )(?<!may )(?<!will )(?<!how to )\bsave(?: {_WHAT_IS_SAVED}\b(?! (?:energy|time|memory"
    r"|much|money))(?: (?:to|as|in) (?:a )?(?:file|markdown|disk)s?)?"
    r"| (?:to|as|in) (?:a )?(?:file|markdown|disk)s?|(?= *(?:[.,;!?]|$|please\b|and\b))| ?(?:좀 )?[해하][가-힣]*"
    r"(?: ?[주줘][가-힣]*)?)"
    r"|(?:파일로 ?)?저장(?:[도을까지좀]*+ ?(?:좀 )?(?:해(?!야|서|도)|하고(?= |$)(?! 있)|하[라세십자]|부탁)[가-힣]*"
    r"(?: ?[주줘둬놔][가-힣]*)?|[도까지요]*(?= *[.!?]? *$))",
    re.IGNORECASE,
)
_ORDINALS = {
    number: re.compile(
        rf"\b(?:the )?{english}(?: (?:one|paper|source|study))?(?=[,.?!]|$| (?:with|and|to|vs|in|or|one|say|use"
        r"|show|find|differ|do|is|about|more|again)\w*\b)"
        rf"|(?:{korean}) ?번 ?째[가-힣]*(?: (?:것|거)[가-힣]*)?|\[{number}\][가-힣]*|(?<![\d.]){number}번[가-힣]*"
        rf"|\b(?:source|paper|number) {number}\b",
        re.IGNORECASE,
    )
    for number, (english, korean) in enumerate(
        zip("first second third fourth fifth".split(), ("첫", "두", "세", "네", "다섯"), strict=True), 1
    )
}
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|(?:that|this|these|those|the same|the above|the previous|the last) (?:ones?"
    r"|papers?|stud\w+|answers?|sources?|results?|methods?|models?|work))\b"
    r"|\b(?:that|this|these|those)(?= *(?:[,.?!]|$|again|in |more))"
    r"|(?<![가-힣])(?:[그이저](?:거|것|걸|건|게|중)[가-힣]*|[그이저위] (?=논문|연구|내용|결과|방법|모델|중)|방금"
    r"|아까|앞의|위의|거기[가-힣]*)",
    re.IGNORECASE,
)
_ENGLISH_FILLER = re.compile(
    r"\b(?:please|(?:can|could|would) you|(?:tell|show|give) me|i want(?: to know)?|look up|search for|find(?: me)?|"
    r"(?:explain|analy[sz]e|summari[sz]e|describe|compare)(?:s|d|ed|ing)?|^(?:review|list|search|read)|published|"
    r"(?:research )?papers?|preprints?|studies|literature(?= on| about)|research(?= on| about)|in (?:simple"
    r"|plain) \w+|in detail|again|simply|briefly)\b",
    re.IGNORECASE,
)
SMALL_WORDS = frozenset(
    "a an the and or but then on about of for from in to with me it them that this these those some any is are "
    "was were do does did what which how why more say says one not".split()
)
_KOREAN_FILLER = re.compile(
    r"(?:분석|설명|정리|요약|비교|검색|조사|추천|해설|리뷰)(?:[을를도좀]?$|[해하한할][가-힣]*)|(?:논문|문헌|연구|내용|핵심|관련|동향|결과)(?:들)?(?P<ending>[가-힣]*)"
    r"|(?:찾아|찾고|찾은|알려|보여|읽어|읽고|해 ?[줘주]|부탁|뭐|뭔|무엇|어때|어떤|어떻게)[가-힣]*"
    r"|줘|주세요|좀|뒤|후에?|다음|그리고|및|대해서?|대한|관한|관해서?|관련된|나온|발표된|자세히|쉽게|간단히|다시|더|말고|것|거"
)
_ASKS = re.compile(
    r"^(?!(?:can|could|would) you)(?:is|are|was|were|do|does|did|can)\b|\b(?:how|what|which|why|when|where|who)\b"
    r"|어떻게|어떤|왜|무엇|뭐|몇|얼마|언제|누[가구]|[까나요가어해야]\?",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\s,;?!“”\"()]*[^\W_][+#]*")
_LATIN = re.compile(r"[A-Za-z][A-Za-z\d+#]*(?:[-.][A-Za-z\d]+)*|\d+[A-Za-z][\w-]*", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Question:
    # With words for saving only where they are an order. Patterns are matched against this.
    text: str
    language: str
    topic: str
    # Without its orders to save. Empty if it only names a topic.
    asked: str
    period: Period
    identifiers: list[str]
    wants_saving: bool
    refuses_saving: bool
    refers_back: bool
    # "The second with the first" is [2, 1], in whatever order.
    ordinals: list[int]

    @property
    def names(self) -> list[str]:
        """Words of its topic that look like names: in Latin letters among Korean, or with a capital."""
        words = latin_terms(self.topic).split()
        return [
            each for each in words if self.language == "ko" or (each != each.lower() and not self.text.startswith(each))
        ]


def read_question(question: str, today: date) -> Question:
    text = " ".join(unicodedata.normalize("NFC", question).split())
    identifiers, rest = _identifiers(text)
    rest, refusals = _SAVING_REFUSED.subn(" ", rest)
    rest, orders = _SAVING_ORDERED.subn(" ", rest)
    plain = re.sub("save|저장", " ", rest, flags=re.IGNORECASE) + " paper" * bool(identifiers)
    period, is_korean = period_of(rest, today), re.search("[가-힣]", text)
    rest, ordinals = period.rest, list[int]()
    for number, pattern in _ORDINALS.items():
        rest, count = pattern.subn(" ", rest)
        ordinals += [number] * bool(count)
    # In "find papers on X and explain them", "them" is the question's own.
    reference = _REFERS_BACK.search(rest)
    is_own = reference and re.search(
        r"\b(?:papers?|studies) (?:on|about)\b|찾", rest[: reference.start()], re.IGNORECASE
    )
    return Question(
        text=plain + (" 저장" if is_korean else " save") * bool(orders and not refusals),
        language="ko" if is_korean else "en",
        topic=_topic(_REFERS_BACK.sub(" ", rest)),
        asked=" ".join(period.rest.split()).rstrip(". ") if _ASKS.search(period.rest) else "",
        period=period,
        identifiers=identifiers,
        wants_saving=bool(orders and not refusals),
        refuses_saving=bool(refusals),
        refers_back=bool(ordinals or (reference and not is_own)),
        ordinals=ordinals,
    )


def latin_terms(text: str) -> str:
    return " ".join(_LATIN.findall(text))


def _identifiers(text: str) -> tuple[list[str], str]:
    found: list[str] = []

    def take(match: re.Match[str]) -> str:
        is_arxiv = match.re is ARXIV or "arxiv" in match[0].lower()
        arxiv_id, doi = arxiv_id_in(match[0]) if is_arxiv else "", doi_in(match[0].partition("?")[0])
        is_page = match.re is _URL and "doi.org/" not in match[0]
        found.append(f"arXiv:{arxiv_id}" if arxiv_id else f"doi:{doi}" if doi and not is_page else match[0])
        return " "

    rest = DOI.sub(take, ARXIV.sub(take, _URL.sub(take, text)))
    return list(dict.fromkeys(found)), rest


def _topic(text: str) -> str:
    words = [each for word in _WORD.findall(_ENGLISH_FILLER.sub(" ", text.strip())) if (each := _content(word))]
    while words and words[0].lower() in SMALL_WORDS:
        del words[0]
    while words and words[-1].lower() in SMALL_WORDS:
        del words[-1]
    return " ".join(words)


def _content(word: str) -> str:
    """Without a Korean particle, and nothing for a word that only frames the request."""
    if (filler := _KOREAN_FILLER.fullmatch(word)) and (
        is_ending(filler["ending"] or "") or _KOREAN_FILLER.fullmatch(filler["ending"])
    ):
        return ""
    if re.fullmatch("[가-힣]+", word) and word in "에 에서 의 은 는 이 가 을 를 와 과 랑 이랑 도".split():
        return ""
    if (found := re.fullmatch(r"(.*[!-~])([가-힣]+)", word)) and (
        is_ending(found[2]) or _KOREAN_FILLER.fullmatch(found[2])
    ):
        return found[1]
    found = re.fullmatch(r"([가-힣]{2,}?)(?:논문[가-힣]*|이란|에서|[은는을를에란])", word)
    return found[1] if found else word
