"""Each brand's figures across the answers of one analysis, and my place among them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from citeproof.gateway.v1 import brand_pb2 as pb
from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof_citation.brands.merging import Names, merge_spellings
from citeproof_citation.named_brands import kind_of
from citeproof_citation.parties import ME, Parties
from citeproof_citation.results import Standing

# One brand's rows, each with the engine whose answer it is in.
_Rows = list[tuple[str, pb.NamedBrand]]


def fill_brand_totals(analysis: Analysis, standings: Sequence[Standing], parties: Parties) -> None:
    """Fill in the analysis's brands and the summary's overall figures, from the answers that were read for brands."""
    read = [standing for standing in standings if standing.result.has_brands]
    if not read:
        return
    all_mentions = sum(standing.all_brands_mentions for standing in read)
    totals = []
    for index, party in enumerate(parties.all):
        if rows := [(standing.engine, standing.brands[index]) for standing in read if index in standing.brands]:
            totals.append(_total(party.title, kind_of(index), rows, all_mentions))
    totals += [_total(name, pb.BRAND_KIND_OTHER, rows, all_mentions) for name, rows in _unlisted_rows(read).items()]
    totals.sort(key=lambda total: (-len(total.mentioned_by), -total.mention_count, total.avg_rank))
    analysis.brands.extend(totals)
    analysis.other_brands.extend(total for total in totals if total.kind == pb.BRAND_KIND_OTHER)

    summary = analysis.summary
    summary.answers_with_brands = len(read)
    summary.brand_count = len(totals)
    mine = next((total for total in totals if total.kind == pb.BRAND_KIND_MINE), pb.BrandTotal())
    if parties.all[ME].names and totals:
        summary.overall_share_of_voice = mine.share_of_voice
    if mine.mentioned_by:
        summary.overall_rank = mine.avg_rank
    summary.brand_recommended_by.extend(mine.recommended_by)
    summary.brand_warned_against_by.extend(mine.warned_against_by)


def _unlisted_rows(standings: Sequence[Standing]) -> dict[str, _Rows]:
    """Return the rows of each unlisted brand by its name, however each answer spells that."""
    unlisted = [
        (standing.engine, brand)
        for standing in standings
        for brand in standing.result.brands
        if brand.kind == pb.BRAND_KIND_OTHER
    ]
    merged = merge_spellings(Counter(names_of(brand) for _, brand in unlisted))
    merged_names = {names: brand.name for brand in merged for names in brand.members}
    rows_by_name: dict[str, _Rows] = defaultdict(list)
    for engine, brand in unlisted:
        rows_by_name[merged_names[names_of(brand)]].append((engine, brand))
    return rows_by_name


def names_of(brand: pb.NamedBrand) -> Names:
    """Return a brand's name in one answer, and then its other spellings there."""
    return (brand.name, *brand.other_spellings)


def _total(name: str, kind: pb.BrandKind.ValueType, rows: _Rows, all_mentions: int) -> pb.BrandTotal:
    # If one answer has two rows that turned out to be one brand, its first speaks for it.
    first_rows: dict[str, pb.NamedBrand] = {}
    for engine, brand in rows:
        first_rows.setdefault(engine, brand)

    def engines_with(stance: pb.Stance.ValueType) -> list[str]:
        return [engine for engine, brand in first_rows.items() if brand.stance == stance]

    mention_count = sum(brand.mention_count for _, brand in rows)
    return pb.BrandTotal(
        name=name,
        kind=kind,
        mentioned_by=list(first_rows),
        recommended_by=engines_with(pb.STANCE_RECOMMENDED),
        warned_against_by=engines_with(pb.STANCE_WARNED),
        unknown_to=engines_with(pb.STANCE_UNKNOWN),
        mention_count=mention_count,
        avg_rank=fmean(brand.rank for brand in first_rows.values()),
        share_of_voice=100 * mention_count / all_mentions,
    )
