"""The sections of a monitor's report that are about unlisted brands and about reasons, for a terminal."""

from citeproof.gateway.v1.report_pb2 import Report
from citeproof_app.cli.monitor.sections import Section
from citeproof_views.formats import percent
from citeproof_views.monitors import brand_lists
from citeproof_views.monitors.figures import metric_name
from citeproof_views.monitors.labels import headings, section_title


def also_named_section(report: Report) -> Section:
    """Return the brands that answers name and the user has not listed."""
    header = [*headings("brand", "answers"), metric_name("brand_mention_rate")]
    header += headings("trend", "recommended", "warned", "engine")
    rows = [
        [
            f"{brand.name} {brand_lists.spellings_text(brand)}".strip(),
            brand.answers,
            percent(brand.mention_rate),
            brand_lists.trend_text(brand),
            brand.recommended,
            brand.warned,
            ", ".join(brand.engines),
        ]
        for brand in report.also_named
    ]
    return Section(section_title("also_named"), header, rows, note=brand_lists.trend_note())


def reasons_section(report: Report, *, full: bool) -> Section:
    """Return the reasons for and against each brand. Without `full`, only the most frequent on each side."""
    limit = None if full else 1
    side_for, side_against = brand_lists.side_names()
    rows = []
    for brand in brand_lists.with_reasons(report):
        rows += [[brand.brand, side_for, reason.text, reason.count] for reason in brand.reasons_for[:limit]]
        rows += [[brand.brand, side_against, reason.text, reason.count] for reason in brand.reasons_against[:limit]]
    return Section(section_title("reasons"), headings("brand", "side", "reason", "count"), rows)
