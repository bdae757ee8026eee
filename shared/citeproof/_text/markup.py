"""An answer's text, told apart into prose, links, markers, code and source lists."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from citeproof._text.links import Link, Marker, Token, scan
from citeproof._text.source_lists import ListedSource, find_source_lists

# Stands in for each character that is not prose, so that offsets hold and no name matches across it.
BLANK = "\ufffc"
_FENCE = re.compile(r"^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)(?P<language>[^`\n]*+)$", re.MULTILINE)
_ADDRESS = re.compile(r"(?:https?://)?[\w-]++(?:\.[\w-]++)++(?:[/?]\S*+)?")
_MORE_SOURCES = re.compile(r"\+\d\d?$")  # as in "Hanbit+2"


@dataclass(frozen=True, slots=True)
class Markup:
    # The text with code blocks and source lists turned into line breaks.
    body: str
    tokens: list[Token]
    listed: list[ListedSource]

    @property
    def links(self) -> list[Link]:
        return [token for token in self.tokens if isinstance(token, Link)]

    @property
    def markers(self) -> list[Marker]:
        return [token for token in self.tokens if isinstance(token, Marker)]

    def prose(self) -> str:
        """The words that a reader sees as the answer's own, at their own offsets."""
        return overwrite(self.body, self._not_prose(), BLANK)

    def is_worded(self, link: Link) -> bool:
        """Whether a link shows words of the sentence, and not a number, an address or the name of a source."""
        label = self.body[link.label_start : link.label_end].strip("*_ ")
        if not label or label.strip("[]^").isdecimal() or _MORE_SOURCES.search(label) or self._is_chip(link):
            return False
        # "[Booking.com](…) lists" shows a name; "[booking.com](…)" shows where the link goes.
        return not (_ADDRESS.fullmatch(label) and (label.islower() or "/" in label))

    def _is_chip(self, link: Link) -> bool:
        before, after = self.body[max(link.start - 3, 0) : link.start], self.body[link.end : link.end + 3]
        return before.endswith(("(", "（", "), ", "], ")) and after.startswith((")", "）", ", ["))

    def _not_prose(self) -> Iterator[tuple[int, int]]:
        for token in self.tokens:
            if isinstance(token, Link) and self.is_worded(token):
                yield token.start, token.label_start
                yield token.label_end, token.end
            else:
                yield token.start, token.end


def parse(text: str) -> Markup:
    body = overwrite(text, _code_blocks(text), "\n")
    lists = find_source_lists(body)
    body = overwrite(body, lists.ranges, "\n")
    references = {source.key: source.url for source in reversed(lists.sources)}
    tokens = list(scan(body, references))
    if any(isinstance(token, Marker) and not token.faint for token in tokens):
        tokens = [token for token in tokens if not (isinstance(token, Marker) and token.faint)]
    return Markup(body, tokens, lists.sources)


def overwrite(text: str, ranges: Iterable[tuple[int, int]], filler: str) -> str:
    """`text` with each of the ordered, disjoint `ranges` filled in."""
    pieces, position = [], 0
    for start, end in ranges:
        pieces += [text[position:start], filler * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _code_blocks(text: str) -> Iterator[tuple[int, int]]:
    if "```" not in text and "~~~" not in text:
        return
    opening = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif fence["fence"].startswith(opening["fence"]) and not fence["language"].strip():
            # People paste whole answers inside a fence.
            is_whole = opening.start() < 4 and fence.end() > len(text) - 4
            if opening["language"].strip() in ("markdown", "md", *(("", "text") if is_whole else ())):
                yield from (opening.span(), fence.span())
            else:
                yield opening.start(), fence.end()
            opening = None
