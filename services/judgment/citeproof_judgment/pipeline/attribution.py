"""Noticing that what a claim says of one thing, its source says of another. Models are easily misled there."""

import re
from collections.abc import Sequence

from citeproof_judgment.language.figures import DATE, conflict, find_figures, unstated
from citeproof_judgment.language.subjects import named_subject, subject_of
from citeproof_judgment.language.terms import is_figure, is_negated, shared_wording, terms
from citeproof_judgment.pipeline.search import Matches

_RIVALS_TRIED = 12
_SENTENCES_BACK = 6
_LONGEST_HEADING = 5
_MOSTLY, _HALF = 0.75, 0.5


def rival_figure(claim: str, matches: Matches, numbers: Sequence[int]) -> int | None:
    """A sentence that fits the claim's words better than any with its figure does, and gives another figure."""
    texts, wanted = matches.index.texts, _words(claim)
    nearest = list(dict.fromkeys([*numbers, *matches.best(_RIVALS_TRIED)]))
    for rival in nearest:
        if not (clash := conflict(claim, texts[rival])) or clash[0].is_year or clash[0].kind == DATE:
            continue
        theirs = _words(texts[rival])
        holders = [each for each in nearest if clash[0] not in unstated(claim, find_figures(texts[each]))]
        if holders and all(_is_outdone(_with_heading(texts, each), theirs, wanted) for each in holders):
            return rival
        is_only_difference = len(unstated(claim, find_figures(texts[rival]))) == 1 and _says_the_rest(claim, theirs)
        if not holders and is_only_difference and not other_subject(claim, matches, [rival]):
            return rival
    return None


def other_subject(claim: str, matches: Matches, numbers: Sequence[int]) -> str:
    """Whom the decisive one of these sentences is about, if the document tells that from whom the claim is about."""
    index, subject = matches.index, subject_of(claim)
    own, rest = set(terms(subject)), set(terms(claim)) - set(terms(subject))
    if not own or not all(map(index.holders, own)):
        return ""
    if not (named_subject(claim) or re.search(f"['‘\"“]{re.escape(subject)}", index.document.text)):
        return ""

    def weight(number: int) -> tuple[float, float]:
        held = (term for term in rest if number in index.holders(term))
        return sum(1 if is_figure(term) else matches.shares.get(term, 0) for term in held), matches.meaning[number]

    decisive, sentences = max(numbers, key=weight), index.document.sentences
    about_own = sorted(set.intersection(*(set(index.holders(term)) for term in own)))[:_RIVALS_TRIED]
    is_named_before = bool(about_own) and about_own[0] <= decisive
    # A subject that is left out is the last one named. A new paragraph may go back to an earlier one.
    for number in range(decisive, max(decisive - _SENTENCES_BACK, -1), -1):
        if shared_wording(subject, index.texts[number]) > _HALF:
            break
        if (named := named_subject(index.texts[number])) and shared_wording(named, claim) <= _HALF:
            # Any word that opens a sentence has a capital. A name recurs, or its figure is not the subject's own.
            recurs = any(index.holders(term)[1:] for term in terms(named))
            return named if recurs or any(conflict(claim, index.texts[each]) for each in about_own) else ""
        if (
            is_named_before
            and number
            and "\n" in index.document.text[sentences[number - 1].end : sentences[number].start]
        ):
            break
    return ""


def _words(text: str) -> set[str]:
    return {term for term in terms(text) if not is_figure(term)}


def _with_heading(texts: Sequence[str], number: int) -> set[str]:
    """A card's price stands under its name."""
    above = texts[number - 1] if number and texts[number - 1].count(" ") < _LONGEST_HEADING else ""
    return _words(f"{above}\n{texts[number]}" if not find_figures(above) else texts[number])


def _is_outdone(holder: set[str], rival: set[str], wanted: set[str]) -> bool:
    """Only among sentences of one pattern, as in a price list."""
    is_parallel = len(holder & wanted) > 1 or len(holder & rival) >= _HALF * len(holder)
    return is_parallel and holder & wanted < rival & wanted


def _says_the_rest(claim: str, words: set[str]) -> bool:
    subject = _words(named_subject(claim))
    rest = _words(claim) - subject
    return not is_negated(claim) and len(rest) > 1 and len(rest & words) >= _MOSTLY * len(rest)
