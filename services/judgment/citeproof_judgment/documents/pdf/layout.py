"""Words on a page, and the lines that they make."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Word:
    """In points, from the page's top left corner."""

    text: str
    left: float
    right: float
    # Its middle.
    y: float
    height: float


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    # In reading order.
    words: list[Word] = field(default_factory=list)


@dataclass(slots=True)
class Line:
    text: str
    page: Page
    left: float
    right: float
    y: float


def lines_of(page: Page, words: Iterable[Word]) -> list[Line]:
    """By where the words stand, since a text layer's own line ends are often missing."""
    groups: list[list[Word]] = []
    for word in words:
        last = groups[-1][-1] if groups else None
        if last and word.right > last.left and abs(word.y - last.y) < 0.7 * max(word.height, last.height, 6):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [
        Line(" ".join(word.text for word in group), page, group[0].left, group[-1].right, group[0].y)
        for group in groups
    ]
