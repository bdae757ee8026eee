"""Finding the list of sources that an answer ends with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citeproof._text.links import RAISED_DIGITS, Link, Marker, key_of, scan

_HEADING_WORDS = (
    r"(?:key |main )?(?:sources?|references?|citations?)(?: used| cited)?|works cited|footnotes|learn more"
    r"|(?:주요 ?|자료 ?|정보 ?)?출처(?: ?목록)?|참고(?: ?(?:자료|문헌|링크|사이트|출처))?"
    r"|참조|인용(?: ?(?:자료|출처))?|각주"
    r"|出典|参考(?:文献|資料|资料|リンク|链接|来源)?|引用(?:元|文献)?|情報源|ソース|(?:资料|信息)?来源|來源"
)
_HEADING = re.compile(rf"[\W_]{{0,12}}+(?:{_HEADING_WORDS})[\s*_:：\]】)]{{0,12}}+", re.IGNORECASE)
_BRACKETED_KEY = re.compile(
    r"\s*+(?:[-*•]\s++)?(?:\[(?P<defined>[^\[\]]{1,100}+)\]:|\\?[\[【]\^?(?P<number>\d[\d_]{0,5}+)\\?[\]】](?![(\[]))"
)
_LIST_ITEM = re.compile(r"\s*+(?:(?P<number>\d{1,3})\\?[.)]|(?P<raised>[¹²³⁴-⁹])|[-*•·])\s*+")
_RUN_IN_ENTRY = re.compile(r"\[\d{1,3}\](?:[^\[]|\[(?!\d))*+")
_QUOTED_TITLE = re.compile(r'"([^"]++)"\s*+$')
_TITLE_EDGES = " \t-–—:|*_\"'()<>,."


@dataclass(frozen=True, slots=True)
class ListedSource:
    """`key` is what markers call it: "1" for "[1]"."""

    key: str
    url: str
    title: str


@dataclass(frozen=True, slots=True)
class _Line:
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class SourceLists:
    sources: list[ListedSource]
    # The lines that they and their headings take up.
    ranges: list[tuple[int, int]]


def find_source_lists(text: str) -> SourceLists:
    found = SourceLists([], [])
    if "://" not in text and "www." not in text:
        return found
    lines = [_Line(*line.span(), line[0]) for line in re.finditer(r"[^\r\n]++", text) if not line[0].isspace()]
    index = 0
    while index < len(lines):
        index = max(_read_list(lines, index, found), index + 1)
    if not found.sources:
        _read_trailing_list(text, lines, found)
    return found


def _read_list(lines: list[_Line], index: int, found: SourceLists) -> int:
    """Read the list that starts at `index`, if one does, and return the index after it."""
    line = lines[index]
    heading = _HEADING.match(line.text)
    if heading and heading.end() == len(line.text):
        end, count = index + 1, 0
        while end < len(lines) and (entry := _entry(lines, end, str(count + 1))):
            found.sources.extend(entry[0])
            end, count = entry[1], count + 1
        if count:
            found.ranges.append((line.start, lines[end - 1].end))
        return end
    if heading and line.text.startswith("[", heading.end()):
        if sources := list(_run_in_entries(line.text[heading.end() :])):
            found.sources.extend(sources)
            found.ranges.append((line.start, line.end))
    elif _BRACKETED_KEY.match(line.text) and (entry := _entry(lines, index, "")):
        found.sources.extend(entry[0])
        found.ranges.append((line.start, lines[entry[1] - 1].end))
        return entry[1]
    return index


def _run_in_entries(text: str) -> Iterator[ListedSource]:
    for part in _RUN_IN_ENTRY.findall(text):
        if _BRACKETED_KEY.match(part) and (entry := _entry([_Line(0, 0, part)], 0, "")):
            yield from entry[0]


def _read_trailing_list(text: str, lines: list[_Line], found: SourceLists) -> None:
    """With no heading, numbered links are a source list only if they end the text and markers point at them."""
    first = len(lines)
    while (
        first and (item := _LIST_ITEM.match(lines[first - 1].text)) and item["number"] and _links(lines[first - 1].text)
    ):
        first -= 1
        if item["number"] == "1":
            break
    if first == len(lines):
        return
    entries = (_entry(lines, index, "") for index in range(first, len(lines)))
    sources = [source for entry in entries if entry for source in entry[0]]
    urls = {source.key: source.url for source in sources}
    markers = (token for token in scan(text[: lines[first].start], urls) if isinstance(token, Marker))
    if any(key in urls for marker in markers for key in marker.keys):
        found.sources.extend(sources)
        found.ranges.append((lines[first].start, lines[-1].end))


def _entry(lines: list[_Line], index: int, ordinal: str) -> tuple[list[ListedSource], int] | None:
    """The sources on a list's line (its address may be on the next), and the index after it."""
    line = lines[index]
    key, rest, is_item = _split_key(line.text)
    links, end = _links(rest), index + 1
    if not links and end < len(lines) and _is_address_alone(lines[end]):
        return [ListedSource(key or ordinal, _links(lines[end].text)[0].url, rest.strip(_TITLE_EDGES))], end + 1
    # A sentence after the list may hold a link too.
    if not links or not (is_item or not rest[links[-1].end :].strip()):
        return None
    first = links[0]
    quoted = _QUOTED_TITLE.search(rest, first.end)
    label = rest[first.label_start : first.label_end]
    title = quoted[1] if quoted else label or (rest[: first.start] + rest[links[-1].end :]).strip(_TITLE_EDGES)
    return [ListedSource(key or ordinal, link.url, title) for link in links], end


def _split_key(line: str) -> tuple[str, str, bool]:
    if bracketed := _BRACKETED_KEY.match(line):
        return key_of(bracketed["defined"] or bracketed["number"]), line[bracketed.end() :], True
    if item := _LIST_ITEM.match(line):
        number = item["number"] or (item["raised"] or "").translate(RAISED_DIGITS)
        return str(int(number)) if number else "", line[item.end() :], True
    return "", line, False


def _links(line: str) -> list[Link]:
    return [token for token in scan(line, {}) if isinstance(token, Link) and "://" in token.url]


def _is_address_alone(line: _Line) -> bool:
    links = _links(line.text)
    if len(links) != 1 or line.text[links[0].end :].strip():
        return False
    return line.text[: links[0].start].strip().casefold() in ("", "url:", "링크:")
