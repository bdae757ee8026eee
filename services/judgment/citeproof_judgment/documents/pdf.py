"""The text layer of a PDF, by page."""

import re
import threading
from contextlib import closing
from itertools import pairwise

import pypdfium2

from citeproof_judgment.documents.document import MAX_CHARACTERS, Document, Unreadable

_MAX_PAGES = 3000
# PDFium's marks for a hyphen that only breaks a word, and glyphs with no character.
_NO_CHARACTER = re.compile(r"[\x02\ufffe](?:\r?\n)?|[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\uffff]")
_ITEM = re.compile(r"[-•·▪○●※①-⑳]|[\[【(]?\d{1,5}[\]】.)] |제 ?\d+ ?조")
# A line this long, as a share of the page's usual one, ended at the margin and not by choice.
_FULL_LINE = 0.75
_SHORTEST_WRAPPED = 20
# PDFium is not thread-safe.
_pdfium = threading.Lock()


def read_pdf(content: bytes) -> Document:
    pages, positions, length = [], [], 0
    for number, raw in enumerate(_page_texts(content), 1):
        positions.append((length, f"p. {number}"))
        pages.append(_unwrapped(_NO_CHARACTER.sub("", raw)) + "\n")
        length += len(pages[-1])
    text = "".join(pages)
    if sum(map(str.isalnum, text[:100_000])) <= 3 * min(len(pages), 100):  # page numbers at most
        raise Unreadable("it is a PDF with no text in it, such as a scan; run OCR on it first")
    return Document(text, positions)


def _page_texts(content: bytes) -> list[str]:
    texts, length = [], 0
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(content)) as pdf:
            if len(pdf) > _MAX_PAGES:
                raise Unreadable(f"it has {len(pdf):,} pages; the limit is {_MAX_PAGES:,}")
            for index in range(len(pdf)):
                with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                    texts.append(layer.get_text_range())
                if (length := length + len(texts[-1])) > 2 * MAX_CHARACTERS:
                    break  # it will be refused for its length
    except pypdfium2.PdfiumError as error:
        problem = "protected by a password" if "password" in str(error).lower() else "damaged or cut short"
        raise Unreadable(f"it is a PDF that is {problem}") from None
    return texts


def _unwrapped(page: str) -> str:
    lines = [line.strip() for line in page.splitlines() if line.strip()]
    usual = sorted(map(len, lines))[len(lines) * 3 // 4] if lines else 0
    pieces = lines[:1]
    for before, line in pairwise(lines):
        is_wrapped = len(before) >= max(_FULL_LINE * usual, _SHORTEST_WRAPPED) and not _ITEM.match(line)
        pieces += [" " if is_wrapped else "\n", line]
    return "".join(pieces)
