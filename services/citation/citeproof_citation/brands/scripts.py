"""Which writing system a character belongs to, as far as word boundaries go."""

import unicodedata
from enum import Enum, auto
from functools import lru_cache


class Script(Enum):
    # Digits, and letters of scripts that put spaces between words.
    SPACED = auto()
    HANGUL = auto()
    KATAKANA = auto()
    # Han, hiragana and Thai: a word may start or end anywhere.
    UNSPACED = auto()
    NONE = auto()


_BY_NAME = (
    (("HANGUL",), Script.HANGUL),
    (("KATAKANA",), Script.KATAKANA),
    (("CJK", "HIRAGANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER"), Script.UNSPACED),
)


@lru_cache(maxsize=20_000)
def script_of(character: str) -> Script:
    # Loose Hangul letters ("ㅋㅋ") and raised digits stand outside words.
    if not (character.isalpha() or character.isdecimal()) or "ㄱ" <= character <= "ㆎ" or character == "ʼ":
        return Script.NONE
    name = unicodedata.name(character, "").removeprefix("HALFWIDTH ")
    return next((script for prefixes, script in _BY_NAME if name.startswith(prefixes)), Script.SPACED)
