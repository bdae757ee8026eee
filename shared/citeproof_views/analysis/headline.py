"""An analysis's main figures. Every count and denominator here is read from the API's Summary."""

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof_common.messages import get_message
from citeproof_views.analysis import brand_figures, facts
from citeproof_views.analysis.engines import results_in_order
from citeproof_views.analysis.labels import Figure, Label, Tone, engine_fraction
from citeproof_views.formats import percent
from citeproof_views.i18n import tr, tr_in_context, tr_plural, translate


def figures(analysis: pb.Analysis) -> list[Figure]:
    """Return the figures of the user's site and brand, those among all brands first. Some engine must have answered."""
    if not analysis.summary.successful_llms:
        return []
    shown = brand_figures.figures(analysis)
    if wrong_facts := facts.figure(analysis):
        shown.append(wrong_facts)
    if analysis.my_domain.strip():
        shown.append(_site_figure(analysis))
    if analysis.my_brand.strip():
        shown.append(_brand_figure(analysis))
    return shown


def citing_engines(summary: pb.Summary) -> str:
    """Return how many engines cite the user's site, such as "2 of 3". It is empty if there is no such figure."""
    if not summary.citation_rate_denominator:
        return ""
    return engine_fraction(summary.my_domain_cited_count, summary.citation_rate_denominator)


def naming_engines(summary: pb.Summary) -> str:
    """Return how many engines name the user's brand, such as "2 of 3". It is empty if there is no such figure."""
    if not summary.HasField("brand_mention_rate"):
        return ""
    return engine_fraction(summary.brand_mentioned_count, summary.successful_llms)


def brand_support(summary: pb.Summary) -> Label | None:
    """Return how many statements about the brand their sources support, or None if none was checked."""
    counts = summary.brand_statements
    if not counts.checked:
        return None
    sentences = [
        tr_plural(
            "The sources support {supported} of {count} checked statement about your brand.",
            "The sources support {supported} of {count} checked statements about your brand.",
            counts.checked,
            supported=counts.supported,
        )
    ]
    if counts.uncited_or_unchecked:
        sentences.append(
            tr_plural(
                "{count} more is uncited or unchecked.",
                "{count} more are uncited or unchecked.",
                counts.uncited_or_unchecked,
            )
        )
    return _yes_or_no(" ".join(sentences), is_yes=counts.supported == counts.checked)


def waiting_notice(analysis: pb.Analysis) -> str:
    """Return what a running analysis is waiting for. It is empty once the analysis has ended."""
    if analysis.status != pb.ANALYSIS_STATUS_PROCESSING:
        return ""
    if analysis.pending_engines:
        return tr("Waiting for {engines}.", engines=", ".join(analysis.pending_engines))
    return tr("Checking the answers. The first time, the judge fetches its models, which takes minutes.")


def no_answer_notice(analysis: pb.Analysis) -> Label | None:
    """Return why an analysis ended without any answer, or None if it has one or is still running."""
    if analysis.status == pb.ANALYSIS_STATUS_PROCESSING or analysis.summary.successful_llms:
        return None
    if analysis.summary.not_shown_llms:
        return Label(tr("Google showed no AI answer for this search."), Tone.WARNING)
    return Label(translate(get_message(analysis, "error")) or tr("No engine answered."), Tone.BAD)


def failed_engines_notice(analysis: pb.Analysis) -> str:
    """Name the engines that the figures leave out because they failed. It is empty if none did, or if all did."""
    failed = [
        engine
        for engine, result in results_in_order(analysis).items()
        if not result.success and result.error_kind != pb.ERROR_KIND_NOT_SHOWN
    ]
    if not failed or not analysis.summary.successful_llms:
        return ""
    return tr("The figures leave out {engines}, which gave no answer.", engines=", ".join(failed))


def status_name(analysis: pb.Analysis) -> str:
    """Return "running", "failed" or "completed", in the current language."""
    if analysis.status == pb.ANALYSIS_STATUS_PROCESSING:
        return tr_in_context("status", "running")
    if analysis.status == pb.ANALYSIS_STATUS_FAILED:
        return tr_in_context("status", "failed")
    return tr_in_context("status", "completed")


def _site_figure(analysis: pb.Analysis) -> Figure:
    summary = analysis.summary
    site = analysis.my_domain
    if analysis.other_domains:
        site = tr_plural("{site} (+{count} site)", "{site} (+{count} sites)", len(analysis.other_domains), site=site)
    if summary.citation_rate_denominator:
        value = _yes_or_no(citing_engines(summary), is_yes=summary.my_domain_cited_count > 0)
    else:
        value = Label(tr("can't be told"), Tone.WARNING, "?")
    return Figure(
        subject=analysis.my_domain,
        title=tr("{site} is cited by", site=site),
        value=value,
        sentence=_site_sentence(site, summary),
        detail=", ".join(summary.my_domain_cited_by),
        caveat=_uncertainty_caveat(summary),
    )


def _site_sentence(site: str, summary: pb.Summary) -> str:
    if not summary.citation_rate_denominator:
        return tr("It can't be told whether {site} is cited", site=site)
    if not summary.my_domain_cited_count:
        return tr_plural(
            "{site} is cited by 0 of {count} engine",
            "{site} is cited by 0 of {count} engines",
            summary.citation_rate_denominator,
            site=site,
        )
    return tr_plural(
        "{site} is cited by {citing} of {count} engine, at position {position} on average",
        "{site} is cited by {citing} of {count} engines, at position {position} on average",
        summary.citation_rate_denominator,
        site=site,
        citing=summary.my_domain_cited_count,
        position=f"{summary.avg_citation_position:.1f}",
    )


def _uncertainty_caveat(summary: pb.Summary) -> str:
    if not summary.my_domain_uncertain_count:
        return ""
    return tr_plural(
        "{count} engine is left out, because it can't be told whether it cites your site.",
        "{count} engines are left out, because it can't be told whether they cite your site.",
        summary.my_domain_uncertain_count,
    )


def _brand_figure(analysis: pb.Analysis) -> Figure:
    summary = analysis.summary
    return Figure(
        subject=analysis.my_brand,
        title=tr("{brand} is named by", brand=analysis.my_brand),
        value=_yes_or_no(naming_engines(summary), is_yes=summary.brand_mentioned_count > 0),
        sentence=_brand_sentence(analysis),
        detail=", ".join(summary.brand_mentioned_by),
    )


def _brand_sentence(analysis: pb.Analysis) -> str:
    summary = analysis.summary
    if analysis.competitors and summary.HasField("share_of_voice"):
        return tr_plural(
            "{brand} is named by {naming} of {count} engine, with {share} of the listed brands' mentions",
            "{brand} is named by {naming} of {count} engines, with {share} of the listed brands' mentions",
            summary.successful_llms,
            brand=analysis.my_brand,
            naming=summary.brand_mentioned_count,
            share=percent(summary.share_of_voice),
        )
    return tr_plural(
        "{brand} is named by {naming} of {count} engine",
        "{brand} is named by {naming} of {count} engines",
        summary.successful_llms,
        brand=analysis.my_brand,
        naming=summary.brand_mentioned_count,
    )


def _yes_or_no(text: str, *, is_yes: bool) -> Label:
    return Label(text, Tone.GOOD, "✓") if is_yes else Label(text, Tone.BAD, "✗")
