"""The signals that a name is another brand's plan, product or branch, or an ordinary word."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from citeproof_common.text.blocks import Kind
from citeproof_common.text.english import dictionary
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.layout import Layout, Segment, Span
from citeproof_judgment.brands.names import has_korean

# Words that bring in another company.
_ALTERNATIVE = re.compile(
    r"""
      \b (?: alternativ | competit | rival | compar | similar )     # "Competitors such as Orbis"
    | \b (?: instead | unlike | than | versus | vs | elsewhere ) \b # "Try Orbis instead"
    | \b (?: also\ consider | better\ off | switch\ to )            # "Also consider Orbis"
    | 대안 | 대신 | 차라리 | 경쟁 | 비슷한 | 반면 | 타사 | 참고로   # 대안으로는 오르비스가 있습니다
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Words for the parts of one company's range.
_RANGE = re.compile(
    r"""
      \b (?: plan | tier | model | package | membership | edition | fare | branche? ) s? \b   # "| Plan | Price |"
    | 요금제 | 플랜 | 등급 | 모델 | 회원권 | 멤버십 | 운임 | 지점 | 라인업                    # 요금제는 세 가지입니다
    """,
    re.VERBOSE | re.IGNORECASE,
)


def signals(
    layout: Layout, question: str, candidate: Brand, mentions: Sequence[Span], owners: Sequence[Brand]
) -> list[float]:
    """Return a candidate's signals. `owners` are the other candidates that are listed, or are clearly brands."""
    name = candidate.names[0]
    segments = [segment for mention in mentions if (segment := layout.segment_at(mention))]
    context = {near for segment in segments for near in (segment, *_above(layout, segment))}
    is_alternative = any(map(_ALTERNATIVE.search, [question, *(layout.text(near.span) for near in context)]))
    asks_about_owner = any(_is_asked_about(owner, question) for owner in owners)
    is_beside_the_question = asks_about_owner and not _is_asked_about(candidate, question)
    owner_segments = {layout.segment_at(mention) for owner in owners for mention in owner.mentions}
    is_under_owner = [not owner_segments.isdisjoint(_above(layout, segment)) for segment in segments] or [False]
    is_ordinary = _is_made_of_ordinary_words(name)
    return [
        is_beside_the_question,
        is_beside_the_question and not is_alternative,
        is_alternative,
        fmean(is_under_owner),
        is_under_owner[0] and not is_alternative,
        bool(segments) and _is_introduced_as_range(layout, segments[0]),
        is_ordinary,
        is_ordinary and name.islower(),
        # An answer that gives its brands capitals seldom writes one without.
        name.islower() and not has_korean(name) and any(owner.names[0][0].isupper() for owner in owners),
    ]


def _is_asked_about(brand: Brand, question: str) -> bool:
    return any(name.casefold() in question.casefold() for name in brand.names)


def _above(layout: Layout, segment: Segment) -> Iterator[Segment]:
    """Yield what introduces a segment: its parent item's title or its lead-in, and its heading."""
    parent, heading = segment.block.parent, segment.block.heading
    if parent and parent in layout.by_block:
        yield layout.by_block[parent][0 if parent.kind is Kind.ITEM else -1]
    if heading and heading in layout.by_block:
        yield layout.by_block[heading][0]


def _is_introduced_as_range(layout: Layout, segment: Segment) -> bool:
    """Return whether a segment's heading, its lead-in or its table's first title speaks of plans or models."""
    first_title = segment.block.columns.lstrip("| ").partition("|")[0]
    introductions = [first_title, *(layout.text(above.span) for above in _above(layout, segment))]
    return any(map(_RANGE.search, introductions))


def _is_made_of_ordinary_words(name: str) -> bool:
    return all(word in dictionary() or word.removesuffix("s") in dictionary() for word in name.lower().split())
