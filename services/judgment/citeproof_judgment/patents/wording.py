"""Comparing a feature's words with a passage's, past the habits of patent prose."""

import re
from collections.abc import Callable, Iterable, Iterator

from citeproof_judgment.language.figures import find_figures
from citeproof_judgment.language.terms import STOP_WORDS, is_negated, language_of, stem_of, terms

_NUMERAL = r"S?\d{1,4}(?:[a-zA-Z]|-\d)?['′]?"
NUMERALS_IN_BRACKETS = re.compile(rf" ?\((?:steps? |blocks? )?{_NUMERAL}(?:[,;] ?{_NUMERAL})*+\)")
_BARE_NUMERALS = re.compile(rf"\b([A-Za-z]{{3,}})( {_NUMERAL}(?:(?:,| and| or) {_NUMERAL})*+)(?![\w%°]|[.,/]\d)")
_BEFORE_AMOUNT = re.compile(
    r"(?:approximate|substantial|preferab|typical|rough|near|exact)ly|least|most|around|between|below|above|within"
    r"|every|after|before|through|exceeds?|equals?|compris\w+|contain\w+|uses?|requires?|fig\w*|claims?|examples?|table",
    re.IGNORECASE,
)
_FIGURES_NAMED = re.compile(
    r"(?P<word>\bFig(?:ure)?s?\.?|(?<![가-힣])도면?) ?(?P<list>\d{1,3}[A-Za-z]?(?![\d.]*\d|[A-Za-z])"
    r"(?:(?:,|,? and|,? or| ?[-–~]| to| through| 및| 내지| 또는|[와과]) ?(?:도면? ?)?\d{1,3}[A-Za-z]?(?![\d.]*\d"
    r"|[A-Za-z]))*+)",
    re.IGNORECASE,
)
_RANGE = re.compile(r"(\d+[A-Za-z]?)(?: ?(?:[-–~]|to|through|내지) ?(?:도면? ?)?(\d+[A-Za-z]?))?")
# Any claim may hold these, and no reference needs to.
_BOILERPLATE = frozenset(
    terms(
        "configured adapted operable plurality least respective responsive based means further via through being "
        "provided disposed arranged positioned located formed made 배치 형성 마련 이루어진 것이다 "
        "whereby thereto therein upon 하여금 기초 구성 포함 구비 단계 복수 적어도 하나 특징 통해 더 제"
    )
)
# Models overlook these when the rest of a sentence is the same.
_OPPOSITES = [
    tuple(re.compile(rf"\b(?:{side})\b" if side.isascii() else side, re.IGNORECASE) for side in pair.split("/"))
    for pair in r"""
    inner|inside|interior|internal(?:ly)?|inward(?:ly)?/outer|outside|exterior|external(?:ly)?|outward(?:ly)?
    upper|top|upward(?:ly)?/lower|bottom|downward(?:ly)? front|forward/rear(?:ward)?|backward proximal/distal
    upstream/downstream uplink/downlink before|prior/after|subsequent increas\w+/decreas\w+ concave/convex
    horizontal(?:ly)?/vertical(?:ly)? parallel/perpendicular|series|orthogonal activat\w+/deactivat\w+
    enabl\w+/disabl\w+ encrypt\w*/decrypt\w* encod\w+/decod\w+ charg(?:e[sd]?|ing)/discharg\w+ wired/wireless(?:ly)?
    positive/negative anode/cathode maximum/minimum inlet/outlet hydrophobic/hydrophilic clockwise/counterclockwise
    higher|greater|larger/smaller|lesser permanently/removably|detachably
    내[부측면]|안쪽/외[부측면]|바깥 상[부측면단]/하[부측면단] 전[방면단]/후[방면단] 증가/감소 오목/볼록 수평/수직
    병렬/직렬 암호화/복호화 충전/방전 유선/무선 양극/음극 최대/최소 상류/하류 소수성/친수성""".split()
]
_WORD = re.compile(r"[^\W_]+(?:[.,]\d+)*")


def without_numerals(passage: str, feature: str) -> str:
    """Without the numbers that point into the drawings, which would be read as amounts. The feature's own stay."""
    own = set(re.findall(r"\d+", feature))
    with_unit = {at for each in find_figures(passage) if each.kind for at in range(each.start, each.end)}

    def bare(found: re.Match[str]) -> str:
        is_amount = found[1].lower() in STOP_WORDS or _BEFORE_AMOUNT.fullmatch(found[1]) or found.end() - 1 in with_unit
        return found[0] if is_amount or own & set(re.findall(r"\d+", found[2])) else found[1]

    return NUMERALS_IN_BRACKETS.sub("", _BARE_NUMERALS.sub(bare, passage))


def drawings_named(passage: str) -> list[str]:
    """As "FIG. 3", "FIGS. 4–6" or "도 3"."""
    named = []
    for found in _FIGURES_NAMED.finditer(passage):
        for first, last in _RANGE.findall(found["list"]):
            word = "도" if found["word"].startswith("도") else "FIGS." if last else "FIG."
            named.append(f"{word} {first}" + f"–{last}" * bool(last))
    return list(dict.fromkeys(named))


def weights(feature: str) -> dict[str, float]:
    """Of its terms. Each word weighs the same, though a long Korean one has many terms."""
    found = dict.fromkeys((term for term in terms(feature) if term not in _BOILERPLATE), 0.0)
    for _, own in _content_words(feature):
        found |= {term: max(found[term], 1 / len(own)) for term in own if term in found}
    return {term: weight or 1 for term, weight in found.items()}


def share_held(feature: str, passage: str) -> float:
    wanted, held = weights(feature), set(terms(passage))
    return sum(weight for term, weight in wanted.items() if term in held) / (sum(wanted.values()) or 1)


def opposed(feature: str, passage: str, nearby: str) -> tuple[str, str] | None:
    """A word of the feature's that neither text has, and its opposite, which one of them has in its place."""
    stated = f"{passage} {nearby}"
    for pair in _OPPOSITES:
        for one, other in (pair, pair[::-1]):
            ours, theirs = one.search(feature), other.search(stated)
            if ours and theirs and not (one.search(stated) or other.search(feature)):
                return ours[0], theirs[0]
    return None


def missing_words(feature: str, passage: str, elsewhere: Callable[[str], object] = lambda _: False) -> list[str]:
    """The runs of the feature's words whose terms are not in the passage or `elsewhere`.

    Across languages that can't be told.
    """
    if language_of(feature) != language_of(passage):
        return []
    held, runs, is_open = set(terms(passage)), list[list[int]](), False
    for word, own in _content_words(feature):
        # A verb of one syllable shares no term with its other forms.
        is_short_verb = re.fullmatch("[가-힣][는은고며]", word[0]) and re.search(rf"(?<![가-힣]){word[0][0]}", passage)
        if (
            is_missing := not is_short_verb
            and sum(bool(each in held or elsewhere(each)) for each in own) <= len(own) / 2
        ):
            if is_open and re.fullmatch(r"[ -]?(?:[^\W\d]{1,3} )?", feature[runs[-1][1] : word.start()]):
                runs[-1][1] = word.end()
            else:
                runs.append(list(word.span()))
        is_open = is_missing
    return list(dict.fromkeys(feature[start:end] for start, end in runs))


def as_claimed(words: Iterable[str], description: str) -> list[str]:
    """A feature's reading has other endings than the claim, and a capital."""

    def shortened(run: str) -> str:
        starts = (run[:end] for end in range(len(run), 1, -1))
        return next(
            (found[0] for each in starts if (found := re.search(re.escape(each), description, re.IGNORECASE))), run
        )

    return list(map(shortened, words))


def recites(sentence: str, feature: str) -> bool:
    """Whether it holds the feature word for word, but for articles, numerals and word forms."""
    if is_negated(sentence) != is_negated(feature) or not (wanted := _skeleton(feature)).strip():
        return False
    return wanted in _skeleton(without_numerals(sentence, feature))


def _skeleton(text: str) -> str:
    words = (each for each in _WORD.findall(text.lower()) if each not in ("a", "an", "the", "said", "상기"))
    stems = [stem_of(each) if each.isascii() else "".join(terms(each)) or each for each in words]
    return f" {' '.join(stems)} "


def _content_words(text: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    in_figure = {at for each in find_figures(text) for at in range(each.start, each.end)}
    for word in _WORD.finditer(text):
        if (
            (word.start() not in in_figure or word[0][0].isdigit())
            and (own := terms(word[0]))
            and not _BOILERPLATE.issuperset(own)
        ):
            yield word, own
