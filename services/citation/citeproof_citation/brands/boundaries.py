"""Whether a run of letters stands as a name, or is part of another word or of an address."""

import re
import unicodedata
from functools import cache, lru_cache

from english_words import get_english_words_set

from citeproof._text import korean
from citeproof_citation.brands.folding import is_invisible
from citeproof_citation.brands.scripts import Script, script_of

# A name this long is not the start of an unrelated word.
_DISTINCTIVE_SYLLABLES = 4
_DISTINCTIVE_KANA = 5
# Words that a company's name is joined to while it stays that company's.
_KOREAN_BEFORE = ("주식회사", "무배당", "다이렉트")
_KOREAN_AFTER = re.compile(
    "그룹|계열사?|본사|코리아|홀딩스|금융|은행|뱅크|증권|카드|캐피탈|페이|손해보험|손보|보험|화재|생명|해상|전자|자동차|건설"
    "|텔레콤|모바일|다이렉트|쇼핑|스토어|블로그|카페|지도|뉴스|검색|클라우드|앱|어플|제품|상품|고객|직원|주가|주식|매장|공식|홈페이지|톡"
)
_KATAKANA_AFTER = re.compile(
    "グループ|ホールディングス|ジャパン|ダイレクト|カード|ストア|ショップ|モバイル|ペイ|バンク|アプリ|ユーザー"
)
# Words that also parse as a short noun and a particle or the copula.
_KOREAN_WORDS = re.compile(
    "메타인지|기아나|(?:현대|한국|동양|서양|우리|세계|미래|대한)인|우리들|하나님|하나같이|비자발|대상자"
)
_SYLLABLES = re.compile("[가-힣]*")
_HOST_BEFORE = re.compile(r"[a-z0-9][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}/[!-~]*$|\w@[\w.-]*$|[a-z0-9]\.$", re.ASCII)
_HOST_AFTER = re.compile(r"[a-z0-9-]*(?:\.[a-z0-9-]+)*\.[a-z]{2,}\b", re.ASCII)
_MAILBOX_AFTER = re.compile(r"[\w.+-]*@[\w-]+\.\w", re.ASCII)
_ACCENTS = "".join(map(chr, range(0x300, 0x370)))
_WINDOW = 48


def stands_as_name(text: str, start: int, end: int, name: str) -> bool:
    # A mark that follows makes the last character another one: the final ㄴ of a decomposed 슨, the dots of ｶﾞ.
    if "\u11a8" <= text[end : end + 1] <= "\u11ff" or text[end : end + 1] in ("\u3099", "\u309a", "ﾞ", "ﾟ"):
        return False
    before = text[max(start - _WINDOW, 0) : start].rpartition(" ")[2]
    return _stands_between(before, text[start:end], text[end : end + _WINDOW].partition(" ")[0], name)


@lru_cache(maxsize=4096)
def _stands_between(before: str, written: str, after: str, name: str) -> bool:
    """`before` and `after` reach to the nearest space."""
    before, written, after = _as_read(before), _as_read(written), _as_read(after.lstrip(_ACCENTS))
    return (
        _starts_word(before, written)
        and _ends_word(written, after)
        and not _is_address(before, written, after)
        and not _is_everyday_word(written, after, name)
    )


def _as_read(text: str) -> str:
    if text.isascii():
        return text
    if not text.isprintable():
        text = "".join(character for character in text if not is_invisible(character))
    return unicodedata.normalize("NFC", text)


def _starts_word(before: str, written: str) -> bool:
    if not before:
        return True
    first, previous = script_of(written[0]), script_of(before[-1])
    if written[0] == ".":
        return previous is not Script.SPACED  # ".NET" in "ASP.NET"
    if first is Script.SPACED:
        is_amount = written[0].isdecimal() and re.search(r"(?:\d[.,]|[$€£₩¥])$", before)  # "3M" in "$1.3M"
        is_joined = before[-1] in "&'’" and len(written) == 1 and before[-2:-1].isalpha()  # "T" in "AT&T"
        return previous is not Script.SPACED and not is_amount and not is_joined
    if first is previous is Script.HANGUL:
        return before.endswith(_KOREAN_BEFORE)
    return not (first is previous is Script.KATAKANA)


def _ends_word(written: str, after: str) -> bool:
    if not after:
        return True
    last, following = script_of(written[-1]), script_of(after[0])
    if last is Script.SPACED:
        is_joined = len(written) <= 2 and re.match(r"\+\+|#|&[A-Z]", after)  # "C" in "C++", "AT" in "AT&T"
        is_negation = re.match(r"['’]t\b", after)  # "Won" in "won't"
        return following is not Script.SPACED and not is_joined and not is_negation
    if last is following is Script.HANGUL:
        return _ends_korean_word(written, after)
    if last is following is Script.KATAKANA:
        return (len(written) >= _DISTINCTIVE_KANA and after[0] not in "ーｰ") or bool(_KATAKANA_AFTER.match(after))
    return True


def _ends_korean_word(written: str, after: str) -> bool:
    if sum(character.isalnum() for character in written) >= _DISTINCTIVE_SYLLABLES:
        return True
    rest = _SYLLABLES.match(after)[0]  # type: ignore[index]  # the pattern matches anywhere
    word = _KOREAN_WORDS.match(written + rest)
    if word and word.end() > len(written) and korean.is_ending((written + rest)[word.end() :], word[0][-1]):
        return False
    last = written[-1]
    while not korean.is_ending(rest, last):
        noun = _KOREAN_AFTER.match(rest)
        if not noun:
            return False
        last, rest = noun[0][-1], rest[noun.end() :]
    return True


def _is_address(before: str, written: str, after: str) -> bool:
    """The forms "geico.com" and "help@geico.com" say where; "Geico.com" is how a name is written."""
    if _MAILBOX_AFTER.match(after) and written.isascii():
        return True
    if not written.islower() and written.isascii():
        return False
    host = _HOST_BEFORE.search(before)
    if host and (written.isascii() or "/" in host[0]):
        return True
    return written.isascii() and bool(_HOST_AFTER.match(after) or ("." in written and after.startswith("/")))


def _is_everyday_word(written: str, after: str, name: str) -> bool:
    """In English, "progressive" and "travelers" are not the insurers."""
    if not (written.isascii() and written.isalpha() and written.islower()) or name.islower():
        return False
    if after and script_of(after[0]) not in (Script.NONE, Script.SPACED):
        return False
    return written in _english_words() or written.removesuffix("s") in _english_words()


@cache
def _english_words() -> frozenset[str]:
    # Webster's of 1934: it keeps proper nouns capitalised, and predates most coined brand names.
    return frozenset(word for word in get_english_words_set(["web2"]) if word.islower() and len(word) <= 12)
