"""The parts that an evidence file is made of. Their text is plain, and each format escapes it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    # 1 for the file's title.
    level: int
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_notice: bool = False


@dataclass(frozen=True)
class Link:
    url: str


@dataclass(frozen=True)
class Details:
    """Labelled values. A label may have several lines, and one with none is left out."""

    lines_by_label: dict[str, list[str | Link]]


@dataclass(frozen=True)
class Letter:
    """A text to copy and send. Each paragraph is a list of lines."""

    paragraphs: list[list[str]]


Block = Heading | Paragraph | Details | Letter
