"""Showing a position in a document, such as "line 12" or "Pricing, para. 3".

Positions are identifiers: they are stored with each document, and users type them to cite a passage. So the API
gives them in one fixed notation, and this module parses that notation to translate its unit.
"""

import re

from citeproof_views.i18n import tr

_UNIT_AND_NUMBER = re.compile(r"(?P<unit>line|row|slide|footnote|endnote|para\.) (?P<number>\w+)")


def position_name(position: str) -> str:
    """Return a position in the current language. A heading in it is the document's own text, and is kept."""
    # A quotation of several passages has their positions joined by "; ".
    return "; ".join(", ".join(map(_part_name, single.split(", "))) for single in position.split("; "))


def _part_name(part: str) -> str:
    found = _UNIT_AND_NUMBER.fullmatch(part)
    if not found:
        return {"notes": tr("notes"), "replies": tr("replies")}.get(part, part)
    number = found["number"]
    names = {
        "line": tr("line {number}", number=number),
        "row": tr("row {number}", number=number),
        "slide": tr("slide {number}", number=number),
        "footnote": tr("footnote {number}", number=number),
        "endnote": tr("endnote {number}", number=number),
        "para.": tr("para. {number}", number=number),
    }
    return names[found["unit"]]
