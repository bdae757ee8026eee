"""Whom an analysis is scored for: the user, then each competitor."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeVar

from citeproof.citation.v1.citation_pb2 import Targets
from citeproof_citation.brands.finder import BrandFinder
from citeproof_citation.brands.merging import name_key
from citeproof_citation.brands.spellings import spellings_of
from citeproof_citation.pages import Place
from citeproof_citation.scopes import Scope, parse_scope
from citeproof_common.errors import invalid, message_of, quoted
from citeproof_common.messages import msg

ParsedT = TypeVar("ParsedT")
# The user's index in `Parties.all`.
ME = 0
_MAX_SMALL_TARGETS_BYTES = 16 * 1024
# DNS allows no more labels in a name.
_MAX_HOST_LABELS = 127


@dataclass(frozen=True, slots=True)
class Party:
    """The user or a competitor: the pages that are its own, and the names that it goes by."""

    title: str
    # Its sites. The first is the main one.
    scopes: tuple[Scope, ...]
    names: tuple[str, ...]
    # The folded spellings of its name, and those of its name and aliases together.
    main_spellings: frozenset[str]
    spellings: frozenset[str]


class _Fields(NamedTuple):
    """The request's fields that describe a party, for an error to name."""

    domain: str
    other_domains: str
    name: str
    aliases: str


class Parties:
    """The user and the competitors. Making them raises InvalidArgument for a malformed domain or name."""

    def __init__(self, targets: Targets) -> None:
        fields = _Fields("myDomain", "otherDomains", "myBrand", "brandAliases")
        sites = [targets.my_domain, *targets.other_domains]
        self.all = [_parse_party(sites, targets.my_brand, targets.brand_aliases, fields)]
        for index, rival in enumerate(targets.competitors):
            field = f"competitors[{index}]"
            fields = _Fields(f"{field}.domain", f"{field}.otherDomains", f"{field}.name", f"{field}.aliases")
            party = _parse_party([rival.domain, *rival.other_domains], rival.name, rival.aliases, fields)
            if not party.title:
                raise invalid(field, msg("A rival needs a name or a domain."))
            self.all.append(party)

        self.brands = BrandFinder([party.names for party in self.all])
        self._dismissed = {name_key(name) for name in targets.dismissed_brands}
        self._by_host: dict[str, list[int]] = defaultdict(list)
        for index, party in enumerate(self.all):
            for scope in party.scopes:
                self._by_host[scope.root.host].append(index)

    def owners(self, place: Place) -> Iterator[tuple[int, bool]]:
        """Yield the index of each party whose page this is or may be, and whether that is certain."""
        candidates = range(len(self.all)) if place.hidden else self._parties_on_host(place.url.page.host)
        for index in candidates:
            is_inside = [place.is_in(scope) for scope in self.all[index].scopes]
            if True in is_inside:
                yield index, True
            elif None in is_inside:
                yield index, False

    def is_dismissed(self, name: str) -> bool:
        """Return whether the user has said that this unlisted name is not to be counted as a brand."""
        return bool(self._dismissed) and name_key(name) in self._dismissed

    def _parties_on_host(self, host: str) -> list[int]:
        """Return the parties with a site that is the host or one of its parents."""
        labels = host.split(".")[-_MAX_HOST_LABELS:]
        parents = (".".join(labels[start:]) for start in range(len(labels)))
        return list(dict.fromkeys(index for parent in parents for index in self._by_host.get(parent, ())))


def parties_of(targets: Targets) -> Parties:
    """Return the targets' parties. They are cached, since a caller asks many questions for the same brands."""
    serialized = targets.SerializeToString()
    if len(serialized) <= _MAX_SMALL_TARGETS_BYTES:
        return _small_targets_cache(serialized)
    return _large_targets_cache(serialized)


def _parse_parties(serialized: bytes) -> Parties:
    return Parties(Targets.FromString(serialized))


# Targets with many names take much memory, so few of those are kept.
_small_targets_cache = lru_cache(maxsize=64)(_parse_parties)
_large_targets_cache = lru_cache(maxsize=2)(_parse_parties)


def parse_field(parse: Callable[[str], ParsedT], typed: str, field: str) -> ParsedT:
    """Return `parse(typed)`, and report its ValueError as an error in the request's field."""
    try:
        return parse(typed)
    except ValueError as error:
        raise invalid(field, message_of(error)) from None


def _parse_party(sites: Sequence[str], name: str, aliases: Iterable[str], fields: _Fields) -> Party:
    """Return a party. `sites` are its main domain, which may be empty, and then its other domains."""
    name = name.strip()
    aliases = [alias.strip() for alias in aliases if alias.strip()]
    main_spellings = _folded_spellings(name, fields.name) if name else frozenset()
    spellings = main_spellings.union(*(_folded_spellings(alias, fields.aliases) for alias in aliases))
    if aliases and not name:
        raise invalid(fields.name, msg("Aliases need a brand to belong to. Give its name too."))
    names = (name, *aliases) if name else ()
    return Party(name or sites[0].strip(), _parse_sites(sites, fields), names, main_spellings, spellings)


def _parse_sites(sites: Sequence[str], fields: _Fields) -> tuple[Scope, ...]:
    domain, *other_domains = sites
    scopes = [parse_field(parse_scope, domain, fields.domain)] if domain.strip() else []
    for index, other in enumerate(other_domains):
        if not other.strip():
            continue
        if not scopes:
            raise invalid(fields.domain, msg("Other sites need a main site. Give one of them as that."))
        scopes.append(parse_field(parse_scope, other, f"{fields.other_domains}[{index}]"))
    return tuple(dict.fromkeys(scopes))


def _folded_spellings(name: str, field: str) -> frozenset[str]:
    spellings = frozenset(spelling.folded for spelling in spellings_of(name))
    if not spellings:
        raise invalid(field, msg("{name} has no letter, digit or symbol to look for.", name=quoted(name)))
    return spellings
