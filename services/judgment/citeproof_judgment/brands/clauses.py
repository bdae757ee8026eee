"""Cutting a sentence into clauses that each say one thing."""

import re
from collections.abc import Sequence

from citeproof_judgment.brands.layout import Layout, Span

# What is matched is left out of both clauses.
_JOINT = re.compile(
    r"""
      ;[ ]
    | ,?\ (?:but|whereas|although|though)\                      # "It is cheap but support is slow"
    | \ while\ (?=[*_]*[A-Z])                                   # "A is cheap while B is quick"
    | ,\ (?:and|while|yet|so|which\ makes|making)\              # "It is cheap, and support is quick"
    | (?:(?<=지만)|(?<=으나)|(?<=는데)|(?<=반면)|(?<=으며)),?\   # 저렴하지만 느립니다
    | (?<=[가-힣][고며]),\                                      # 저렴하고, 빠릅니다
    | (?:(?<=[하되있없좋많적높낮쉽넓싸크르]고)|(?<=[하되이]며))\ (?![있싶계])  # 저렴하고 빠릅니다, but not 하고 있다
    """,
    re.VERBOSE,
)
# "While it is cheap, support is slow"
_OPENING_CONTRAST = re.compile(r"(?:While|Although|Though|Whereas)\b[^,]+(?P<joint>, )")
# "Avoid it because it is slow"
_CAUSE_AFTER = re.compile(r"\b(?:because(?: of)?|since|due to|thanks to) (?P<cause>.+)")
# "느려서 추천하지 않습니다", "저렴하기 때문에 추천합니다". 에서 and 로서 are particles.
_CAUSE_BEFORE = re.compile(r"(?P<cause>.+?(?:(?<![에로])서|때문에|덕분에|므로)),? ")
_FEWEST_WORDS = 2


def split_clauses(layout: Layout, sentence: Span, names: Sequence[Span]) -> list[Span]:
    """Return a sentence's clauses. No cut is made inside one of `names`."""
    joints = [Span(*joint.span()) for joint in _JOINT.finditer(layout.prose, *sentence)]
    if contrast := _OPENING_CONTRAST.match(layout.prose, *sentence):
        joints = sorted([*joints, Span(*contrast.span("joint"))])

    clauses = []
    start = sentence.start
    for joint in joints:
        before, after = Span(start, joint.start), Span(joint.end, sentence.end)
        is_long_enough = all(len(layout.text(side).split()) >= _FEWEST_WORDS for side in (before, after))
        if is_long_enough and not any(name.overlaps(joint) for name in names) and not _is_series(layout, before, joint):
            clauses.append(before)
            start = joint.end
    clauses.append(Span(start, sentence.end))
    return [layout.trimmed(clause) for clause in clauses]


def cause_in(layout: Layout, clause: Span, names: Sequence[Span]) -> Span | None:
    """Return the part of a clause that says why, if it has one. `names` are the mentions of the clause's brand."""
    found = _CAUSE_AFTER.search(layout.prose, *clause)
    if not found:
        # A Korean cause stands between the brand's name and the verdict.
        name = next((name for name in names if clause.holds(name)), None)
        start = layout.prose.find(" ", name.end, clause.end) + 1 if name else clause.start
        found = _CAUSE_BEFORE.match(layout.prose, start, clause.end) if start or not name else None
    is_long_enough = found and len(found["cause"].split()) >= _FEWEST_WORDS
    return Span(*found.span("cause")) if found and is_long_enough else None


def _is_series(layout: Layout, before: Span, joint: Span) -> bool:
    """Return whether a joint is the last of a series, as in "light, quiet, and cheap"."""
    _, comma, last_item = layout.text(before).rpartition(", ")
    return layout.text(joint) == ", and " and bool(comma) and len(last_item.split()) <= 3
