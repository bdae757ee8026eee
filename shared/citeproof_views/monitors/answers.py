"""The answers behind one number of a report: what the number is, and how each answer counts in it."""

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.monitor_service_pb2 import AnswerStanding
from citeproof_views.brands import stance_mark, stance_name
from citeproof_views.formats import NO_VALUE
from citeproof_views.i18n import tr, tr_in_context, tr_plural
from citeproof_views.monitors import changes, figures
from citeproof_views.monitors.labels import heading, name_or_default


def title(figure: pb.Figure, total: pb.FigureTotal, with_brands: bool = False) -> str:
    """Name a figure, as in "Citation rate of Nuri: 43%" or "Answers that cite nuri.example"."""
    if not figure.metric:
        return _count_title(figure)
    hit_titles = {
        pb.METRIC_CITATION_RATE: tr("Answers that cite {source}", source=total.party),
        pb.METRIC_BRAND_MENTION_RATE: tr("Answers that name {brand}", brand=total.party),
        pb.METRIC_RECOMMENDED_RATE: tr("Answers that recommend {brand}", brand=total.party),
        pb.METRIC_WARNED_RATE: tr("Answers that warn against {brand}", brand=total.party),
    }
    if figure.only_hits and figure.metric in hit_titles:
        return hit_titles[figure.metric]
    metric = figures.metric_of(figure)
    name = figures.metric_name(metric, with_brands)
    value = figures.format_value(total.value.value, metric) if total.HasField("value") else NO_VALUE
    return tr("{metric} of {brand}: {value}", metric=name, brand=total.party, value=value)


def _count_title(figure: pb.Figure) -> str:
    if figure.HasField("source"):
        return tr("Answers that cite {source}", source=figure.source.name)
    if figure.HasField("passed_over"):
        return tr("Answers that retrieved {page} and did not cite it", page=figure.passed_over)
    if figure.HasField("search"):
        return tr("Answers that searched for “{search}”", search=figure.search)
    if figure.HasField("also_named"):
        return tr("Answers that name {brand}", brand=figure.also_named)
    if figure.HasField("wrong_fact"):
        return tr("Answers that give the wrong fact")
    return heading("answers")


def qualifiers(figure: pb.Figure, total: pb.FigureTotal) -> list[str]:
    """Return a figure's row and period, such as ["Engine: claude", "Period: 2031-03-14"]."""
    texts = []
    if figure.is_branded:
        texts.append(heading("branded"))
    elif figure.dimension not in (pb.DIMENSION_UNSPECIFIED, pb.DIMENSION_OVERALL):
        texts.append(f"{heading(changes.dimension_of(figure))}: {name_or_default(figure.name)}")
    if figure.side == pb.CHANGE_SIDE_BEFORE:
        texts.append(tr("The latest answers before {period}", period=total.period))
    elif total.period:
        texts.append(f"{heading('period')}: {total.period}")
    return texts


def total_sentence(figure: pb.Figure, total: pb.FigureTotal) -> str:
    """Say how many answers a figure counts, as in "Nuri is cited in 6 of 14 answers."."""
    answers = tr_plural("{count} answer", "{count} answers", total.answers)
    if total.is_partial:
        return tr("At least {answers}. The history has too many different pages to count them all.", answers=answers)
    if not figure.metric or figure.only_hits:
        return tr("{answers} in all.", answers=answers)
    brand = total.party
    hits = f"{total.hits:,}"
    if figure.metric == pb.METRIC_CITATION_RATE:
        return tr("{brand} is cited in {hits} of {answers}.", brand=brand, hits=hits, answers=answers)
    if figure.metric == pb.METRIC_BRAND_MENTION_RATE:
        return tr("{brand} is named in {hits} of {answers}.", brand=brand, hits=hits, answers=answers)
    if figure.metric == pb.METRIC_RECOMMENDED_RATE:
        return tr("{brand} is recommended in {hits} of {answers}.", brand=brand, hits=hits, answers=answers)
    if figure.metric == pb.METRIC_WARNED_RATE:
        return tr("{brand} is warned against in {hits} of {answers}.", brand=brand, hits=hits, answers=answers)
    if figure.metric == pb.METRIC_OVERALL_SHARE_OF_VOICE:
        return tr(
            "A brand is named in {answers}. This is the share of those mentions that are of {brand}.",
            brand=brand,
            answers=answers,
        )
    if figures.is_rank(figures.metric_of(figure)):
        return tr("{brand} is named in {answers}, and this is its mean rank in them.", brand=brand, answers=answers)
    return tr(
        "You or a rival is named in {answers}. This is the share of those mentions that are of {brand}.",
        brand=brand,
        answers=answers,
    )


def notes(total: pb.FigureTotal) -> list[str]:
    """Say why a figure is not a plain count of its period's answers, if it is not."""
    texts = []
    if total.borrowed:
        texts.append(
            tr_plural(
                "{count} answer is from another period. It stands in for a question that has no answer in this one.",
                "{count} answers are from other periods. They stand in for questions that have no answer in this one.",
                total.borrowed,
            )
        )
    if total.is_weighted:
        texts.append(
            tr(
                "Some questions have more answers than others. Each question has the same weight in the figure, "
                "so it may differ from a plain count."
            )
        )
    return texts


def citation_text(standing: AnswerStanding) -> str:
    """Return "cited", or a dash."""
    return tr_in_context("answers", "cited") if standing.is_cited else NO_VALUE


def mention_text(standing: AnswerStanding, figure: pb.Figure | None = None) -> str:
    """Return how an answer names a brand, as in "rank 2, 1 of 3 mentions", or a dash.

    It counts all brands where those are known, unless the figure counts only the listed ones.
    """
    is_among_listed = figure is not None and figure.metric in (pb.METRIC_RANK, pb.METRIC_SHARE_OF_VOICE)
    if standing.has_brands and not is_among_listed:
        return _rank_and_share(standing.overall_rank, standing.overall_mentions, standing.all_brands_mentions)
    return _rank_and_share(standing.rank, standing.mentions, standing.all_mentions)


def stance_text(standing: AnswerStanding) -> str:
    """Return an answer's stance toward a brand, as in "▼ warned against", or "" if it takes none."""
    return f"{stance_mark(standing.stance)} {stance_name(standing.stance)}" if standing.stance else ""


def _rank_and_share(rank: int, mentions: int, all_mentions: int) -> str:
    if not all_mentions:
        return NO_VALUE
    share = tr_plural(
        "{mentions} of {count} mention", "{mentions} of {count} mentions", all_mentions, mentions=mentions
    )
    return tr("rank {rank}, {share}", rank=rank, share=share) if rank else share
