"""Finding where each claim of a set begins and ends, in a pasted set or in a whole patent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citeproof_judgment.patents.references import REFERENCE

_NUMBERS = r"(?P<first>\d{1,3})(?:\.? ?(?:[-–~]|to|내지) ?(?:청구항 ?)?(?P<last>\d{1,3}))?"
_DECORATION = r"^[ \t>#*_]*+"
# A set keeps to one of these. The plainer ones number lists inside claims too, so they come last.
_STYLES = [
    re.compile(each, re.MULTILINE | re.IGNORECASE)
    for each in (
        rf"{_DECORATION}[\[【<]? ?(?:청구항|claims?) ?제?{_NUMBERS}(?!\d)항? ?"
        r"(?:[\]】>.:]|(?=[*_]*[ \t]*$|\()|(?<= )(?!또는|내지|및|중|에|의|항|or|to|and|where)(?=[가-힣]"
        r"|(?-i:[A-Z])))[*_]*",
        rf"{_DECORATION}[\[【<]?제 ?{_NUMBERS} ?항 ?(?:[\]】>.:]|[*_]*[ \t]*$)[*_]*",
        rf"(?:{_DECORATION}(?:claims? (?=[\d ,.–-]+\(cancel))?|(?<=\. )(?=\d+\. (?-i:An? |The "
        rf"|\([A-Z]))){_NUMBERS} ?(?:[.．](?!\d)|(?=\((?:cancel"
        r"|삭제)))[*_]*",
        rf"{_DECORATION}[(\[]?{_NUMBERS}[)\]:][*_]*",
    )
]
_OPENS_SECTION = re.compile(
    r"(?:^[\W_]*(?:claims?|listing of (?:the )?claims|(?:특허 ?)?청구의? ?범위)|\b(?:is|invention|we|I) claim"
    r"(?:ed)?\b[^.]{0,120}:)[\W_]*\Z",
    re.IGNORECASE | re.MULTILINE,
)
_NO_WORDS = r"(?:[^\w\n]|_)*+"
_NEXT_SECTION = re.compile(
    rf"^{_NO_WORDS}(?:remarks|abstract|description|drawings|conclusion|발명의 (?:상세한 )?설명|명 ?세 ?서|요 ?약 ?서?"
    r"|도면|기 ?술 ?분 ?야)"
    rf"(?: of the disclosure|/arguments)?{_NO_WORDS}$|^[\[【]0\d\d\d[\]】]|^(?:[*k] ?){{5}}$",
    re.IGNORECASE | re.MULTILINE,
)
_OPENS_CLAIM = re.compile(r"\s*(?:\(|An? |The |[가-힣])")
_READS_AS_CLAIM = re.compile(r"compris|wherein|consisting|characteri[sz]ed|including|포함하|구비하|있어서|특징으로")
_HAS_ENDED = re.compile(r"(?:[.。)◈]|삭제|cancell?ed|^)[\s*_]*\Z", re.IGNORECASE)
_MOST_STARTS_TRIED = 50
# Text before the first claim that is longer than this is a document, and not a title.
_LONGEST_TITLE = 1500


class BadClaims(Exception):
    """What is wrong with a claim set, as a clause."""


@dataclass(frozen=True, slots=True)
class Numbered:
    # More than one where a range is cancelled.
    numbers: range
    text: str


def find_claims(text: str) -> list[Numbered]:
    """Empty if it has no numbered claims."""
    runs = [
        _run(text, marks[index:])
        for marks in (list(style.finditer(text)) for style in _STYLES)
        for index in _starts(text, marks)[-_MOST_STARTS_TRIED:]
    ]
    if not runs:
        return []
    run, twice = max(runs, key=lambda each: _likeness(text, each[0]))
    claims = _cut(text, run)
    is_inside = run[0].start() > _LONGEST_TITLE and not _is_headed(text, run[0])
    if is_inside and sum(map(_reads_as_claim, claims)) <= len(claims) / 2:
        return []
    if twice:
        raise BadClaims(f"claim {twice} is there twice, or out of order")
    return claims


def _starts(text: str, marks: Sequence[re.Match[str]]) -> list[int]:
    """A set may be an extract, so the first mark can start it whatever its number."""
    return [
        at
        for at, mark in enumerate(marks)
        if not at or _is_headed(text, mark) or (mark["first"] == "1" and marks[0].start() > _LONGEST_TITLE)
    ]


def _is_headed(text: str, mark: re.Match[str]) -> bool:
    return bool(_OPENS_SECTION.search(text, max(mark.start() - 200, 0), mark.start()))


def _run(text: str, marks: Sequence[re.Match[str]]) -> tuple[list[re.Match[str]], int]:
    """The marks that begin claims, and a number that comes again, if one does."""
    run, twice = [marks[0]], 0
    section = _NEXT_SECTION.search(text, marks[0].end())
    for mark in marks[1:]:
        if section and mark.start() > section.start():
            break
        number, expected = int(mark["first"]), _numbers(run[-1]).stop
        has_ended = _HAS_ENDED.search(text[max(run[-1].end(), mark.start() - 40) : mark.start()])
        is_named = mark.re in _STYLES[:2]
        opens = is_named or _OPENS_CLAIM.match(text, mark.end())
        is_capital = text[mark.end() : mark.end() + 9].lstrip()[:1].isupper()
        is_listed = text[max(mark.start() - 9, 0) : mark.start()].rstrip().endswith((":", ";", ",", "및", "and"))
        may_open = opens or is_capital
        if (number == expected and (has_ended or (may_open and not is_listed))) or (
            number > expected and has_ended and may_open
        ):
            run.append(mark)
        elif has_ended and opens:
            twice = twice or number
    return run, twice


def _likeness(text: str, run: Sequence[re.Match[str]]) -> tuple[bool, bool, int, int]:
    """A summary may list embodiments just like claims, so the heading counts most."""
    like = sum(map(_reads_as_claim, _cut(text, run)))
    is_first = run[0].start() <= _LONGEST_TITLE
    return (
        _is_headed(text, run[0]),
        is_first and like > 0 and run[0].re in _STYLES[:2],
        like,
        -run[0].start() if is_first else run[0].start() - 2 * len(text),
    )


def _reads_as_claim(claim: Numbered) -> bool:
    return bool(_READS_AS_CLAIM.search(claim.text, 0, 1000) or REFERENCE.search(claim.text, 0, 1000))


def _cut(text: str, run: Sequence[re.Match[str]]) -> list[Numbered]:
    section = _NEXT_SECTION.search(text, run[-1].end())
    ends = [*(each.start() for each in run[1:]), section.start() if section else len(text)]
    return [Numbered(_numbers(mark), text[mark.end() : end]) for mark, end in zip(run, ends, strict=True)]


def _numbers(mark: re.Match[str]) -> range:
    first = int(mark["first"])
    return range(first, max(first, int(mark["last"] or 0)) + 1)
