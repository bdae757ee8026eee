"""Plain text and Markdown, kept character for character."""

import re

from citeproof_judgment.documents.document import Document

PARAGRAPH_NUMBER = re.compile(r"^[ \t]*+[\[【](\d{4,5})[\]】]", re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]++(\S[^\r\n]*+)", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?|\n")
_LONGEST_HEADING = 80


def read_plain(text: str) -> Document:
    """Positions are printed paragraph numbers, else headings; before the first of them, lines."""
    marks = [(found.start(), f"[{found[1]}]") for found in PARAGRAPH_NUMBER.finditer(text)]
    headings = ((found.start(), as_position(found[1].strip("#*_ \t"))) for found in _HEADING.finditer(text))
    marks = marks or [(start, words) for start, words in headings if words]
    unmarked = marks[0][0] if marks else len(text)
    starts = [0, *(found.end() for found in _LINE_END.finditer(text, 0, unmarked))]
    return Document(text, [*((start, f"line {number}") for number, start in enumerate(starts, 1)), *marks])


def as_position(heading: str) -> str:
    words = " ".join(heading.split())
    return words if len(words) <= _LONGEST_HEADING else words[: _LONGEST_HEADING - 1] + "…"
