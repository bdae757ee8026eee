"""The ways a name may be written, and where it may be broken by a space."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from citeproof_citation.brands.folding import DOTS, HYPHENS, MARKUP, fold, is_invisible
from citeproof_citation.brands.scripts import Script, script_of

_LEGAL_FORM = re.compile(
    r"^(?:\([주유株]\)|주식회사|株式会社)\s*|\s*(?:\([주유株]\)|주식회사|株式会社|(?:股份)?有限公司)$"
    r"|(?:,?\s+(?:Inc|Corp|Corporation|Co|Ltd|LLC|PLC|plc|GmbH)\.?)+$|(?<=\w)[!®™]$"
)
_FOLLOWS_THE = re.compile(r"^The (?=\S+ \S)")
_ABBREVIATION_DOT = re.compile(r"(?:(?<=\b[A-Z])|(?<=\b(?:Dr|Mr|St)))\.(?![a-z])")
_INITIALS = re.compile(r"^([A-Z])([A-Z])(?= ?[A-Z][a-z])")
_ON_ONE_LINE = re.compile(rf"[^\S\r\n]{{1,3}}|[{HYPHENS}]")
_AT_OWN_BREAK = re.compile(rf"[^\S\r\n]{{0,3}}(?:\r?\n[^\S\r\n]{{0,8}})?|[{HYPHENS}{DOTS}]")


@dataclass(frozen=True, slots=True)
class Spelling:
    text: str
    folded: str
    # What the name itself has between its letters, by offset into `folded`.
    own_gaps: dict[int, str]

    @classmethod
    def of(cls, text: str) -> "Spelling":
        return cls(text, fold(text), {offset: gap for offset, gap, _, _ in _gaps(text)})

    def allows_spacing_of(self, written: str) -> bool:
        """Whether `written`, which folds to this name, breaks it only where the name can be broken."""
        if written == self.text:
            return True
        written = unicodedata.normalize("NFC", written)
        return all(self._allows(written, *gap) for gap in _gaps(written))

    def _allows(self, written: str, offset: int, gap: str, start: int, end: int) -> bool:
        if offset in self.own_gaps:
            return gap == self.own_gaps[offset] or bool(_AT_OWN_BREAK.fullmatch(gap))
        if not gap:
            return True
        before, after = script_of(written[start - 1]), script_of(written[end])
        if before is after is Script.KATAKANA and gap in DOTS:
            return True
        if not _ON_ONE_LINE.fullmatch(gap):
            return False
        if before is not after or written[start - 1].isdecimal() != written[end].isdecimal():
            return True
        if before is Script.SPACED:
            # "Open AI" is OpenAI; "open AI" and "in Gent" are no names.
            return written[end].isupper() and re.sub(r"[\W_]", "", written) == re.sub(r"[\W_]", "", self.text)
        # Spacing inside compounds is free in Korean, but a lone syllable is more likely another word.
        return before is not Script.NONE and (min(start, len(written) - end) >= 2 or len(self.text) >= 5)


def spellings_of(name: str) -> list[Spelling]:
    """The name as given, without its legal form or "The", with and without initials' dots, and with "&" as "and"."""
    given = unicodedata.normalize("NFKC", re.sub("[®™]", "", name)).strip()
    forms = [given]
    if len(short := _LEGAL_FORM.sub("", given).rstrip(" &")) >= 2:
        forms.append(short)
    forms += [_FOLLOWS_THE.sub("", form) for form in forms]
    forms += [_INITIALS.sub(r"\1.\2.", _ABBREVIATION_DOT.sub("", form)) for form in forms]
    forms += [_ABBREVIATION_DOT.sub("", form) for form in forms]
    forms += [form.replace(old, new) for form in forms for old, new in ((" & ", " and "), (" and ", " & "))]
    forms += [form.replace("&", "&amp;") for form in forms]
    return [spelling for form in dict.fromkeys(forms) if (spelling := Spelling.of(form)).folded]


def _gaps(text: str) -> Iterator[tuple[int, str, int, int]]:
    """Each run that folding drops between two letters: its folded offset, what a reader sees of it, its range."""
    kept = [(index, len(folded)) for index, character in enumerate(text) if (folded := fold(character))]
    offset = 0
    for (index, length), (following, _) in pairwise(kept):
        offset += length
        if following > index + 1:
            run = text[index + 1 : following]
            seen = "".join(c for c in run if c not in MARKUP and not is_invisible(c) and not unicodedata.combining(c))
            yield offset, seen, index + 1, following
