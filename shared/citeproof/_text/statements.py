"""Splitting an answer into the sentences that state something, each tied to its citations."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from citeproof._text import markup
from citeproof._text.links import Link
from citeproof._text.markup import BLANK
from citeproof._text.sentences import split_sentences
from citeproof.gateway.v1.analysis_pb2 import UnifiedCitation
from citeproof.gateway.v1.judgment_pb2 import Statement

# A line, with those that only continue it after a hard wrap.
_BLOCK = re.compile(r"[^\r\n]++(?:(?<![.!?:|])\r?\n[ \t]*+[a-z][^\r\n]*+)*+")
_LEAD = re.compile(r"(?:\s|>|[-*+•·]\s|\d{1,3}[.)]\s|[①-⑳])*+(?P<heading>#{1,6}\s++)?")
_TABLE_RULE = re.compile(r"\s*+\|?\s*+:?-++:?\s*+\|[-:|\s]*+")
_EMPHASISED_TITLE = re.compile(r"(\*\*|__)[^*_]*[^*_.!?。다요]\1:?")
_SOURCE_NOTE = re.compile(r"[\W_]*+(?:(?:sources?|see|출처|참고|出典|来源)[\W_]*+)?", re.IGNORECASE)
_ASKS_OR_INTRODUCES = re.compile(r"[?？:：][\W_]*+$")
_SMALL_TALK = re.compile(
    r"[\W_]*+(?:(?:now,? )?(?:let me|let's|i'll|i will|i can help)\b|(?:i )?hope (?:this|that)|feel free|would you like"
    r"|if you(?:'d)? (?:like|want)[^.]{0,80}\bI can|(?:sure|certainly|of course|great question)[!.])"
    r"|.{0,200}?(?:(?:검색|찾아|알아|확인해|정리해|도와|안내해) ?(?:해 ?)?(?:보|드리)(?:겠습니다|겠어요)"
    r"|(?:드릴|볼)게요|도움이 되[셨었길]"
    r"|(?:말씀해|알려) ?주(?:세요|시면)|(?:확인|문의|상담|참고)(?:하|해 ?보)(?:세요|십시오|시기 바랍니다))",
    re.IGNORECASE,
)
# Stands for the syntax around a link's words, which is part of the sentence and no citation.
_LINK_SYNTAX = "_"
_CITATIONS = re.compile(
    rf" ?[(（](?:(?:[Ss]ources?|[Ss]ee|출처|참고):? ?)?{BLANK}[{BLANK},; ]*+[)）]| ?{BLANK}(?:[,; ]*+{BLANK})*+"
)
_SOURCE_WORD = re.compile(r"(?:source|link|ref|출처|참고|링크|원문) ?\d*", re.IGNORECASE)
_COULD_END = re.compile(r"[\d%.!다요] ?$")
_ENDS_HERE = re.compile(r"[.。]?[ \t]*+(?:[\r\n]|$)|[.。] ")
_EMPHASIS = re.compile(r"\*{1,3}+|`++|~~|(?<![A-Za-z\d_])_++|_++(?![A-Za-z\d])")


@dataclass(slots=True)
class _Sentence:
    start: int
    end: int
    # Up to here, citations are its own.
    reach: int
    is_title: bool = False
    # Of the table that it is a row of.
    columns: str = ""
    positions: set[int] = field(default_factory=set)


def split_statements(answer: str, citations: Iterable[UnifiedCitation]) -> list[Statement]:
    words = _words(markup.parse(answer))
    sentences = list(_sentences(words))
    _tie(sentences, citations, words)
    return [
        Statement(
            start=each.start,
            end=each.end,
            text=answer[each.start : each.end],
            citation_positions=sorted(each.positions),
            words=_plain(words[each.start : each.end], each.columns),
        )
        for each in sentences
        # What the engine cites a source for, it has stated.
        if each.positions or not (each.is_title or _states_nothing(words[each.start : each.end]))
    ]


def _words(parsed: markup.Markup) -> str:
    """The text with citations blanked, and links that are part of a sentence reduced to their words."""
    worded = [each for each in parsed.links if parsed.is_worded(each) and not _names_a_source(parsed.body, each)]
    syntax = (piece for each in worded for piece in ((each.start, each.label_start), (each.label_end, each.end)))
    starts = {link.start for link in worded}
    cited = ((each.start, each.end) for each in parsed.tokens if not (isinstance(each, Link) and each.start in starts))
    return markup.overwrite(markup.overwrite(parsed.body, syntax, _LINK_SYNTAX), cited, BLANK)


def _names_a_source(text: str, link: Link) -> bool:
    """As in "… in 2016 [Reuters](…)." A link that ends a sentence is part of it only if the sentence needs it."""
    is_last = _ENDS_HERE.match(text, link.end) and _COULD_END.search(text[max(link.start - 3, 0) : link.start])
    return bool(is_last or _SOURCE_WORD.fullmatch(text[link.label_start : link.label_end]))


def _plain(words: str, columns: str = "") -> str:
    plain = " ".join(_EMPHASIS.sub("", _CITATIONS.sub("", words)).split())
    if not plain.startswith("|"):
        return plain
    first, *cells = (each.strip() for each in plain.strip("|").split("|"))
    titles = _EMPHASIS.sub("", columns).strip("| ").split("|")[1:]
    named = [f"{title.strip()} {cell}".strip() for cell, title in zip_longest(cells, titles, fillvalue="") if cell]
    return f"{first}: {', '.join(named)}" if named else first


def _sentences(words: str) -> Iterator[_Sentence]:
    previous: _Sentence | None = None
    for sentence in _pieces(words):
        text = words[sentence.start : sentence.end]
        if _SOURCE_NOTE.fullmatch(text):
            if previous and BLANK in words[sentence.start : sentence.reach]:
                previous.reach = sentence.reach  # citations on a line of their own belong to what came before
            continue
        sentence.start += len(text) - len(text.lstrip())
        sentence.end -= len(text) - len(text.rstrip())
        yield sentence
        previous = sentence


def _pieces(words: str) -> Iterator[_Sentence]:
    blocks, columns = list(_BLOCK.finditer(words)), ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        lead = _LEAD.match(block[0])
        assert lead  # it matches anywhere
        start, text = block.start() + lead.end(), block[0][lead.end() :].rstrip()
        heads_table = bool(following and "|" in text and _TABLE_RULE.fullmatch(following[0]))
        is_title = bool(heads_table or lead["heading"] or _EMPHASISED_TITLE.fullmatch(text))
        columns = text if heads_table else columns if text.startswith("|") else ""
        if is_title or text.startswith("|"):  # a row's cells mean something only together
            yield _Sentence(start, start + len(text), start + len(text), is_title, "" if is_title else columns)
        else:
            yield from (
                _Sentence(start + first, start + end, start + reach) for first, end, reach in split_sentences(text)
            )


def _tie(sentences: list[_Sentence], citations: Iterable[UnifiedCitation], words: str) -> None:
    reaches = [sentence.reach for sentence in sentences]
    for citation in citations:
        for span in citation.text_spans:
            touched, index = [], bisect_right(reaches, span.start)
            while index < len(sentences) and sentences[index].start < span.end:
                touched.append(sentences[index])
                index += 1
            # A claim's range may begin on the last sentence's full stop; a marker's holds no words at all.
            worded = [
                each for each in touched if _has_words(words[max(each.start, span.start) : min(each.end, span.end)])
            ]
            for sentence in worded or touched[:1]:
                sentence.positions.add(citation.position)


def _has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _states_nothing(text: str) -> bool:
    is_fragment = text.isascii() and len(re.findall(r"[A-Za-z\d]+", text)) < 3 and not text.endswith(".")
    return is_fragment or bool(_ASKS_OR_INTRODUCES.search(text[-50:]) or _SMALL_TALK.match(text.replace("’", "'")))
