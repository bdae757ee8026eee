"""What a patent or a paper says of itself on its front page."""

import re

from citeproof_judgment.documents.document import Document, FrontPage
from citeproof_judgment.language.dates import find_dates

_FRONT_CHARACTERS = 4000
_LABEL_END = re.compile(r"[\s:.*]{0,6}")
# A US grant's text layer has the values before their labels.
_LABELS_AFTER = re.compile(r"\s*\(10\) Patent No\.:\s*\(45\) ")
# Its own publication's labels, the earliest kind first. A Korean grant gives the date of its laid-open application too.
_DATE_LABELS = [
    re.compile(each, re.IGNORECASE | re.MULTILINE)
    for each in (
        r"\(43\)[^\n\d]{0,40}?(?:Date|publication|公開日|일자?)(?: of publication)?|Pub\. Date|(?<![제국])공개 ?일자?",
        r"Date of Patent|\(45\)[^\n\d]{0,20}?(?:Date of publication[^\d]{0,60}|일자?)|공고 ?일자?",
        r"^(?:Publication date|Date of publication|Published(?: on)?)\b",
    )
]
_NUMBERS = [
    (re.compile(pattern), shape)
    for pattern, shape in (
        (r"(?:공개|등록)번호:? ?(\d\d-\d{4}-\d{7}|\d\d-\d{7})", r"KR \1"),
        (r"\b(EP \d \d{3} \d{3} [AB]\d)", r"\1"),
        (r"\bUS0{1,2}([1-9]\d?)(\d{3})(\d{3})([AB]\d?)\b", r"US \1,\2,\3 \4"),
        (r"(?:No\.|Number):? ?(?:US ?)?(\d{4}/\d{7}|\d{1,2},\d{3},\d{3})((?: [AB]\d)?)", r"US \1\2"),
        (r"Publication Number\s+(WO ?\d{4}/\d{6}(?: A\d)?)", r"\1"),
    )
]
_TITLE = re.compile(r"\(54\) ?(?:발명의 명칭|Title:?)? ?([^\n(]{4,200})((?:\n[A-Z][A-Z ,-]{3,80}$)?)", re.MULTILINE)
_LABELLED = {
    "title": re.compile(r"\A(?:.*\n){0,5}?(?:# |Title: |제목: )(.+)"),
    "authors": re.compile(r"^(?:Authors?|저자): (.{1,1000})$", re.MULTILINE),
    "year": re.compile(r"^(?:Year|Published|발행 ?연도|연도): ((?:19|20)\d\d)년?$", re.MULTILINE),
}
# Later ones may be of works that it cites.
_OWN_ID = re.compile(r"(?:doi(?:\.org/|:? ?)|arXiv: ?)\S+", re.IGNORECASE)
_BODY_BEGINS = re.compile(r"\b(?:Abstract|Introduction)\b|초록|서론", re.IGNORECASE)
_ARXIV_STAMP = re.compile(r"arXiv:\S+(?= \[[\w.-]+\] \d)")


def read_front_page(document: Document) -> FrontPage:
    """What can't be told for certain is left empty: a front page is full of other documents' numbers and dates."""
    front = document.text[:_FRONT_CHARACTERS]
    number = next((found.expand(shape) for pattern, shape in _NUMBERS if (found := pattern.search(front))), "")
    title = " ".join("".join(found.groups()).split()) if (found := _TITLE.search(front)) else ""
    marked = document.front_page
    if number or title or marked.number:
        return FrontPage(
            marked.title if marked.number else title,
            marked.number or number,
            marked.published if marked.number else _published(front),
        )
    labelled = {
        name: found[1].strip() if (found := pattern.search(front)) else "" for name, pattern in _LABELLED.items()
    }
    own_ids = " ".join(
        _OWN_ID.findall(front[: found.start()] if (found := _BODY_BEGINS.search(front)) else front[:500])
    )
    return FrontPage(
        title=marked.title or labelled["title"][:300],
        published=_published(front) or marked.published or labelled["year"],
        authors=marked.authors or [each for each in re.split(r" ?(?:[,;·]| and ) ?", labelled["authors"]) if each],
        identifiers=(
            f"{marked.identifiers} {own_ids} {' '.join(_ARXIV_STAMP.findall(document.text[: 2 * _FRONT_CHARACTERS]))}"
        ),
    )


def _published(front: str) -> str:
    # 03/04/2016 can be read in two ways.
    dates = [each for each in find_dates(front) if all(each.parts) and not re.match(r"\d\d?/", front[each.start :])]
    for label in (found for pattern in _DATE_LABELS for found in pattern.finditer(front)):
        for each in dates:
            follows = each.start >= label.end() and _LABEL_END.fullmatch(front, label.end(), each.start)
            if follows or _LABELS_AFTER.fullmatch(front, each.end, label.start()):
                return "{:04}-{:02}-{:02}".format(*each.parts)
    return ""
