"""Telling where a name ends in a Korean word. The 과 of 서울안과 is part of the name, and that of 한빛은행과 is not."""

import re
from collections import defaultdict

from citeproof_common.text.korean import is_ending, is_syllable
from citeproof_judgment.brands.layout import Layout, Span

# Endings that are far more often grammar than the end of a name. The 라는 of 도그렐라는 is not among them.
_USUAL_ENDING = re.compile(
    r"""
      [이가을를의나랑] | 이나 | 이랑 | 이며 | 이고 | 이라는 | 이라면
    | 입니다 | 였습니다 | 이었습니다 | 이에요 | 예요 | 이다
    | (?: 에 | 에서 | 에게 | 으?로 | [와과] | 보다 | 부터 | 까지 | 처럼 | 만큼 | 만 )? [은는도의]?    # 에서는, 보다, 도
    """,
    re.VERBOSE,
)
# No name ends in these, even where it seems to stand alone.
_SURE_ENDINGS = ("은", "는", "을", "를", "입니다")
# What follows a name that stands alone: "**서울안과**", "서울안과:", "서울안과(강남)", "서울안과, ", "서울안과 – ".
_AFTER_BARE_NAME = re.compile(r"""[*_:,(·/)"'”’]| ?[|\n]| [(–—-]|$""")
# "…라는 업체" means "a company called …".
_CALLED = re.compile(r"(?<!이)라는 (?:업체|회사|브랜드|서비스|제품|이름|곳|앱)")
_SHORTEST_NAME = 2
_LONGEST_WORD = 40


class Stems:
    """Removes particles, by how the whole answer writes each word."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        # The endings that each possible stem is seen with. A stem that stands alone has the ending "".
        self._endings: defaultdict[str, set[str]] = defaultdict(set)
        for word in layout.words:
            text = layout.text(word)
            for stem in _possible_stems(text):
                if stem != text or self._stands_alone(word):
                    self._endings[stem].add(text.removeprefix(stem))

    def of(self, word: Span) -> Span:
        """Return a word without its particles."""
        text = self._layout.text(word)
        if _CALLED.match(self._layout.prose, max(word.end - len("라는"), word.start + 1)):
            return Span(word.start, word.end - len("라는"))
        stem = max(_possible_stems(text), key=lambda stem: self._evidence(stem, text.removeprefix(stem)))
        return Span(word.start, word.start + len(stem))

    def _stands_alone(self, word: Span) -> bool:
        is_closed = _AFTER_BARE_NAME.match(self._layout.prose, word.end)
        return bool(is_closed) and not self._layout.text(word).endswith(_SURE_ENDINGS)

    def _evidence(self, stem: str, ending: str) -> float:
        """Return how strongly the answer suggests this split of a word."""
        # 도그렐라는 and 도그렐라도 are no evidence for 도그렐, since their endings start alike.
        other_uses = len({other[:1] for other in self._endings[stem]} - {ending[:1]})
        if not ending:
            return other_uses + (1.2 if "" in self._endings[stem] else 0.5)
        if not is_syllable(stem[-1]):  # Notion은
            return other_uses + 3
        if _USUAL_ENDING.fullmatch(ending):
            return other_uses + 1 + len(ending) / 100
        return other_uses + (0.7 if len(ending) > 1 else 0)


def _possible_stems(word: str) -> list[str]:
    if not is_syllable(word[-1]) or len(word) > _LONGEST_WORD:
        return [word]
    cuts = range(_SHORTEST_NAME, len(word))
    return [word, *(word[:cut] for cut in cuts if is_ending(word[cut:], word[cut - 1]))]
