"""A PDF's words: from its text layer, or by OCR where a page is only an image."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import pypdfium2

from citeproof_judgment.documents.document import Unreadable, check_length
from citeproof_judgment.documents.pdf.layout import Page, Word

_MAX_PAGES = 3000
# PDFium puts a mark in place of a hyphen at a line's end, and leaves the line end out.
_WORD = re.compile(r"[^\s\x02\ufffe]++[\x02\ufffe]?")
_HYPHEN_MARK = str.maketrans("\x02\ufffe", "--")
_NO_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\uffff]")
_MOST_PIXELS = 3600
# PDFium is not thread-safe.
_pdfium = threading.Lock()


def text_layer(content: bytes) -> list[Page]:
    pages, length = [], 0
    with _opened(content) as pdf:
        if len(pdf) > _MAX_PAGES:
            raise Unreadable(f"it has {len(pdf):,} pages; the limit is {_MAX_PAGES:,}")
        for index in range(len(pdf)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                length += layer.count_chars()
                check_length(length // 2)  # spaces and running heads are yet to go
                pages.append(Page(index + 1, *page.get_size()))
                pages[-1].words.extend(_words(layer, page))
    return pages


def properties_of(content: bytes) -> dict[str, str]:
    with _opened(content) as pdf:
        try:
            return {name: _NO_CHARACTER.sub(" ", value) for name, value in pdf.get_metadata_dict().items()}
        except UnicodeError:
            return {}


def image_of(content: bytes, page: Page, dots_per_inch: int) -> tuple[bytes, float]:
    """The page as a grey PGM image, and its pixels to a point."""
    scale = min(dots_per_inch / 72, _MOST_PIXELS / max(page.width, page.height, 1))
    with _opened(content) as pdf, closing(pdf[page.number - 1]) as drawn:
        pixels = drawn.render(scale=scale, grayscale=True).to_numpy()
        return f"P5 {pixels.shape[1]} {pixels.shape[0]} 255\n".encode() + pixels.tobytes(), scale


@contextmanager
def _opened(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(content)) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        problem = "protected by a password" if "password" in str(error).lower() else "damaged or cut short"
        raise Unreadable(f"it is a PDF that is {problem}") from None


def _words(layer: pypdfium2.PdfTextPage, page: pypdfium2.PdfPage) -> Iterator[Word]:
    count, text = layer.count_chars(), layer.get_text_range()
    if len(text) != count:  # some glyph is no character or two, so places in the text are not places on the page
        codes = (pypdfium2.raw.FPDFText_GetUnicode(layer, index) for index in range(count))
        text = "".join(chr(code) if 0 < code < 0x110000 else "\uffff" for code in codes)
    box, turns = page.get_bbox(), page.get_rotation() // 90
    for found in _WORD.finditer(text):
        if written := _NO_CHARACTER.sub("", found[0].translate(_HYPHEN_MARK)):
            first, last = (layer.get_charbox(at, loose=True) for at in (found.start(), found.end() - 1))
            (left, top, _, bottom), (_, _, right, _) = (_as_shown(each, box, turns) for each in (first, last))
            yield Word(written, left, right, (top + bottom) / 2, bottom - top)


def _as_shown(box: Sequence[float], page: Sequence[float], turns: int) -> tuple[float, float, float, float]:
    """From PDF's left, bottom, right and top to left, top, right and bottom on the page as a reader sees it."""
    left, top, right, bottom = box[0] - page[0], page[3] - box[3], box[2] - page[0], page[3] - box[1]
    width, height = page[2] - page[0], page[3] - page[1]
    for _ in range(turns):
        left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
    return left, top, right, bottom
