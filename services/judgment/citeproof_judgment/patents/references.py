"""How one claim refers to others: "of any one of claims 1 to 3", "제1항 또는 제2항에 있어서"."""

import re

_TO = r"to|through|thru|[-–—~∼]|내지|부터"
_OR = r",? ?(?:and/or|or|and|및/또는|또는|및|혹은|이나|[와과])|,"
_NO_AMOUNT = r"(?![\d.]*\d| ?(?:%|°|[cmnµμk]?[mglsVAW]|wt)\b)"
_ENGLISH = (
    r"\b(?:(?:any|either|one|each)(?: one)? of )?(?:the )?(?:(?:preceding|previous|foregoing) )?"
    rf"claims? ?\d{{1,4}}(?: ?(?:{_TO}|{_OR}) ?(?:(?:any (?:one )?of |in |to |of )?claims? ?)?\d{{1,4}}{_NO_AMOUNT})*+"
    r"(?: above)?"
)
# "Any previous claim" may be an insurer's, and "제1 항체" is a first antibody.
_EARLIER = (
    r"(?<=\b(?:of|to|in) )(?:(?:any|one|either)(?: one| or more)? (?:of )?)?(?:the |a )?"
    r"(?:preceding|previous|foregoing|above|prior) claims?"
    r"(?=[,.:;]| (?:where|further|in which|characteri|compris|includ|and|having|for|or)\w*\b|$)"
    r"|(?:전술한|선행하는|선행|앞선|이전|상기|전) ?(?:청구)?항들? ?중 ?(?:어느 ?)?(?:한 ?항|하나)"
    r"|^(?P<last>전 ?항)(?=에 ?있어서)"
)
_CLAIM_WORD = r"항(?=[^가-힣]|$|[에의을은과중]|또는|내지|및|부터|까지|이나)"
_ONE_KOREAN = (
    rf"(?:청구항 ?(?:제 ?)?\d{{1,4}}(?: ?항)?|제 ?\d{{1,4}} ?{_CLAIM_WORD}|(?<![\d.])\d{{1,4}} ?항(?=[에의 ,]))"
)
_KOREAN = (
    rf"(?:{_ONE_KOREAN}|제 ?\d{{1,4}}(?= ?(?:{_TO}|{_OR}) ?(?:제 ?)?\d{{1,4}} ?항))"
    rf"(?: ?(?:{_TO}|{_OR}) ?(?:{_ONE_KOREAN}|\d{{1,4}}))*+(?: ?(?:까지|의)? ?중 ?(?:의 )?(?:어느 ?)?(?:한 ?"
    r"(?:청구)?항|하나(?:의 항)?))?"
)
REFERENCE = re.compile(rf"{_ENGLISH}|{_KOREAN}|(?P<earlier>{_EARLIER})", re.IGNORECASE)
_NUMBERS = re.compile(rf"(\d+)(?: ?항)?(?: ?(?:{_TO}) ?(?:claims? ?|청구항 ?)?(?:제 ?)?(\d+))?", re.IGNORECASE)


def spans_in(reference: re.Match[str], own_number: int) -> list[tuple[int, int]]:
    """The first and last number of each range that it names. A single claim is a range of one."""
    if reference["earlier"]:
        is_only_the_last = reference["last"] or re.fullmatch(r"the \w+ claim", reference[0], re.IGNORECASE)
        return [(own_number - 1 if is_only_the_last else 1, own_number - 1)]
    return [(int(first), int(last or first)) for first, last in _NUMBERS.findall(reference[0])]
