"""Finding links and citation markers in Markdown or plain text.

Markdown libraries report no offsets inside a paragraph, and every span here needs them. Each pattern is possessive
or bounded, so a scan is linear in the text.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from citeproof._text import korean

_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]{0,100}+\]){0,500}+"
_URL_CHARACTER = (
    r"[^\s<>()\"`|\[\]\\\u200b\u2014\u2018-\u201d\u2026\u3001-\u3004\u3008-\u301f\uff01-\uff0f\uff1a-\uff1f\ufffc]"
)
# Korean and Japanese write the next word straight onto an address, and lists run several together.
_HOST_BEFORE_A_WORD = r"[\w.-]{0,253}?\.[A-Za-z]{2,}+(?=[^\x00-\x7f])"
_NEXT_WORD = r"(?<=[A-Za-z0-9)])(?:[ぁ-ねは-ゖ]|에서|[을를])|(?<![=/?])https?://"
_BARE_URL = (
    rf"(?i:https?://|www\.)(?:{_HOST_BEFORE_A_WORD}"
    rf"|(?:(?!{_NEXT_WORD})(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*+\)|\[\w*+\](?==)|(?<=//)\[[0-9a-f:]++\]|\\_))++)"
)
_TOKEN = re.compile(
    r"(?=[`!\[\\<hHwW【［¹²³⁴-⁹①-⑳※(1-9])(?:"
    r"(?P<code>`[^`\n]{1,500}+`)"
    rf"|(?P<image>!)?\[(?P<label>{_LABEL})\](?:\((?P<target>(?:[^()\n]++|\((?:[^()\n]++|\([^()\n]*+\))*+\))*+)\))?"
    r"|(?:\\\[|[【［])(?P<wide>[^\[\]【】［］\\\n]{1,80}+)(?:\\\]|[】］])"
    r"|<(?P<auto>(?i:https?)://[^\s<>]++)>"
    r"|<a\s[^<>]{0,500}?href=[\"'](?P<href>[^\"'<>]++)[\"'][^<>]*+>(?P<anchor>[^<\n]{0,500}+)</a>"
    r"|(?P<hidden><span[^<>]{0,100}?display:\s?none[^<>]*+>[^<]*+</span>|<img\s[^<>]*+>)"
    rf"|(?<![A-Za-z0-9./@])(?P<bare>{_BARE_URL})"
    r"|<sup>(?P<sup>[^<>]{1,40}+)</sup>"
    # These are markers only if a source list has their number.
    r"|(?:(?<=[.,!?。가-힣ぁ-ゖ)])|(?<=[a-z]{3}))(?P<faint>[¹²³⁴-⁹][⁰¹²³⁴-⁹]{0,8}+|[①-⑳]{1,9}+|※\d\d?|\(\d\d?\))"
    r"|(?:(?<=[a-z]{3}\.)|(?<=[다요]\.))(?P<glued>[1-9]\d?)(?!\S))"
)
_REFERENCE = re.compile(r"\[([^\[\]\n]{0,100}+)\]")
_NUMBERS = re.compile(
    r"(?:(?:web|cite|source|출처|出典):?\s?)?(\d{1,3})(?:\s?[-–~]\s?(\d{1,3}))?(?:†.*)?", re.IGNORECASE
)
_ADDRESS_START = re.compile(r"<?(?:https?://|www\.|[#/])", re.IGNORECASE)
_TITLE = re.compile(r"""\s(?:"[^"]*+"|'[^']*+')$""")
_NEEDS_READING = re.compile(r"[\s\\;>]")
_GLUED_HANGUL = re.compile(r"(?<=[!-~])[가-힣]++$")
_PUNCTUATION = ".,;:!?'*_~"
_LONGEST_RANGE = 20


@dataclass(slots=True)
class Link:
    """A link's whole range, and the range of the words it shows (empty for a bare address)."""

    start: int
    end: int
    url: str
    label_start: int
    label_end: int


@dataclass(slots=True)
class Marker:
    """A "[1]", "[1, 2]" or "[^note]": the keys of the sources it points at."""

    start: int
    end: int
    keys: tuple[str, ...]
    # A sign such as "²" or "(2)", which has other meanings too.
    faint: bool = False


@dataclass(slots=True)
class Unseen:
    """An image, a hidden element or an address in code: neither prose nor a citation."""

    start: int
    end: int


Token = Link | Marker | Unseen


def scan(text: str, references: Mapping[str, str]) -> Iterator[Token]:
    """The tokens of `text` in order. `references` gives the URL of each key that a source list defines."""
    position = 0
    while found := _TOKEN.search(text, position):
        read = _unbracketed if found["label"] is None else _bracketed
        if token := read(found, references):
            yield token
            position = token.end
        else:
            # Plain brackets may hold a link; plain code may not.
            position = found.end() if found["code"] else found.start() + 1


def key_of(label: str) -> str:
    return unicodedata.normalize("NFKC", label).strip().strip("^").casefold()


def _bracketed(found: re.Match[str], references: Mapping[str, str]) -> Token | None:
    start, end = found.span()
    label = found["label"]
    if found["target"] is not None:
        if found["image"]:
            return Unseen(start, end)
        target = found["target"].strip()
        # "[1](2024년 기준)" and "[1](N/A)" are markers before a remark.
        if _ADDRESS_START.match(target) or not (_marker_keys(label) or " " in target or not target.isascii()):
            return Link(start, end, _destination(target), *found.span("label"))
    start, end = found.start("label") - 1, found.end("label") + 1
    if keys := _marker_keys(label):
        return Marker(start, end, keys)
    reference = _REFERENCE.match(found.string, end)
    if reference and (key := key_of(reference[1] or label)) in references and not reference[1].startswith("^"):
        return Link(start, reference.end(), references[key], *found.span("label"))
    if key_of(label) in references:
        return Link(start, end, references[key_of(label)], *found.span("label"))
    return None


def _unbracketed(found: re.Match[str], references: Mapping[str, str]) -> Token | None:
    start, end = found.span()
    if found["bare"]:
        url = _trimmed(found["bare"])
        return Link(start, start + len(url), _destination(url), start, start) if "." in url or "[" in url else None
    if found["auto"]:
        return Link(start, end, _destination(found["auto"]), start, start)
    if found["href"]:
        return Link(start, end, _destination(found["href"]), *found.span("anchor"))
    if label := found["wide"] or found["sup"]:
        keys = _marker_keys(label.strip("[]"))
        return Marker(start, end, keys) if keys else None
    if signs := (found["faint"] or found["glued"] or "").strip("※()"):
        # "¹²" is source 12 if there is one, else sources 1 and 2.
        keys = (key_of(signs),) if signs.isascii() or key_of(signs) in references else tuple(map(key_of, signs))
        return Marker(start, end, keys, faint=True) if all(key in references for key in keys) else None
    return Unseen(start, end) if found["hidden"] or "://" in found["code"] else None


def _marker_keys(label: str) -> tuple[str, ...]:
    if len(label) <= 3 and label.isdecimal():  # nearly all are
        return (str(int(label)),)
    if label.startswith("^"):
        return (key_of(label),) if len(label) > 1 and " " not in label else ()
    keys: list[str] = []
    for part in re.split(r"[,，、;·]", label):
        numbers = _NUMBERS.fullmatch(part.strip())
        if not numbers:
            return ()
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if not 0 <= last - first <= _LONGEST_RANGE:
            return ()
        keys += map(str, range(first, last + 1))
    return tuple(keys)


def _destination(target: str) -> str:
    if target.startswith("http") and not _NEEDS_READING.search(target):
        return target
    url = _TITLE.sub("", target).strip().removeprefix("<").removesuffix(">").replace("&amp;", "&")
    url = re.sub(r"\\([!-/:-@_~])", r"\1", url)
    return f"https://{url}" if url[:4].lower() == "www." else url


def _trimmed(url: str) -> str:
    """A bare address without the sentence's punctuation, or a Korean particle."""
    url = url.rstrip(_PUNCTUATION)
    hangul = _GLUED_HANGUL.search(url)
    if hangul and url[hangul.start() - 1] not in "=/" and korean.is_ending(hangul[0]):
        return url[: hangul.start()].rstrip(_PUNCTUATION)
    # After a Korean path, only what ends no noun can be told from it.
    return re.sub("(?<=[가-힣/])(?:에서[는도]?|입니다|를)$", "", url)
