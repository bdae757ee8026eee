"""Where each line is, as a reader would cite it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from citeproof_judgment.documents.pdf.layout import Line, Page
from citeproof_judgment.documents.pdf.margins import Ruler

# OCR loses or misreads the brackets.
PARAGRAPH_NUMBER = re.compile(r"(?:[\[【]\s?(\d{4,5})\s?[\]】]|[\[(|I]?(0\d{3})[\])|.}]?(?= |$))\s*")
_AFTER_PARAGRAPHS = re.compile(
    r"(?:Claims|CLAIMS|청구범위|도면|What is claimed is|The invention claimed is|(?:We|I) claim)\W*$"
)
_FIRST_CLAIM = re.compile(r"1\. An? ")
_CLAIM = re.compile(r"(\d{1,3})\. ?[A-Z(]|청구항 (\d{1,3})$")
_AFTER_CLAIMS = re.compile(
    r"발명의 설명|명 ?세 ?서|FIG|Fig|REFERENCES CITED|(?:EUROPEAN|INTERNATIONAL) SEARCH|Patentansprüche"
)
_US_GRANT = re.compile(r"(?:US )?\d{1,2}, ?\d{3}, ?\d{3}(?: ?B\d)?")
# A paragraph's number may be unreadable, and a larger leap is a reference to another paragraph.
_LONGEST_LEAP = 6
_HEAD_WORDS = 8


def paragraph_numbers(lines: Sequence[Line]) -> dict[int, int]:
    """By the index of the line that each opens."""
    numbers, last = {}, 0
    for index, line in enumerate(lines):
        if found := PARAGRAPH_NUMBER.match(line.text):
            number = int(found[1] or found[2])
            # An extract may start anywhere, but only a clear number is believed to.
            if 0 < number - last <= _LONGEST_LEAP or (found[1] and not last and found[1][0] == "0"):
                numbers[index] = last = number
    return numbers if len(numbers) > 1 else {}


def first_columns(pages: Sequence[Page], rulers: Mapping[int, Ruler]) -> dict[int, int]:
    """For a US grant, the number of each page's left column."""
    heads = (
        " ".join(word.text for word in sorted(page.words, key=lambda word: word.y)[:_HEAD_WORDS]) for page in pages
    )
    if not rulers or sum(bool(_US_GRANT.search(each)) for each in heads) < len(rulers) / 2:
        return {}
    # The numbers over the columns are often misread, so each page's only votes for the page that has column 1.
    votes = Counter([min(rulers)])
    for page in (page for page in pages if page.number in rulers):
        ruler = rulers[page.number]
        for word in page.words:
            is_above = word.y < ruler.top + ruler.pitch / 2 and re.fullmatch("[0-9]{1,3}", word.text)
            if is_above and int(word.text) % 2 == (word.right < ruler.x):
                votes[page.number - (int(word.text) - 1) // 2] += 2
    [(first, _)] = votes.most_common(1)
    # The last page may be too short to show enough line numbers.
    return {number: 2 * (number - first) + 1 for number in range(first, max(rulers) + 2)}


def _claim_at(text: str, last: int) -> int:
    """The claim that a line outside the numbered paragraphs is in, or 0."""
    if (
        (found := _CLAIM.match(text))
        and int(found[1] or found[2]) == last + 1
        and (last or found[2] or _FIRST_CLAIM.match(text))
    ):
        return last + 1
    return 0 if _AFTER_CLAIMS.match(text) else last


def positions_of(
    lines: Sequence[Line], numbers: Mapping[int, int], columns: Mapping[int, int], rulers: Mapping[int, Ruler]
) -> list[str]:
    positions, paragraph, ruler, last_numbered = [], "", rulers.get(min(rulers, default=0)), max(numbers, default=0)
    claim = 0
    # Where a number could not be read, it can't be told which paragraph a line is in.
    labels = {index: f"[{number:04}]" for index, number in numbers.items()}
    for (index, number), (_, following) in pairwise(numbers.items()):
        labels[index] += f"–[{following - 1:04}]" * (following > number + 1)
    for index, line in enumerate(lines):
        ruler = rulers.get(line.page.number, ruler)
        is_past = _AFTER_PARAGRAPHS.match(line.text) or (index > last_numbered and _FIRST_CLAIM.match(line.text))
        paragraph = labels.get(index, "" if is_past else paragraph)
        is_far_on = claim and line.page.number > lines[index - 1].page.number + 1  # past pages of drawings
        claim = _claim_at(line.text, claim) if numbers and not (paragraph or is_far_on) else 0
        if claim:
            positions.append(f"claim {claim}")
        elif ruler and line.page.number in columns and not numbers:
            column = columns[line.page.number] + (line.left > ruler.x - ruler.pitch)
            positions.append(f"col. {column}, l. {ruler.line_at(line.y)}")
        else:
            positions.append(paragraph or f"p. {line.page.number}")
    return positions
