"""Telling which statements of an answer are about the user's brand, although they may not name it."""

from bisect import bisect_left
from collections.abc import Sequence

from citeproof.gateway.v1.judgment_pb2 import Statement
from citeproof_common.text.answer_sentences import AnswerSentence
from citeproof_common.text.blocks import Block, Kind
from citeproof_common.text.statements import is_item_title
from citeproof_judgment.brands.attribution import attribute
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.layout import Layout, Span
from citeproof_judgment.brands.mentions import mentions_by_segment
from citeproof_judgment.facts.claims import MINE
from citeproof_judgment.language.brands import Brands


class Subjects:
    """`mine` is the user's brand in one answer, `others` are all its other brands, and `names` the listed ones."""

    def __init__(self, layout: Layout, question: str, mine: Brand, others: Sequence[Brand], names: Brands) -> None:
        self._names = names
        self._my_mentions = [mention.start for mention in mine.mentions]
        self._other_mentions = sorted(mention.start for brand in others for mention in brand.mentions)
        remarks = attribute(layout, mentions_by_segment(layout, [mine, *others]))
        self._my_remarks = [remark.span.start for remark in remarks.get(mine, [])]
        self._other_remarks = sorted(remark.span.start for brand in others for remark in remarks.get(brand, []))
        self._is_asked_about_me = names.named_in(question) == {MINE}

    def is_mine(self, statement: Statement, titles: Sequence[str]) -> bool:
        """Return whether a statement, which stands under `titles`, names the user's brand or has it as its subject."""
        span = Span(statement.start, statement.end)
        if _any_within(self._my_mentions, span) or _any_within(self._my_remarks, span):
            return True
        # Under the brand's own heading, a name that the user did not list is more likely its plan than its rival.
        if self._names.named_in(" ".join(titles)) == {MINE} and not self._names.find(statement.text):
            return True
        if _any_within(self._other_remarks, span):
            return False
        if named := self._names.named_in(statement.subject):
            return MINE in named
        # An answer to a question about the brand stays on it, until it turns to another.
        last_other = _last_before(self._other_mentions, span.start)
        return self._is_asked_about_me and last_other <= _last_before(self._my_mentions, span.start)


def titles_above(sentences: Sequence[AnswerSentence]) -> dict[int, list[str]]:
    """Return for each sentence, by its start, the nearest heading and the titles of the list items that it is under."""
    titles: dict[Block | None, str] = {}
    above = {}
    for sentence in sentences:
        blocks: list[Block | None] = []
        block: Block | None = sentence.block
        while block:
            blocks.insert(0, block)
            block = block.parent
        above[sentence.start] = [titles[block] for block in (sentence.block.heading, *blocks) if block in titles]
        if sentence.block.kind is Kind.HEADING or is_item_title(sentence):
            titles[sentence.block] = sentence.words.lstrip("0123456789.) ")
    return above


def _any_within(offsets: Sequence[int], span: Span) -> bool:
    return bisect_left(offsets, span.start) < bisect_left(offsets, span.end)


def _last_before(offsets: Sequence[int], offset: int) -> int:
    """Return the last of some ordered offsets that is before another, or -1."""
    index = bisect_left(offsets, offset)
    return offsets[index - 1] if index else -1
