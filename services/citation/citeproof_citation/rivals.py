"""Telling the rivals apart from the user and from each other, and pointing out those that look like slips."""

import copy
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import NamedTuple

from citeproof.citation.v1.citation_pb2 import Targets
from citeproof.gateway.v1.analysis_pb2 import Competitor
from citeproof_citation.brands.finder import BrandFinder, TooManyMatches
from citeproof_citation.parties import Parties, Party, parties_of
from citeproof_citation.scopes import Scope, parse_scope
from citeproof_common.errors import quoted
from citeproof_common.messages import UserMessage, msg
from citeproof_common.text.brand_names import is_address, split_names_and_sites

_MAX_OVERLAP_WARNINGS = 10
# A space, with the Korean "and" that ends the word before it: "누리생명과 가람손해보험".
_BETWEEN_WORDS = re.compile(r"[과와]?\s+")
_CONJUNCTIONS = ("and", "&", "및")


class DistinctRivals(NamedTuple):
    rivals: list[Competitor]
    # What was left out or merged, and what the remaining brands share.
    warnings: list[UserMessage]


def distinct_rivals(targets: Targets) -> DistinctRivals:
    """Return the rivals without the user's own brand, and with those merged that were given twice."""
    me, *others = parties_of(targets).all
    kept: dict[Party, Competitor] = {}
    warnings = []
    for party, rival in zip(others, targets.competitors, strict=True):
        if _are_one(me, party):
            warnings.append(msg("{name} is your own brand, so it is left out of the rivals.", name=quoted(party.title)))
        elif twin := next((earlier for earlier in kept if _are_one(earlier, party)), None):
            kept[twin] = _merged(kept[twin], rival)
            warnings.append(msg("The rival {name} was given twice, and is counted once.", name=quoted(twin.title)))
        else:
            kept[party] = rival
    distinct = copy.deepcopy(targets)
    del distinct.competitors[:]
    distinct.competitors.extend(kept.values())
    return DistinctRivals(list(kept.values()), [*dict.fromkeys(warnings), *overlaps(parties_of(distinct))])


def names_that_may_be_lists(
    parties: Parties, mentioned: Collection[int], has_several_names: Callable[[list[str]], bool]
) -> list[UserMessage]:
    """Warn of names that no answer contains, and that may each be several.

    `mentioned` indexes the parties that were found. `has_several_names` judges a name by its words, when only spaces
    divide them.
    """
    warnings = []
    for index, party in enumerate(parties.all):
        if index in mentioned:
            continue
        for name in party.names:
            words = _BETWEEN_WORDS.split(name)
            if _is_more_than_a_name(name) or (len(words) > 1 and has_several_names(words)):
                warning = msg(
                    "No answer contains {name}, which is searched for as one name. "
                    "If it is several names, or a name and a site, give each in its own field.",
                    name=quoted(name),
                )
                warnings.append(warning)
    return warnings


def are_named_apart(words: list[str], answers: Iterable[str]) -> bool:
    """Return whether the answers use at least two of the words as names."""
    finder = BrandFinder([[word] for word in words if word.lower() not in _CONJUNCTIONS])
    with suppress(TooManyMatches):
        return len({mention.brand for answer in answers for mention in finder.mentions(answer)}) > 1
    return False


def overlaps(parties: Parties) -> list[UserMessage]:
    """Warn of brands that share a name or a site."""
    return list(islice(_overlaps(parties), _MAX_OVERLAP_WARNINGS))


def _are_one(first: Party, second: Party) -> bool:
    """Return whether two entries describe the same brand."""
    if first.main_spellings & second.main_spellings:
        return True
    if first.scopes and second.scopes:
        if not _share_a_site(first, second):
            return False
        if _is_only_a_site(first) or _is_only_a_site(second):
            return True
    return bool(first.main_spellings & second.spellings or second.main_spellings & first.spellings)


def _share_a_site(first: Party, second: Party) -> bool:
    return not set(first.scopes).isdisjoint(second.scopes)


def _is_only_a_site(party: Party) -> bool:
    return all(is_address(name) for name in party.names)


def _merged(first: Competitor, second: Competitor) -> Competitor:
    names = [first.name, *first.aliases, second.name, *second.aliases]
    name, *aliases = dict.fromkeys(name for name in names if name.strip()) or [""]
    sites: dict[Scope, str] = {}
    for site in (first.domain, *first.other_domains, second.domain, *second.other_domains):
        if site.strip():
            sites.setdefault(parse_scope(site), site.strip())
    domain, *other_domains = list(sites.values()) or [""]
    return Competitor(name=name, domain=domain, other_domains=other_domains, aliases=aliases)


def _is_more_than_a_name(name: str) -> bool:
    names, sites = split_names_and_sites(name)
    return len(names) + len(sites) > 1


def _overlaps(parties: Parties) -> Iterator[UserMessage]:
    for first, second in combinations(parties.all, 2):
        if first.spellings & second.spellings:
            yield msg(
                "{first} and {second} share a name. Each mention of it counts for both.",
                first=quoted(first.title),
                second=quoted(second.title),
            )
        if _share_a_site(first, second):
            yield msg(
                "{first} and {second} share a site. Each citation of it counts for both.",
                first=quoted(first.title),
                second=quoted(second.title),
            )
