"""Telling that a fact which looks like a claim is about another matter. The models overlook one changed word."""

import re
from collections import defaultdict
from itertools import pairwise

from citeproof_judgment.language.names import WORD, without_particle
from citeproof_judgment.language.terms import terms

_PER_MONTH = re.compile(r"(?:\b(?:per|a|each) |/)mo(?:nth)?\b|\bmonthly\b|(?<![가-힣\d])매?월 |매달", re.IGNORECASE)
_PER_YEAR = re.compile(
    r"(?:\b(?:per|a|each) |/)(?:year|yr)\b|\b(?:yearly|annual)|(?<![가-힣])(?:연간?|매년) ", re.IGNORECASE
)


def is_other_matter(claim: str, fact: str) -> bool:
    """Return whether a claim and a fact qualify the same noun differently, or give a price for different periods.

    "An iPhone app" is not "no Android app", 보장 기간 is not 납입 기간, and $144 a year is not $12 a month misquoted.
    """
    claim_periods, fact_periods = _periods_of(claim), _periods_of(fact)
    if claim_periods and fact_periods and claim_periods.isdisjoint(fact_periods):
        return True
    claim_terms, fact_terms = set(terms(claim)), set(terms(fact))
    in_claim, in_fact = _qualifiers_of(claim), _qualifiers_of(fact)
    return any(
        in_claim[noun].isdisjoint(fact_terms) and in_fact[noun].isdisjoint(claim_terms)
        for noun in in_claim.keys() & in_fact.keys()
    )


def _periods_of(text: str) -> set[re.Pattern[str]]:
    return {period for period in (_PER_MONTH, _PER_YEAR) if period.search(text)}


def _qualifiers_of(text: str) -> dict[str, set[str]]:
    """Return for each noun the terms of the bare words that stand right before it."""
    qualifiers: dict[str, set[str]] = defaultdict(set)
    for before, word in pairwise(WORD.finditer(text)):
        is_next_noun = text[before.end() : word.start()] == " " and word[0].isalpha() and terms(word[0])
        if is_next_noun and _may_qualify(before[0], text[: before.start()]):
            qualifiers[without_particle(word[0]).lower()].update(terms(before[0]))
    return qualifiers


def _may_qualify(word: str, opening: str) -> bool:
    """Return whether a word that follows `opening` is a name, or a Korean noun with no particle.

    Other English words may be verbs, and a capital at the start of a sentence shows no name.
    """
    if not word.isalpha() or not terms(word):
        return False
    if word.isascii():
        return not word.islower() and opening.rstrip()[-1:].isalpha()
    is_unit = opening[-1:].isdigit()  # as in "2018년에"
    return not is_unit and without_particle(word) == word and len(word) > 1
