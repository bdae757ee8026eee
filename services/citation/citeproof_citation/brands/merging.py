"""Telling which unlisted names, from different answers, are spellings of one brand."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from citeproof_citation.brands.folding import fold
from citeproof_citation.brands.spellings import spellings_of

# A brand's best name in one answer, and then that answer's other spellings of it.
Names = tuple[str, ...]


class MergedBrand(NamedTuple):
    # The best name that the most answers give it.
    name: str
    other_spellings: list[str]
    # The entries that were merged.
    members: list[Names]


def merge_spellings(answers_by_names: Mapping[Names, int]) -> list[MergedBrand]:
    """Group entries by brand. Each entry comes with the number of answers that have it.

    Names that differ only in case, spacing or legal form are one brand. "Copper Sky" also joins "Copper Sky Solar",
    whose first words it is, and "Celloa" joins 셀로아 if an answer gives both. A name that could join two brands, as
    "Copper" could "Copper Sky" and "Copper Leaf", stays apart.
    """
    groups: dict[str, list[Names]] = defaultdict(list)
    # For each key, the keys of the names that it is a short form or another spelling of.
    fuller_keys: dict[str, set[str]] = defaultdict(set)
    for names in answers_by_names:
        key = name_key(names[0])
        groups[key].append(names)
        for short_form in (*names[1:], *_first_words(names[0])):
            fuller_keys[name_key(short_form)].add(key)

    group_of = {key: key for key in groups}
    for key in sorted(groups, key=lambda key: (-len(key), key)):
        own = group_of[key]
        fuller_groups = {group_of[fuller] for fuller in fuller_keys[key]} - {own}
        if len(fuller_groups) == 1:
            [fuller] = fuller_groups
            moved = groups.pop(own)
            groups[fuller] += moved
            group_of |= {name_key(names[0]): fuller for names in moved}
    return [_merged(members, answers_by_names) for members in groups.values()]


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Return the same key for "Acme", "ACME" and "Acme, Inc."."""
    return min((spelling.folded for spelling in spellings_of(name)), key=len, default=fold(name))


def _first_words(name: str) -> Iterator[str]:
    words = name.split()
    return (" ".join(words[:count]) for count in range(1, len(words)))


def _merged(members: list[Names], answers_by_names: Mapping[Names, int]) -> MergedBrand:
    answers_by_name: Counter[str] = Counter()
    for names in members:
        answers_by_name[names[0]] += answers_by_names[names]
    best_names = sorted(answers_by_name, key=lambda name: (-answers_by_name[name], len(name), name))
    name, *others = dict.fromkeys([*best_names, *(spelling for names in members for spelling in names[1:])])
    return MergedBrand(name, others, members)
