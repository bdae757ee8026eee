"""A writer's text: taking out what only code may write, and marking what its sources don't bear out."""

import re
from collections.abc import Collection, Iterable

from citeproof.gateway.v1.analysis_pb2 import TextSpan, UnifiedCitation
from citeproof.gateway.v1.judgment_pb2 import VERDICT_ENTAIL, Statement
from citeproof_gateway.phrases import Say
from citeproof_gateway.research.wording import VERDICTS

_LONGEST_ANSWER = 12_000
_OWN_REFERENCES = re.compile(
    r"^[^\w\n]{0,8}(?:references?|sources?|bibliography|works cited|참고 ?(?:문헌|자료)|출처)[^\w\n]{0,8}(?:$"
    r"|:[^\w\n]*\[?\d).*"
    r"|(?:^[-* ]{0,3}\[\d+\]:? [^\n]*\n*)+\Z",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\([^()\s]{0,2000}\)")
_ADDRESS = re.compile(r" ?[(<]?(?:https?://|www\.|doi: ?10\.)[!-~]*[\w/][)>]?", re.ASCII | re.IGNORECASE)
# A list that starts at 0 is an interval.
_MARKER = re.compile(
    r" ?[\[【]\^?(?:[Ss]ources? ?|출처 ?)?((?!0[, ])\d{1,4}(?: ?[-–~,;] ?\d{1,4}){0,20})(?:†[^\]】]{0,40})?[\]】]"
)
_TIDY_MARKER = re.compile(r"\[(\d+)\]")
_MARKERS_AFTER = re.compile(r"(?: ?\[\d+\])*")
_LAST_SENTENCE_END = re.compile(r".*[.!?。](?:\[\d+\])*(?=\s|\Z)", re.DOTALL)


def cleaned(text: str, numbers: Collection[int], *, is_cut_short: bool) -> str:
    """With each marker as "[n]", and none that has no source. Links, references and marks are code's to write."""

    def marker(found: re.Match[str]) -> str:
        spans = (list(map(int, re.findall(r"\d+", each))) for each in re.split("[,;]", found[1]))
        named = dict.fromkeys(each for span in spans for each in numbers if span[0] <= each <= span[-1])
        return "".join(f"[{each}]" for each in named)

    is_cut_short = is_cut_short or len(text) > _LONGEST_ANSWER
    text = _OWN_REFERENCES.sub("", text[:_LONGEST_ANSWER].replace("\r\n", "\n"))
    text = _LINK.sub(lambda found: f"[{found[1]}]" if found[1].isdigit() else found[1], text)
    text = _MARKER.sub(marker, _ADDRESS.sub("", text)).translate({ord("⟦"): "(", ord("⟧"): ")"})
    if is_cut_short and (whole := _LAST_SENTENCE_END.match(text)):
        text = whole[0]
    return text.strip()


def without_citations(text: str) -> str:
    """A paper's own "[3]" would read as source 3."""
    return " ".join(_MARKER.sub("", " ".join(text.split())).split())


def citations_in(text: str) -> list[UnifiedCitation]:
    citations: dict[int, UnifiedCitation] = {}
    for found in _TIDY_MARKER.finditer(text):
        citation = citations.setdefault(int(found[1]), UnifiedCitation(position=int(found[1])))
        citation.text_spans.append(TextSpan(start=found.start(), end=found.end(), text=found[0]))
    return list(citations.values())


def marked(text: str, statements: Iterable[Statement], say: Say) -> str:
    """With a mark after each sentence that is not supported. The statements are moved to their places in it."""
    pieces, reached, added = list[str](), 0, 0
    for each in statements:
        end, each.start, each.end = each.end, each.start + added, each.end + added
        if each.verdict != VERDICT_ENTAIL:
            after = _MARKERS_AFTER.match(text, end)
            assert after  # it matches anywhere
            pieces += [text[reached : after.end()], f" ⟦{say(VERDICTS[each.verdict])}⟧"]
            reached, added = after.end(), added + len(pieces[-1])
    return "".join([*pieces, text[reached:]])
