"""Every brand that the answers name: the user's place among them, and what each answer says of each."""

from collections.abc import Sequence
from dataclasses import dataclass

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.gateway.v1 import brand_pb2
from citeproof.gateway.v1.brand_pb2 import BRAND_KIND_MINE, BrandTotal, NamedBrand, Stance
from citeproof_views.analysis.engines import successful_results
from citeproof_views.analysis.labels import Label, Tone
from citeproof_views.analysis.rivals import Rate
from citeproof_views.answers.layout import layout_of
from citeproof_views.brands import kind_name, stance_mark, stance_name
from citeproof_views.formats import ordinal, percent
from citeproof_views.i18n import tr, tr_plural

_STANCE_TONES = {
    brand_pb2.STANCE_RECOMMENDED: Tone.GOOD,
    brand_pb2.STANCE_WARNED: Tone.BAD,
    brand_pb2.STANCE_UNKNOWN: Tone.WARNING,
}


@dataclass(frozen=True, kw_only=True)
class TotalRow:
    """One brand in all the answers."""

    name: str
    kind: str
    is_mine: bool
    average_rank: str
    share: Rate
    named_by: Sequence[str]
    # Each stance that an engine takes, with those engines.
    stances: Sequence[tuple[Label, Sequence[str]]]


@dataclass(frozen=True, kw_only=True)
class Opinion:
    """What one answer says of one brand. Its texts are the answer's own words, without Markdown."""

    engine: str
    name: str
    kind: str
    is_mine: bool
    # Such as "2nd".
    place: str
    stance: Label
    quote: str
    reasons_for: Sequence[str]
    reasons_against: Sequence[str]


def are_missing(analysis: pb.Analysis) -> bool:
    """Return whether an analysis has an answer that was not read for brands."""
    return analysis.summary.answers_with_brands < analysis.summary.successful_llms


def stance_label(stance: Stance.ValueType) -> Label:
    return Label(stance_name(stance), _STANCE_TONES.get(stance, Tone.NEUTRAL), stance_mark(stance))


def standing(result: pb.EngineResult) -> Label | None:
    """Return the user's place in an answer, such as "4th of 4 brands, warned against". None if it was not read."""
    if not result.has_brands:
        return None
    mine = next((brand for brand in result.brands if brand.kind == BRAND_KIND_MINE), None)
    if mine is None:
        return Label(tr("not named"), Tone.NEUTRAL, "–")
    place = tr_plural(
        "{place} of {count} brand", "{place} of {count} brands", len(result.brands), place=ordinal(result.overall_rank)
    )
    stance = stance_label(mine.stance)
    return Label(f"{place}, {stance.text}", stance.tone, stance.mark)


def total_rows(analysis: pb.Analysis) -> list[TotalRow]:
    """Return a row for each brand, the most named first."""
    return [_total_row(brand, analysis) for brand in analysis.brands]


def coverage_notice(analysis: pb.Analysis) -> str:
    """Return which answers the table of brands leaves out, or that it has no rows. Otherwise it is empty."""
    if not analysis.summary.answers_with_brands:
        return ""
    unread = [engine for engine, result in successful_results(analysis).items() if not result.has_brands]
    if unread:
        return tr(
            "The figures among all brands leave out {engines}, whose brands were not read.", engines=", ".join(unread)
        )
    return "" if analysis.brands else tr("No brand was found in the answers.")


def legend() -> str:
    return tr("Rank is the order of first mention. A machine found the brands and their stance, and it can be wrong.")


def opinions(analysis: pb.Analysis) -> list[Opinion]:
    """Return what each answer says of each of its brands, by engine and then by rank."""
    return [
        opinion(engine, brand, result)
        for engine, result in successful_results(analysis).items()
        for brand in result.brands
    ]


def opinion(engine: str, brand: NamedBrand, result: pb.EngineResult) -> Opinion:
    layout = layout_of(result.answer)
    quote = layout.passage(brand.quote)

    def beyond_quote(reasons: Sequence[str]) -> list[str]:
        """Return the reasons, without one that only repeats the quotation."""
        return [words for words in map(layout.passage, reasons) if words.rstrip(".") != quote.rstrip(".")]

    return Opinion(
        engine=engine,
        name=brand.name,
        kind=kind_name(brand.kind),
        is_mine=brand.kind == BRAND_KIND_MINE,
        place=ordinal(brand.rank),
        stance=stance_label(brand.stance),
        quote=quote,
        reasons_for=beyond_quote(brand.reasons_for),
        reasons_against=beyond_quote(brand.reasons_against),
    )


def _total_row(brand: BrandTotal, analysis: pb.Analysis) -> TotalRow:
    engines_by_stance: dict[Stance.ValueType, Sequence[str]] = {
        brand_pb2.STANCE_WARNED: brand.warned_against_by,
        brand_pb2.STANCE_RECOMMENDED: brand.recommended_by,
        brand_pb2.STANCE_UNKNOWN: brand.unknown_to,
    }
    # A total lists neither the neutral engines nor those whose stance was not read.
    listed = {engine for engines in engines_by_stance.values() for engine in engines}
    others = [engine for engine in brand.mentioned_by if engine not in listed]
    unread = [engine for engine in others if _is_stance_unread(brand, analysis.results[engine])]
    engines_by_stance[brand_pb2.STANCE_NEUTRAL] = [engine for engine in others if engine not in unread]
    engines_by_stance[brand_pb2.STANCE_UNSPECIFIED] = unread
    return TotalRow(
        name=brand.name,
        kind=kind_name(brand.kind),
        is_mine=brand.kind == BRAND_KIND_MINE,
        average_rank=f"{brand.avg_rank:.1f}",
        share=Rate(brand.share_of_voice, percent(brand.share_of_voice)),
        named_by=list(brand.mentioned_by),
        stances=[(stance_label(stance), list(engines)) for stance, engines in engines_by_stance.items() if engines],
    )


def _is_stance_unread(brand: BrandTotal, result: pb.EngineResult) -> bool:
    return any(
        named.listed_as == brand.name and named.stance == brand_pb2.STANCE_UNSPECIFIED for named in result.brands
    )
