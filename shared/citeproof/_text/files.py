"""Text files as people save them."""

import codecs
import re
from itertools import islice
from pathlib import Path

MAX_FILE_BYTES = 64 * 1024 * 1024
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_PAIRS_SAMPLED = 100_000
_NOT_TEXT = "it is not a text file; save it as text or Markdown in UTF-8"


class UnreadableFile(ValueError):
    pass


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        return decode(data)
    except OSError as error:
        raise UnreadableFile(f"can't read {path}: {error.strerror}") from None
    except UnreadableFile as error:
        raise UnreadableFile(f"can't read {path}: {error}") from None


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32, CP949 or another legacy code page, with "\\n" line ends."""
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableFile(f"it is larger than {MAX_FILE_BYTES // 2**20} MiB")
    if data.startswith((b"%PDF-", b"{\\rtf")):
        raise UnreadableFile(_NOT_TEXT)
    if 0 < data.count(0) < len(data) / 4 and _decodes(data, "utf-8"):
        data = data.replace(b"\x00", b"")  # fixed-width exports leave NULs, and they are too few for UTF-16
    encoding = _encoding(data)
    try:
        # Not final, so that a file cut off inside a character is reported as cut off by whatever reads it.
        text = codecs.getincrementaldecoder(encoding)().decode(data, final=False)
    except UnicodeError:
        raise UnreadableFile(_NOT_TEXT) from None
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    if _CONTROL.search(text):
        raise UnreadableFile(_NOT_TEXT)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    if b"\x00" in data.rstrip(b"\x00"):
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(data, final=False)
    except UnicodeDecodeError:
        return _legacy_encoding(data)
    # With only ASCII before it, an unfinished last character is more likely a code page's "é".
    return _legacy_encoding(data) if text.isascii() and not data.isascii() else "utf-8"


def _legacy_encoding(data: bytes) -> str:
    # Detectors guess badly on a few words, so the two commonest cases are told by their bytes.
    pairs = [found[0] for found in islice(re.finditer(rb"[\x80-\xff].", data, re.DOTALL), _PAIRS_SAMPLED)]
    everyday_korean = sum(pair[1] >= 0xA1 and (pair[0] in b"\xa1\xa2\xa3" or 0xB0 <= pair[0] <= 0xC8) for pair in pairs)
    # Chinese in GBK also decodes as CP949, but as Hanja mixed with Hangul, and with no spaces.
    is_chinese = any(pair[0] > 0xC8 for pair in pairs) and not re.search(rb"[\x80-\xff] [\x80-\xff]", data)
    if pairs and everyday_korean >= 0.75 * len(pairs) and not is_chinese and _decodes(data, "cp949"):
        return "cp949"
    if not re.search(rb"[\x80-\xff]{3}", data) and _decodes(data, "cp1252"):
        return "cp1252"

    from charset_normalizer import from_bytes  # slow to import and seldom needed

    guess = from_bytes(data, cp_isolation=["cp932", "gb18030", "big5", "euc_jp", "cp1252"]).best()
    if guess is None:
        raise UnreadableFile("its encoding can't be told; save it in UTF-8")
    return guess.encoding


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        codecs.getincrementaldecoder(encoding)().decode(data, final=False)
    except UnicodeDecodeError:
        return False
    return True
