"""Finding the facts that say from when they apply, as in "From 1 March 2031, Solo costs $15"."""

import re
from collections import defaultdict
from itertools import groupby

from citeproof_judgment.documents.sections import Section
from citeproof_judgment.language.dates import Date, find_dates
from citeproof_judgment.language.terms import terms
from citeproof_judgment.pipeline.index import Index

_CUE_BEFORE = re.compile(
    r"""
    (?: \b (?: from | as[ ]of | effective | starting | beginning | starts? )    # "as of 1 March 2031"
        (?: [ ] (?: on | in | date ) )?                                         # "Effective date: 2031-03-01"
      | (?: 시행 | 적용 | 기준 | 시작 ) 일자?                                     # "시행일: 2031. 3. 1."
    ) \W{0,4} $
    """,
    re.VERBOSE | re.IGNORECASE,
)
# "2031년 3월 1일부터", "2031. 3. 1. 시행"
_CUE_AFTER = re.compile(r"\.? ?(?:자로 ?)?(?:부터|시행|적용|기준)")
# "from 1 March 2031 to 30 June", "3월 1일부터 6월 30일까지". Such an offer overrules nothing for good.
_END_OF_A_RANGE = re.compile(r" (?:to|until|through) | ?[~–] ?\d|[^.]{1,20}까지")
_OPENS_CLAUSE = re.compile(r"(?:^|[,;:(])\W*$")
_ENDS_CLAUSE = re.compile(r"\s*(?:$|[.,;:)*])|(?: onwards?)")
_CUE_REACH = 30
# A line with no more terms than this beside its date only dates what follows: "Prices effective 1 March 2031".
_MAX_TERMS_OF_A_DATELINE = 2


def start_dates(index: Index) -> list[str]:
    """Return the date from which each sentence says that it applies, or "" if it gives none.

    A sentence takes its own date, or else that of the nearest heading or dateline above it in its sections.
    """
    dates = []
    section_dates: dict[Section | None, str] = defaultdict(str)
    # A table's row has a sentence for each cell, and a date in one cell holds for them all.
    for _, group in groupby(range(len(index)), key=lambda number: index.document.sentences[number].start):
        numbers = list(group)
        section = index.sections[numbers[0]]
        own_date, other_words = _start_date_in("; ".join(_plain_reading(index.texts[number]) for number in numbers))
        is_heading = section is not None and numbers[0] in section.heading
        has_figure = any(map(str.isdigit, other_words))
        is_dateline = not has_figure and len(terms(other_words)) <= _MAX_TERMS_OF_A_DATELINE
        if own_date and (is_heading or is_dateline):
            section_dates[section] = own_date
        dates_above = [section_dates[holder] for holder in (*reversed(index.path(numbers[0])), None)]
        dates += [own_date or next(filter(None, dates_above), "")] * len(numbers)
    return dates


def _plain_reading(reading: str) -> str:
    """Return a sentence as it is, and a table's cell with its value after each of its titles."""
    titles, colon, value = reading.rpartition(": ")
    return "; ".join(f"{title}: {value}" for title in titles.split(", ")) if colon else reading


def _start_date_in(text: str) -> tuple[str, str]:
    """Return the date from which a text says that something applies, or "", and the text without those words."""
    for date in find_dates(text):
        year, _, _ = date.parts
        before = _CUE_BEFORE.search(text, max(date.start - _CUE_REACH, 0), date.start)
        after = _CUE_AFTER.match(text, date.end)
        if not year or not (before or after) or _END_OF_A_RANGE.match(text, after.end() if after else date.end):
            continue
        start = before.start() if before else date.start
        end = after.end() if after else date.end
        # In "Customers from March 2031 pay $12", the date is the customers' and not the price's.
        is_inside_clause = before and not (_OPENS_CLAUSE.search(text[:start]) or _ENDS_CLAUSE.match(text, end))
        if not is_inside_clause:
            return _as_text(date), f"{text[:start]} {text[end:]}"
    return "", text


def _as_text(date: Date) -> str:
    year, month, day = date.parts
    return f"{year:04}-{month:02}-{day:02}" if day else f"{year:04}-{month:02}"
