"""DOCX and HWPX, which are both paragraphs and tables in zipped XML."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from lxml import etree

from citeproof_judgment.documents import xml
from citeproof_judgment.documents.document import Document, Unreadable
from citeproof_judgment.documents.plain import PARAGRAPH_NUMBER, as_position
from citeproof_judgment.documents.word_notation import spell_out

_MAX_UNPACKED_BYTES = 64 * 2**20
_WORD_PARTS = ("word/document.xml", "word/styles.xml", "word/numbering.xml")
_SECTION = re.compile(r"Contents/section(\d{1,4})\.xml")
# Deleted and moved-away text, a drawing's second copy for old readers, and what stands around the page.
_LEFT_OUT = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}header", "{*}footer", "{*}hiddenComment")
_SPACES = ("tab", "br", "cr", "lineBreak", "fwSpace", "nbSpace", "p")
_PARAGRAPH_LABEL = re.compile(r"[\[【]0*%1[\]】]")
_CLAIM_LABEL = re.compile(r"[\[【]?(?:청구항|Claim)? ?%1[.:\]】]?")
# Takes a paragraph and gives the number that is printed before it, if any, and whether it is a heading.
Describe = Callable[[etree._Element], tuple[str, bool]]


def read_office(content: bytes) -> Document:
    parts = _unpack(content)
    if "word/document.xml" in parts:
        body, *styles = (_parsed(parts[name]) for name in _WORD_PARTS if name in parts)
        spell_out(body)
        return Document.of_lines(_placed([body], _WordStyles(styles)))
    if sections := sorted((int(found[1]), name) for name in parts if (found := _SECTION.fullmatch(name))):
        return Document.of_lines(_placed((_parsed(parts[name]) for _, name in sections), lambda _: ("", False)))
    raise Unreadable("it is a ZIP file, and not DOCX or HWPX; save it as PDF or text")


def _unpack(content: bytes) -> dict[str, bytes]:
    """The parts that hold text. None is unpacked past the size that it states."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = [
                each for each in archive.infolist() if each.filename in _WORD_PARTS or _SECTION.fullmatch(each.filename)
            ]
            if sum(each.file_size for each in entries) > _MAX_UNPACKED_BYTES:
                raise Unreadable(f"it unpacks to more than {_MAX_UNPACKED_BYTES // 2**20} MiB")
            if any(each.flag_bits & 1 for each in entries):
                raise Unreadable("it is protected by a password")
            return {each.filename: archive.open(each).read(each.file_size) for each in entries}
    except (Unreadable, MemoryError):
        raise
    except Exception:  # each method of packing fails in its own way
        raise Unreadable("it is a DOCX, HWPX or ZIP file that is damaged or cut short") from None


def _parsed(part: bytes) -> etree._Element:
    if b"<" not in part[:8]:  # as HWPX has it
        raise Unreadable("it is protected by a password, or damaged")
    return xml.parse(part)


class _WordStyles:
    """Drafts number paragraphs and claims by lists labelled as "[00%1]" or "%1.", so the number is in no text."""

    def __init__(self, parts: Iterable[etree._Element]) -> None:
        elements = [each for part in parts for each in part]
        self._styles = {_value(each, "styleId"): each for each in elements if _name(each) == "style"}
        lists = {_value(each, "abstractNumId"): each for each in elements if _name(each) == "abstractNum"}
        # By list, its label and its first number.
        self._labels: dict[str, tuple[str, int]] = {}
        for each in (each for each in elements if _name(each) == "num"):
            first = lists.get(_child_value(each, "abstractNumId"), each).find("{*}lvl")
            label = "" if first is None else _child_value(first, "lvlText")
            if first is not None and (
                _PARAGRAPH_LABEL.fullmatch(label)
                or (_child_value(first, "numFmt") == "decimal" and _CLAIM_LABEL.fullmatch(label))
            ):
                start = _child_value(each, "lvlOverride/{*}startOverride") or _child_value(first, "start")
                self._labels[_value(each, "numId")] = (label, int(start) if re.fullmatch("[0-9]{1,5}", start) else 1)
        self._counts = Counter[str]()

    def __call__(self, paragraph: etree._Element) -> tuple[str, bool]:
        style = self._styles.get(_child_value(paragraph, "pPr/{*}pStyle"), paragraph)
        listed = _child_value(paragraph, "pPr/{*}numPr/{*}numId") or _child_value(style, "pPr/{*}numPr/{*}numId")
        is_heading = _child_value(style, "name").lower().startswith(("heading", "title"))
        level = _child_value(paragraph, "pPr/{*}numPr/{*}ilvl") or _child_value(style, "pPr/{*}numPr/{*}ilvl")
        if listed not in self._labels or level not in ("", "0"):
            return "", is_heading
        label, number = self._labels[listed][0], self._labels[listed][1] + self._counts[listed]
        self._counts[listed] += 1
        if _PARAGRAPH_LABEL.fullmatch(label):
            return f"[{number:04}] ", False
        return label.replace("%1", str(number)) + " ", is_heading


def _placed(roots: Iterable[etree._Element], describe: Describe) -> Iterator[tuple[str, str]]:
    """By the last printed paragraph number, else by the count since the last heading."""
    printed, heading, count = "", "", 0
    for root in roots:
        for struck in list(root.iter("{*}strike", "{*}dstrike")):  # as an amendment shows what it deletes
            run = next(struck.iterancestors("{*}r"), None)
            if run is not None and _value(struck, "val") not in ("0", "false"):
                run.tag = "del"
        etree.strip_elements(root, *_LEFT_OUT, with_tail=False)
        for text, is_heading in _lines(root, describe):
            if is_heading:
                printed, heading, count = "", as_position(text), 0
                yield text, heading
                continue
            count += 1
            printed = f"[{found[1]}]" if (found := PARAGRAPH_NUMBER.match(text)) else printed
            yield text, printed or ", ".join(filter(None, (heading, f"para. {count}")))


def _lines(element: etree._Element, describe: Describe) -> Iterator[tuple[str, bool]]:
    for child in element:
        if _name(child) == "tr":
            cells = [_text(cell) for cell in child.iterfind("{*}tc")]
            if len(cells) > 1:
                yield " | ".join(cells).strip(), False
                continue
        if _name(child) == "p" and child.find(".//{*}tbl") is None:
            number, is_heading = describe(child)
            if text := _text(child):
                yield number + text, is_heading
        elif _name(child) == "t" and (text := _text(child)):  # beside a table, which HWPX puts inside a paragraph
            yield text, False
        else:
            yield from _lines(child, describe)


def _text(element: etree._Element) -> str:
    pieces, depth = [], 0
    for event, each in etree.iterwalk(element, events=("start", "end")):
        name, opens = _name(each), event == "start"
        depth += (name == "t") * (1 if opens else -1)
        pieces.append(" " if name in _SPACES else "-" * (opens and name == "noBreakHyphen"))
        if depth:
            pieces.append((each.text if opens else each.tail) or "")
    return " ".join("".join(pieces).split())


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: etree._Element, attribute: str) -> str:
    return next((str(value) for name, value in element.items() if str(name).rpartition("}")[2] == attribute), "")


def _child_value(element: etree._Element, path: str) -> str:
    child = element.find("{*}" + path)
    return "" if child is None else _value(child, "val")
