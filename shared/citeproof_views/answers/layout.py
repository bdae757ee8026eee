"""Reading an answer into pieces, once and whatever is marked in it later.

Links, citation marks and images are found by the scanner that the figures rest on, so both see the same ones. They are
blanked before the Markdown is read, which keeps every offset, and are then put back as pieces of their own.
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from citeproof.gateway.v1.judgment_pb2 import Statement
from citeproof_common.text import markup
from citeproof_common.text.links import Link, Marker, Token, Unseen, scan
from citeproof_common.text.markup import BLANK
from citeproof_common.text.source_lists import ListedSource
from citeproof_views.answers.markdown import read_markdown
from citeproof_views.answers.pieces import LINE_BREAK, Kind, Piece, Run, Tag, cut

# Reading more would take too long.
MAX_CHARACTERS = 200_000
# A list's entry such as "1. …", "[1] …", "[^1_1]: …", "[name]: …", "(1) …" or "① …".
_KEYED_ENTRY = re.compile(r"[\s>|(※*•-]*+(?:\\?[\[【]\^?\d|\[[^\[\]\n]++\]:|[\d¹²³⁴-⁹①-⑳])")
# A tag with no picture's address, such as <img src="...">, is something that the answer talks about.
_IMAGE = re.compile(r"""!\[|<img\s[^<>]*?\bsrc=["']?(?:https?:|data:|/)""")
_IMAGE_DESCRIPTION = re.compile(r"""^!\[([^\]]*+)|\salt=(?:"([^"]*+)|'([^']*+))""")
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_INLINE_TAGS = frozenset({"strong", "em", "s", "code"})


@dataclass(frozen=True, slots=True)
class _Blank:
    """A range that the Markdown parser does not see, and the piece that stands for it, if any does."""

    start: int
    end: int
    piece: Piece | None = None
    # For the syntax that opens a link, where the words after it lead.
    opens_link: str = ""


class Layout:
    """An answer's pieces, up to MAX_CHARACTERS of its text."""

    def __init__(self, text: str, *, hidden: Iterable[tuple[int, int]] = (), keeps_lists: bool = False) -> None:
        """`hidden` are ranges to leave out. So is a numbered list of sources, unless `keeps_lists`."""
        self._text = text
        shown = markup.overwrite(text, hidden, BLANK)
        parsed = markup.parse(shown)
        # The sources that the text lists, if their list was taken out of it.
        self.listed: Sequence[ListedSource] = ()
        if not keeps_lists and _has_numbered_list(shown, parsed):
            self.listed = parsed.listed
            shown = markup.overwrite(shown, parsed.list_ranges, "\n")
        else:
            parsed = _with_links_of_lists(shown, parsed)

        blanks = _find_blanks(parsed)
        shown = markup.overwrite(shown, ((blank.start, blank.end) for blank in blanks), BLANK)
        fences = [(start, end) for start, end in markup.code_blocks(text) if "\n" not in text[start:end]]
        shown = markup.overwrite(shown, fences, " ")[:MAX_CHARACTERS]
        self.pieces = list(_fill_blanks(read_markdown(shown), blanks))
        self._runs = [(index, piece) for index, piece in enumerate(self.pieces) if isinstance(piece, Run)]

    def sentence(self, statement: Statement) -> str:
        """Return a statement as the answer words it, without Markdown and citation marks.

        `Statement.words` is what the judge read instead. It lacks addresses, and may have gained a subject.
        """
        # In a statement that cites nothing, "[0]" is no citation mark.
        keeps_marks = not (statement.citation_positions or statement.source_number)
        start, end = statement.start, statement.end
        if end <= MAX_CHARACTERS and self._text[start:end] == statement.text:
            words = self._one_line(start, end, keeps_marks=keeps_marks)
        else:
            words = Layout(statement.text)._one_line(0, len(statement.text), keeps_marks=keeps_marks)
        return words or statement.words

    def passage(self, quote: str) -> str:
        """Return a stretch of the answer's text on one line, without Markdown and citation marks."""
        start = self._text.find(quote, 0, MAX_CHARACTERS)
        if start >= 0:
            words = self._one_line(start, start + len(quote), keeps_marks=False)
        else:
            words = Layout(quote)._one_line(0, len(quote), keeps_marks=False)
        return words or " ".join(quote.split())

    def _one_line(self, start: int, end: int, *, keeps_marks: bool) -> str:
        first = bisect_right(self._runs, start, key=lambda pair: pair[1].end)
        last = bisect_left(self._runs, end, key=lambda pair: pair[1].start) - 1
        if first > last:
            return ""
        text = ""
        for piece in cut(self.pieces[self._runs[first][0] : self._runs[last][0] + 1], (start, end)):
            if isinstance(piece, Tag):
                text += _separator(piece)
            elif piece.kind is Kind.MARK and not keeps_marks:
                text = text.rstrip()
            elif piece.kind is not Kind.IMAGE and start < piece.end and piece.start < end:
                text += piece.text
        return " ".join(text.split())

    def after_marks(self, offset: int) -> int:
        """Return the offset after the citation marks that directly follow `offset`."""
        first = bisect_right(self._runs, offset, key=lambda pair: pair[1].end)
        if first == len(self._runs):
            return offset
        for index in range(self._runs[first][0], len(self.pieces)):
            piece = self.pieces[index]
            if isinstance(piece, Tag):
                if piece.name not in _INLINE_TAGS:
                    break
            elif piece.kind is Kind.MARK:
                offset = piece.end
            elif piece.text[max(offset - piece.start, 0) :].strip():
                break
        return offset


@lru_cache(maxsize=8)
def layout_of(answer: str) -> Layout:
    """Return an engine's answer as it is shown. It is cached, since a page asks again for each list of statements."""
    return Layout(answer)


def _separator(tag: Tag) -> str:
    """Return what stands for a tag in a sentence on one line."""
    if tag.name in _INLINE_TAGS:
        return ""
    return " | " if tag.name in ("td", "th") and not tag.is_closing else " "


def _has_numbered_list(text: str, parsed: markup.Markup) -> bool:
    """Return whether the text lists its sources under numbers of its own, which need not be their positions."""
    return bool(parsed.markers) or any(_KEYED_ENTRY.match(text, source.start) for source in parsed.listed)


def _with_links_of_lists(text: str, parsed: markup.Markup) -> markup.Markup:
    """Return the markup with the links and marks inside its source lists too."""
    lists = [(start, end) for start, end in parsed.list_ranges if start < end]
    between = zip([0, *(end for _, end in lists)], [*(start for start, _ in lists), len(text)], strict=True)
    tokens = [*parsed.tokens, *scan(markup.overwrite(text, between, "\n"), {})]
    body = markup.overwrite(text, markup.code_blocks(text), "\n")
    return replace(parsed, body=body, tokens=sorted(tokens, key=lambda token: token.start))


def _find_blanks(parsed: markup.Markup) -> list[_Blank]:
    """Return the ranges that are not Markdown to be read, in order. They do not overlap."""
    blanks = [blank for token in parsed.tokens for blank in _blanks_of(token, parsed)]
    rest = markup.overwrite(parsed.body, ((blank.start, blank.end) for blank in blanks), BLANK)
    outside_code = re.sub(r"`[^`\n]*+`", lambda code: " " * len(code[0]), rest)
    # Markdown has no other way to break a line in a table's cell.
    blanks += [_Blank(*tag.span(), LINE_BREAK) for tag in _BREAK_TAG.finditer(outside_code)]
    return _with_parentheses(sorted(blanks, key=lambda blank: blank.start), parsed.body)


def _blanks_of(token: Token, parsed: markup.Markup) -> Iterator[_Blank]:
    start, end = token.start, token.end
    written = parsed.body[start:end]
    if isinstance(token, Marker):
        is_footnote = written.startswith(("[^", "<sup", "\\"))
        text = f"[{', '.join(token.keys)}]" if is_footnote else written
        yield _Blank(start, end, Run(start, end, text, Kind.MARK))
    elif isinstance(token, Link):
        yield from _blanks_of_link(token, parsed)
    elif isinstance(token, Unseen) and _IMAGE.match(written):
        yield _Blank(start, end, _image(written, start))
    elif isinstance(token, Unseen) and not written.startswith(("`", "<img")):
        yield _Blank(start, end)


def _blanks_of_link(link: Link, parsed: markup.Markup) -> Iterator[_Blank]:
    start, end = link.start, link.end
    label = parsed.label(link)
    if link.label_start == start:  # a bare address
        address = re.sub(r"^<|>$|\\(?=[_&#~])", "", parsed.body[start:end])
        yield _Blank(start, end, Run(start, end, address, url=link.url))
    elif label.startswith("!["):
        yield _Blank(start, end, replace(_image(label, start), end=end, url=link.url))
    elif parsed.only_cites(link):
        yield _Blank(start, end, Run(start, end, f"[{label.strip('[]^') or link.url}]", Kind.MARK, link.url))
    else:
        yield _Blank(start, link.label_start, opens_link=link.url)
        yield _Blank(link.label_end, end)


def _image(written: str, start: int) -> Run:
    found = _IMAGE_DESCRIPTION.search(written)
    description = html.unescape("".join(found.groups(""))) if found else ""
    return Run(start, start + len(written), description.strip(), Kind.IMAGE)


def _with_parentheses(blanks: Sequence[_Blank], text: str) -> list[_Blank]:
    """Return the blanks, with each mark grown over the parentheses and commas that hold only marks together."""
    marks = [(blank.start, blank.end) for blank in blanks if _is_mark(blank.piece)]
    groups = re.finditer(rf"[(（]{BLANK}(?:[,; ]*+{BLANK})*+[)）]", markup.overwrite(text, marks, BLANK))
    grown = list(blanks)
    for group in groups:
        first = bisect_left(blanks, group.start(), key=lambda blank: blank.start)
        last = bisect_left(blanks, group.end(), key=lambda blank: blank.start) - 1
        for index in range(first, last + 1):
            start = group.start() if index == first else blanks[index].start
            end = group.end() if index == last else blanks[index + 1].start
            mark = blanks[index].piece
            if isinstance(mark, Run):
                grown[index] = _Blank(start, end, replace(mark, start=start, end=end))
    return grown


def _is_mark(piece: Piece | None) -> bool:
    return isinstance(piece, Run) and piece.kind is Kind.MARK


def _fill_blanks(pieces: Iterable[Piece], blanks: Sequence[_Blank]) -> Iterator[Piece]:
    """Yield the pieces with each blank replaced by what stands for it, and each link's words given its address."""
    blanks_by_start = {blank.start: blank for blank in blanks}
    url = ""
    for piece in pieces:
        if isinstance(piece, Tag):
            url = url if piece.name in _INLINE_TAGS else ""
            yield piece
        elif BLANK not in piece.text:
            yield replace(piece, url=url)
        else:
            for part in re.finditer(f"{BLANK}|[^{BLANK}]+", piece.text):
                start = min(piece.start + part.start(), piece.end)
                if part[0] != BLANK:
                    yield Run(start, min(start + len(part[0]), piece.end), part[0], url=url)
                elif blank := blanks_by_start.pop(start, None):
                    url = blank.opens_link
                    if blank.piece:
                        yield blank.piece
