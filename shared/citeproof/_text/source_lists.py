"""Finding an answer's lists of sources."""

import re
from dataclasses import dataclass

from citeproof._text.links import Link, Marker, key_of, scan

_HEADING_WORDS = (
    r"(?:key |main )?(?:sources?|references?|citations?)(?: used| cited)?|works cited|footnotes|learn more"
    r"|(?:주요 ?|자료 ?|정보 ?)?출처(?: ?목록)?|참고(?: ?(?:자료|문헌|링크|사이트|출처))?"
    r"|참조|인용(?: ?(?:자료|출처))?|각주"
    r"|出典|参考(?:文献|資料|资料|リンク|链接|来源)?|引用(?:元|文献)?|情報源|ソース|(?:资料|信息)?来源|來源"
)
_HEADING = re.compile(
    rf"[\W_]{{0,12}}+(?:\d++ )?(?:{_HEADING_WORDS})(?: \(?\d++[개건件]?)?[\s*_:：\]】)]{{0,12}}+", re.IGNORECASE
)
# "[1] …", "[^1]: …", "[name]: …", or "[1](url)" alone.
_BRACKETED_KEY = re.compile(
    r"\s*+(?:[-*•]\s++)?(?:\[(?P<defined>[^\[\]]{1,100}+)\]:"
    r"|\\?[\[【]\^?(?P<number>\d[\d_]{0,5}+)\\?[\]】](?:(?![(\[])|(?=\(\S++\s*+$)))"
)
_LIST_ITEM = re.compile(
    r"\s*+(?:[(|※]?\s?(?P<number>\d{1,3})(?:\\?[.)]|\s?\||(?<=※\d))|(?P<sign>[¹²³⁴-⁹①-⑳])|[-*•·|])\s*+"
)
_RUN_IN_BREAK = re.compile(r"(?<=[^\s*•-]) (?=\[\d{1,3}\] |\d{1,2}\. )")
_GOES_ON = re.compile(r"[가-힣ぁ-ゖ]| [a-z]++ [a-z]")
_MAX_LINES_BETWEEN = 3
_QUOTED_TITLE = re.compile(r'"([^"]++)"\s*+$')
_ENDS_IN_A_CHIP = re.compile(r"\w\W*+(?<=\(\[)")
_TITLE_EDGES = " \t-–—:|*_\"'()<>,."


@dataclass(frozen=True, slots=True)
class ListedSource:
    # What markers call it: "1" for "[1]".
    key: str
    url: str
    title: str
    # Where its line starts.
    start: int


@dataclass(frozen=True, slots=True)
class SourceLists:
    sources: list[ListedSource]
    # The lines that they and their headings take up.
    ranges: list[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class _Line:
    start: int
    end: int
    text: str


def find_source_lists(text: str) -> SourceLists:
    found = SourceLists([], [])
    if "://" not in text and "www." not in text:
        return found
    lines = [_Line(*line.span(), line[0]) for line in re.finditer(r"[^\r\n]++", text) if not line[0].isspace()]
    index = 0
    while index < len(lines):
        index = max(_read_list(lines, index, found), index + 1)
    if not found.sources:
        _read_unheaded_list(text, lines, found)
    # A list with nothing beside it is the answer itself.
    listed = sum(len("".join(text[start:end].split())) for start, end in found.ranges)
    return SourceLists([], []) if listed and listed == len("".join(text.split())) else found


def _read_list(lines: list[_Line], index: int, found: SourceLists) -> int:
    """Read the list that starts at `index`, if one does, and return the index after it."""
    line = lines[index]
    heading = _HEADING.match(line.text)
    if heading and heading.end() == len(line.text):
        sources, end = _headed_entries(lines, index + 1)
    elif heading:
        sources, end = _run_in_entries(line, heading.end()), index + 1
    else:
        sources, end = (_BRACKETED_KEY.match(line.text) and _entry(lines, index, "")) or ([], index)
    if not sources:
        return index
    found.sources.extend(sources)
    found.ranges.append((line.start, lines[end - 1].end))
    return end


def _headed_entries(lines: list[_Line], index: int) -> tuple[list[ListedSource], int]:
    """Descriptions, sub-headings and a table's head may stand between entries, if the numbers go on after them."""
    sources, end, count = list[ListedSource](), index, 0
    while index < len(lines) and index - end <= _MAX_LINES_BETWEEN:
        key = _split_key(lines[index].text)[0]
        goes_on = (key.isdecimal() and int(key) > count) or all(line.text[0].isspace() for line in lines[end:index])
        if goes_on and (entry := _entry(lines, index, str(count + 1))):
            sources += entry[0]
            index = end = entry[1]
            count += 1
        else:
            index += 1
    return sources, end


def _run_in_entries(line: _Line, offset: int) -> list[ListedSource]:
    """Several entries on one line: "[1] url [2] url"."""
    parts = _RUN_IN_BREAK.split(line.text[offset:])
    entries = (_numbered_entry(_Line(line.start, line.end, part)) for part in parts)
    return [source for entry in entries for source in entry] if _split_key(parts[0])[0] else []


def _read_unheaded_list(text: str, lines: list[_Line], found: SourceLists) -> None:
    """With no heading, the last run of numbered links is a source list only if markers before it point at it."""
    end = len(lines)
    while end and not _numbered_entry(lines[end - 1]):
        end -= 1
    first, sources = end, list[ListedSource]()
    while first and not (sources and sources[-1].key == "1") and (entry := _numbered_entry(lines[first - 1])):
        first -= 1
        sources += reversed(entry)
    urls = {source.key: source.url for source in sources}
    before = text[: lines[first].start] if sources else ""
    if any(key in urls for token in scan(before, urls) if isinstance(token, Marker) for key in token.keys):
        found.sources.extend(reversed(sources))
        found.ranges.append((lines[first].start, lines[end - 1].end))


def _numbered_entry(line: _Line) -> list[ListedSource]:
    entry = _entry([line], 0, "") if _split_key(line.text)[0] else None
    return entry[0] if entry else []


def _entry(lines: list[_Line], index: int, ordinal: str) -> tuple[list[ListedSource], int] | None:
    """The sources on a list's line (its address may be on the next), and the index after it."""
    line = lines[index]
    key, rest, is_item = _split_key(line.text)
    links, end = _links(rest), index + 1
    if not links and end < len(lines) and (alone := _address_alone(lines[end].text)):
        return [ListedSource(key or ordinal, alone, rest.strip(_TITLE_EDGES), line.start)], end + 1
    if not links:
        return None
    if len(links) > 1 and key and _RUN_IN_BREAK.search(line.text):
        return _run_in_entries(line, 0), end
    first, after = links[0], rest[links[-1].end :]
    # A sentence may follow the list, or stand in it under a heading that meant "Note".
    is_noted = not key and _ENDS_IN_A_CHIP.search(rest[: first.start + 1][-20:])
    if is_noted or (after.strip() and not is_item) or (rest[: first.start].strip() and _GOES_ON.match(after)):
        return None
    quoted = _QUOTED_TITLE.search(rest, first.end)
    label = rest[first.label_start : first.label_end]
    title = quoted[1] if quoted else label or (rest[: first.start] + rest[links[-1].end :]).strip(_TITLE_EDGES)
    return [ListedSource(key or ordinal, link.url, title, line.start) for link in links], end


def _split_key(line: str) -> tuple[str, str, bool]:
    """A line's key, the rest of it, and whether it is a list's item at all."""
    if bracketed := _BRACKETED_KEY.match(line):
        return key_of(bracketed["defined"] or bracketed["number"]), line[bracketed.end() :], True
    if item := _LIST_ITEM.match(line):
        return key_of(item["number"] or item["sign"] or ""), line[item.end() :], True
    return "", line, False


def _links(line: str) -> list[Link]:
    return [token for token in scan(line, {}) if isinstance(token, Link) and "://" in token.url]


def _address_alone(line: str) -> str:
    links = _links(line)
    is_alone = len(links) == 1 and not line[links[0].end :].strip()
    return links[0].url if is_alone and line[: links[0].start].strip().casefold() in ("", "url:", "링크:") else ""
