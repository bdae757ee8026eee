"""Word's superscripts, symbols and equations as text. Without this, 10³ reads as 103 and 5 µm as 5 m."""

from lxml import etree

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_SYMBOL_FONT = str.maketrans(
    "abgdezhqiklmnxoprstufcywGDQLXPSFYW\xa3\xb3\xb4\xb8\xb9\xbb\xae\xa5\xd6\xd7",
    "αβγδεζηθικλμνξοπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥×÷≠≈→∞√·",
)
# What stands before and after each part of an equation.
_AROUND = {
    "num": ("(", ")/"),
    "den": ("(", ")"),
    "sup": ("^(", ")"),
    "sub": ("_(", ")"),
    "rad": ("√(", ")"),
    "d": ("(", ")"),
}


def spell_out(root: etree._Element) -> None:
    for symbol in root.iter(f"{_W}sym"):
        code = symbol.get(f"{_W}char", "")[-2:]
        is_known = (
            symbol.get(f"{_W}font") == "Symbol"
            and len(code) == 2
            and all(each in "0123456789abcdefABCDEF" for each in code)
        )
        symbol.tag, symbol.text = f"{_W}t", chr(max(int(code, 16), 32)).translate(_SYMBOL_FONT) if is_known else "□"
    for run in root.iter(f"{_W}r"):
        if run.find(f"{_W}rPr/{_W}rFonts[@{_W}ascii='Symbol']") is not None:
            for text in run.iter(f"{_W}t"):
                text.text = "".join(
                    chr(ord(each) & 0xFF) if "\uf020" <= each <= "\uf0ff" else each for each in text.text or ""
                ).translate(_SYMBOL_FONT)
        before = next(run.itersiblings(f"{_W}r", preceding=True), None)
        is_power = (
            _is_raised(run)
            and before is not None
            and not _is_raised(before)
            and "".join(before.itertext())[-1:].isdigit()
        )
        if is_power and (first := run.find(f"{_W}t")) is not None and not (first.text or "a")[0].isalpha():
            first.text = f"^{first.text}"
    for name, (opening, closing) in _AROUND.items():
        for part in list(root.iter(f"{_MATH}{name}")):
            part.insert(0, _text(opening))
            part.append(_text(closing))


def _is_raised(run: etree._Element) -> bool:
    return run.find(f"{_W}rPr/{_W}vertAlign[@{_W}val='superscript']") is not None


def _text(words: str) -> etree._Element:
    (element := etree.Element(f"{_W}t")).text = words
    return element
