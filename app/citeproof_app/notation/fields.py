"""Reading one brand from what was typed for its name, its sites and its other names."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from citeproof.gateway.v1.analysis_pb2 import Analysis, Competitor
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof_common.errors import quoted
from citeproof_common.messages import UserMessage, msg
from citeproof_common.text.brand_names import (
    can_be_name,
    is_address,
    plain,
    split_at_commas,
    split_brackets,
    split_names,
    split_names_and_sites,
)

FieldName = Literal["name", "site", "other_names"]
# "NAME, ALIAS = SITE, SITE". An "=" in quotes or in a URL's query is not this one.
_NAMES_EQUAL_SITE = re.compile(r'(?P<names>(?:"[^"]*"|\?(?![\w-]+=\S)|[^"=?])*)=(?P<site>.*)', re.DOTALL)
# Quotes around a name and its site together, as a shell that does not know them passes on: 'Nuri=nuri.example'.
_QUOTED_LINE = re.compile(r"""(["'])(?P<inside>[^"'=]+[ =][a-z0-9:/-]+\.[a-z][^"'\s]+)\1""")


class Fields(NamedTuple):
    """What was typed for a brand. A flag or a pasted line is all in `name`."""

    name: str = ""
    # One site or several, the main one first.
    site: str = ""
    other_names: str = ""


class Ambiguous(ValueError):
    """A field can be read in more than one way."""

    def __init__(self, field: FieldName, problem: UserMessage) -> None:
        super().__init__(problem)
        self.field = field
        self.problem = problem


class SeveralNames(Ambiguous):
    """A name may be a list. Callers add how to write each meaning, which differs between a flag and a form."""

    def __init__(self, typed: str, names: list[str], site: str) -> None:
        super().__init__("name", msg("{text} looks like several names.", text=quoted(typed.strip())))
        self.names = names
        # How to write them so that they are read as one brand's.
        self.as_one_brand = f"{_list_of(names)} = {site}".strip()


def read_brand(fields: Fields) -> Competitor:
    """Return the brand that the fields describe. Raise Ambiguous rather than guess."""
    name, site = plain(fields.name), plain(fields.site)
    if _are_swapped(name, site):
        name, site = site, name
    if not site and (line := _QUOTED_LINE.fullmatch(name)):
        name = line["inside"]
    if notation := _NAMES_EQUAL_SITE.fullmatch(name):
        names, sites = _read_notation(notation["names"].strip(), notation["site"].strip())
    else:
        names, sites = _read_name(name, has_site=bool(site))

    names_beside_site, typed_sites = _read_site(site, has_name=bool(names))
    names += names_beside_site
    sites = unique_sites([*sites, *typed_sites])
    if "\t" in fields.other_names.strip():
        raise Ambiguous("other_names", msg("Paste a spreadsheet's cells into an empty row of the rivals."))
    aliases = [*names[1:], *read_aliases([fields.other_names])]
    return Competitor(
        name=names[0] if names else "", domain=sites[0] if sites else "", other_domains=sites[1:], aliases=aliases
    )


def read_rival(fields: Fields) -> Competitor:
    """Return a rival. One that is given only as a domain, such as "Booking.com", has it as its name and its site."""
    rival = read_brand(fields)
    if rival.other_domains and not rival.name and not plain(fields.name).startswith("="):
        raise _several_sites("site" if fields.site else "name", sites_of(rival))
    if not rival.domain and is_address(plain(fields.name)):
        rival.domain = rival.name
    return rival


def read_aliases(lists: Iterable[str]) -> list[str]:
    """Return the names in lists such as "한빛, Hanbit"."""
    return [name for text in lists for name in split_names(text)]


def read_sites(lists: Iterable[str]) -> list[str]:
    """Return the sites in lists such as "hanbit.example, blog.naver.com/hanbit"."""
    return [site for text in lists for site in _read_site(plain(text), has_name=True)[1]]


def unique_sites(sites: Iterable[str]) -> list[str]:
    """Return each site once, in the order given."""
    return list({site.casefold(): site for site in sites if site}.values())


def sites_of(brand: Competitor) -> list[str]:
    """Return a brand's sites, the main one first."""
    return [site for site in (brand.domain, *brand.other_domains) if site]


def fields_of(brand: Competitor) -> Fields:
    """Return the fields that show a brand. A name that would be read as several is put in quotes."""
    name = brand.name if _is_one_name(brand.name) else f'"{brand.name}"'
    return Fields(name, ", ".join(sites_of(brand)), _list_of(brand.aliases))


def own_brand_of(record: Analysis | AnalyzeRequest | Monitor) -> Competitor:
    """Return the user's brand in a record, in the same shape as a rival."""
    return Competitor(
        name=record.my_brand, domain=record.my_domain, other_domains=record.other_domains, aliases=record.brand_aliases
    )


def _list_of(names: Iterable[str]) -> str:
    return ", ".join(name if split_names(name) == [name] else f'"{name}"' for name in names if name)


def _is_one_name(name: str) -> bool:
    try:
        return read_brand(Fields(name)).name == plain(name)
    except Ambiguous:
        return False


def _are_swapped(name: str, site: str) -> bool:
    """Return whether the name's field holds the site, and the site's field the name."""
    if not site or not is_address(name):
        return False
    if is_address(site):
        return can_be_name(site) and not can_be_name(name)  # a URL, and then "Booking.com"
    return not split_names_and_sites(site).sites


def _read_notation(names: str, site: str) -> tuple[list[str], list[str]]:
    """Return the names and sites of "NAME, ALIAS = SITE", in which the "=" says that all names are one brand's."""
    if _are_swapped(names, site):
        names, site = site, names
    try:
        _, sites = _read_site(site, has_name=True)
    except Ambiguous as error:
        raise Ambiguous("name", error.problem) from None
    return split_at_commas(names), sites


def _read_name(text: str, *, has_site: bool) -> tuple[list[str], list[str]]:
    """Return the one name in a name's field, if it has any, and the sites that were typed with it."""
    names, sites = split_names_and_sites(text)
    if len(names) != 1 and len(unique_sites(sites)) > 1:
        raise _several_sites("name", unique_sites(sites))
    if len(names) == 1 and '"' not in text:
        names = split_brackets(names[0])
    if len(names) > 1:
        raise SeveralNames(text, names, ", ".join(sites))
    if sites and not names and can_be_name(sites[0]):
        return sites[:1], sites[1:]
    if sites and names and has_site:
        problem = msg(
            "{text} holds a site. Take it out of the name, or put the whole name in double quotes.", text=quoted(text)
        )
        raise Ambiguous("name", problem)
    return names, sites


def _read_site(text: str, *, has_name: bool) -> tuple[list[str], list[str]]:
    """Return the sites in a site's field, and the name that was typed with them if the brand has none yet."""
    if not text:
        return [], []
    names, sites = split_names_and_sites(text)
    sites += [name for name in names if is_address(name)]
    if len(sites) > 1:  # the main site is the first one typed, also if it looked like a name, as "Booking.com" does
        sites.sort(key=lambda site: not text.startswith(site))
    names = [name for name in names if not is_address(name)]
    if sites and not names:
        return [], sites
    if sites and len(names) == 1 and not has_name and " " in text:
        return names, sites
    if len(sites) > 1:
        raise _several_sites("site", sites)
    # An address with unusual characters, or a slip. The citation service tells which.
    return [], [text]


def _several_sites(field: FieldName, sites: list[str]) -> Ambiguous:
    problem = msg(
        "{first} and {second} are two sites, and may belong to two brands. "
        "Give each brand separately, or give one name and then only its sites.",
        first=quoted(sites[0]),
        second=quoted(sites[1]),
    )
    return Ambiguous(field, problem)
