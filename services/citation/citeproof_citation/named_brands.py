"""All the brands of one answer: telling the user's and the rivals' from the others, and ranking them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from citeproof.gateway.v1 import brand_pb2 as pb
from citeproof.judgment.v1.judgment_pb2 import FoundBrand, FoundBrands, Range
from citeproof_citation.brands.finder import Mention
from citeproof_citation.parties import ME, Parties
from citeproof_citation.results import Standing
from citeproof_citation.support import add_judging_notes


@dataclass(slots=True)
class _Row:
    """One brand of an answer."""

    # Its index among the parties, or None for a brand that the user did not list.
    party: int | None
    # What the judgment service found of it. That is empty for a party that was listed later, and had been missed.
    found: FoundBrand
    # The range of each mention.
    mentions: list[tuple[int, int]] = field(default_factory=list)


def add_brands(standing: Standing, found: FoundBrands, parties: Parties) -> None:
    """Fill in a result's brands, and my rank and share among them."""
    result = standing.result
    add_judging_notes(result, found)
    if found.has_failed:
        return
    result.has_brands = True
    text = result.answer
    rows = _rows_of(found.brands, standing.places, parties)
    for rank, row in enumerate(sorted(rows, key=lambda row: min(row.mentions)), 1):
        brand = result.brands.add(rank=rank, mention_count=len(row.mentions))
        _describe(brand, row, text)
        brand.kind = kind_of(row.party)
        if row.party is not None:
            brand.listed_as = parties.all[row.party].title
            standing.brands[row.party] = brand
    # A name that two parties share is still one mention.
    standing.all_brands_mentions = len({mention for row in rows for mention in row.mentions})
    if ME in standing.brands:
        result.overall_rank = standing.brands[ME].rank
    if parties.all[ME].names and rows:
        my_mentions = standing.brands[ME].mention_count if ME in standing.brands else 0
        result.overall_share_of_voice = 100 * my_mentions / standing.all_brands_mentions


def kind_of(party: int | None) -> pb.BrandKind.ValueType:
    """Return the kind of the party with this index. None stands for a brand that the user did not list."""
    if party is None:
        return pb.BRAND_KIND_OTHER
    return pb.BRAND_KIND_MINE if party == ME else pb.BRAND_KIND_RIVAL


def _rows_of(found_brands: Sequence[FoundBrand], listed: Sequence[Mention], parties: Parties) -> list[_Row]:
    """Return a row for each party that is named, and for each found brand that is no party's."""
    by_party: dict[int, _Row] = {}
    for start, end, party in listed:
        by_party.setdefault(party, _Row(party, FoundBrand())).mentions.append((start, end))
    others = []
    for found in found_brands:
        owners = [list(_parties_within(mention, listed)) for mention in found.mentions]
        unowned = [(at.start, at.end) for at, named in zip(found.mentions, owners, strict=True) if not named]
        party_rows = [by_party[party] for named in owners for party in named]
        for row in party_rows:
            if not row.found.names:
                row.found = found
        if party_rows:  # the mentions that are left are a short form that the user did not list
            party_rows[0].mentions += unowned
        elif unowned and not parties.is_dismissed(found.names[0]):
            others.append(_Row(None, found, unowned))
    return [*by_party.values(), *others]


def _parties_within(found: Range, listed: Sequence[Mention]) -> Iterator[int]:
    """Yield each party that has a mention which overlaps a range."""
    index = bisect_left(listed, found.start + 1, key=lambda mention: mention.end)
    while index < len(listed) and listed[index].start < found.end:
        yield listed[index].brand
        index += 1


def _describe(brand: pb.NamedBrand, row: _Row, text: str) -> None:
    found = row.found
    # A party is called as the answer first writes its listed name, and not by one of its products.
    start, end = row.mentions[0]
    brand.name = found.names[0] if row.party is None else text[start:end]
    brand.other_spellings.extend(name for name in found.names if name != brand.name)
    brand.stance = found.stance
    brand.quote = text[found.quote.start : found.quote.end]
    brand.quote_start = found.quote.start
    brand.reasons_for.extend(text[reason.start : reason.end] for reason in found.reasons_for)
    brand.reasons_against.extend(text[reason.start : reason.end] for reason in found.reasons_against)
