"""The main figures among all brands: the user's rank and share, and which engines recommend them or warn."""

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.gateway.v1.brand_pb2 import STANCE_RECOMMENDED, STANCE_WARNED
from citeproof_views.analysis.labels import Figure, Label, Tone, engine_fraction
from citeproof_views.brands import stance_mark
from citeproof_views.formats import ordinal, percent
from citeproof_views.i18n import tr, tr_plural


def figures(analysis: pb.Analysis) -> list[Figure]:
    """Return the figures, or none if no answer that was read for brands names the user's.

    A stance that no engine takes has no figure, since its zero would also cover answers whose stance was not read.
    """
    summary = analysis.summary
    if not summary.HasField("overall_rank"):
        return []
    shown = [_rank_figure(analysis.my_brand, summary)]
    if summary.brand_warned_against_by:
        shown.append(_warned_figure(analysis.my_brand, summary))
    if summary.brand_recommended_by:
        shown.append(_recommended_figure(analysis.my_brand, summary))
    return shown


def _rank_figure(brand: str, summary: pb.Summary) -> Figure:
    share = percent(summary.overall_share_of_voice)
    if summary.answers_with_brands == 1:
        rank = ordinal(round(summary.overall_rank))
        title = tr("Rank among all brands")
        sentence = tr_plural(
            "{brand} is {rank} of {count} brand, with {share} of all brand mentions",
            "{brand} is {rank} of {count} brands, with {share} of all brand mentions",
            summary.brand_count,
            brand=brand,
            rank=rank,
            share=share,
        )
    else:
        rank = f"{summary.overall_rank:.1f}"
        title = tr("Average rank among all brands")
        sentence = tr_plural(
            "{brand} ranks {rank} on average among {count} brand, with {share} of all brand mentions",
            "{brand} ranks {rank} on average among {count} brands, with {share} of all brand mentions",
            summary.brand_count,
            brand=brand,
            rank=rank,
            share=share,
        )
    detail = tr_plural(
        "{share} of the mentions of {count} brand",
        "{share} of the mentions of {count} brands",
        summary.brand_count,
        share=share,
    )
    return Figure(subject=brand, title=title, value=Label(rank), sentence=sentence, detail=detail)


def _warned_figure(brand: str, summary: pb.Summary) -> Figure:
    engines = summary.brand_warned_against_by
    return Figure(
        subject=brand,
        title=tr("{brand} is warned against by", brand=brand),
        value=Label(engine_fraction(len(engines), summary.answers_with_brands), Tone.BAD, stance_mark(STANCE_WARNED)),
        sentence=tr("{brand} is warned against by {engines}", brand=brand, engines=", ".join(engines)),
        detail=", ".join(engines),
    )


def _recommended_figure(brand: str, summary: pb.Summary) -> Figure:
    engines = summary.brand_recommended_by
    fraction = engine_fraction(len(engines), summary.answers_with_brands)
    return Figure(
        subject=brand,
        title=tr("{brand} is recommended by", brand=brand),
        value=Label(fraction, Tone.GOOD, stance_mark(STANCE_RECOMMENDED)),
        sentence=tr("{brand} is recommended by {engines}", brand=brand, engines=", ".join(engines)),
        detail=", ".join(engines),
    )
