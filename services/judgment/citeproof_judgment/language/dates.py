"""Dates and times of day by value: 5 March 2020, 2020-03-05, 2020년 3월 5일; 6 pm, 18:00, 오후 6시."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)}|(?:Sept|{'|'.join(month[:3] for month in _MONTHS)})(?:\.(?= \d))?)(?![a-z])"
_YEAR = r"(?P<year>(?:1\d|20)\d\d)(?!\d)"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?!\d)"
_MONTH_NUMBER = r"(?P<month>1[0-2]|0?[1-9])(?!\d)"
_ORDINAL = "(?:st|nd|rd|th)?"
# Earlier forms win where two overlap.
_FORMS = [
    re.compile(rf"(?<![\dA-Za-z]){form}", re.IGNORECASE if "name" in form and _YEAR in form else 0)
    for form in (
        rf"{_YEAR}(?:-|/|\. ?){_MONTH_NUMBER}(?:-|/|\. ?){_DAY}",
        rf"(?:{_YEAR} ?년 ?)?{_MONTH_NUMBER} ?월(?: ?{_DAY} ?일)?",
        rf"{_DAY}{_ORDINAL}(?: of)?[ -]{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH} {_DAY}{_ORDINAL} ?,? {_YEAR}",
        rf"{_MONTH}(?:,| of)? {_YEAR}",
        rf"{_DAY}{_ORDINAL}(?: of)? {_MONTH}",
        rf"{_MONTH} {_DAY}{_ORDINAL}(?![,.]\d)",
        rf"{_MONTH_NUMBER}/{_DAY}/{_YEAR}",
        rf"{_DAY}[/.]{_MONTH_NUMBER}[/.]{_YEAR}",
    )
]
_TIME = re.compile(
    # "6:30 pm", "18:30", "오후 6시 30분" and "18시"
    r"(?<![\w:.])(?:(?P<hour>1[0-2]|0?[1-9])(?::(?P<minute>[0-5]\d))? ?(?P<half>[ap])(?:m\b|\.m\.)"
    r"|(?P<full_hour>[01]\d|2[0-4]|\d):(?P<full_minute>[0-5]\d)(?![\d:])"
    r"|(?:(?P<korean_half>오전|새벽|아침|오후|저녁|밤) ?(?P<korean_hour>1[0-2]|[1-9])"
    r"|(?P<korean_full_hour>0\d|1[3-9]|2[0-4]))시(?!간)(?: ?(?P<korean_minute>[0-5]?\d)분)?)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Date:
    start: int
    end: int
    # Year, month and day; 0 for a part that is not given.
    parts: tuple[int, int, int]


def find_dates(text: str) -> list[Date]:
    """Return the dates that name a month. A year alone is a number."""
    dates: list[Date] = []
    for form in _FORMS:
        for found in form.finditer(text):
            if not any(date.start < found.end() and found.start() < date.end for date in dates):
                given = found.groupdict()
                month = int(given.get("month") or 0) or _month(given["name"])
                parts = (int(given.get("year") or 0), month, int(given.get("day") or 0))
                dates.append(Date(found.start(), found.end(), parts))
    return dates


def find_times(text: str) -> Iterator[tuple[int, int, int]]:
    """Yield each time of day's start, its end, and its minute of the day."""
    for found in _TIME.finditer(text):
        hour = int(found["hour"] or found["korean_hour"] or found["full_hour"] or found["korean_full_hour"])
        if half := found["half"] or found["korean_half"]:
            is_afternoon = half in ("p", "P", "오후", "저녁") or (
                half == "밤" and 6 <= hour < 12
            )  # 밤 12시 is midnight
            hour = hour % 12 + 12 if is_afternoon else hour % 12
        minute = int(found["minute"] or found["korean_minute"] or found["full_minute"] or 0)
        yield found.start(), found.end(), 60 * hour + minute


def _month(name: str) -> int:
    return next(number for number, month in enumerate(_MONTHS, 1) if month[:3].casefold() == name[:3].casefold())
