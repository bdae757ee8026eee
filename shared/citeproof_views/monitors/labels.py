"""The short names in a report: its headings, and its kinds of site.

Most of them also head the columns of exported files, which other programs read. So they are translated in a
context of their own, where another page's wording for the same English can't change them.
"""

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_views.i18n import tr, tr_in_context


def heading(name: str) -> str:
    """Return the heading of a table or a column, such as "Answers" for "answers"."""
    headings = {
        # Tables
        "about": tr_in_context("report", "About"),
        "figures": tr_in_context("report", "Figures"),
        "changes": tr_in_context("report", "Changes"),
        "sources": tr_in_context("report", "Sources"),
        "gaps": tr_in_context("report", "Gaps"),
        "passed_over": tr_in_context("report", "Retrieved, not cited"),
        "searches": tr_in_context("report", "Searches"),
        "claims": tr_in_context("report", "Unsupported claims"),
        "also_named": tr_in_context("report", "Also named"),
        "reasons": tr_in_context("report", "Reasons"),
        "wrong_facts": tr_in_context("report", "Wrong facts"),
        # Ways to slice the answers
        "overall": tr_in_context("report", "Overall"),
        "branded": tr_in_context("report", "Queries that name the brand"),
        "engine": tr_in_context("report", "Engine"),
        "tag": tr_in_context("report", "Tag"),
        "locale": tr_in_context("report", "Locale"),
        "query": tr_in_context("report", "Query"),
        "period": tr_in_context("report", "Period"),
        "rival": tr_in_context("report", "Rival"),
        # Other columns
        "by": tr_in_context("report", "By"),
        "name": tr_in_context("report", "Name"),
        "brand": tr_in_context("report", "Brand"),
        "answers": tr_in_context("report", "Answers"),
        "metric": tr_in_context("report", "Figure"),
        "before": tr_in_context("report", "Before"),
        "after": tr_in_context("report", "After"),
        "finding": tr_in_context("report", "Finding"),
        "p_value": tr_in_context("report", "p"),
        "samples_needed": tr_in_context("report", "Samples to settle it"),
        "kind": tr_in_context("report", "Kind"),
        "site": tr_in_context("report", "Site"),
        "page": tr_in_context("report", "Page"),
        "count": tr_in_context("report", "Times"),
        "own_count": tr_in_context("report", "You"),
        "rivals": tr_in_context("report", "Rivals cited"),
        "winners": tr_in_context("report", "Pages that win"),
        "search": tr_in_context("report", "Search"),
        "claim": tr_in_context("report", "Claim"),
        "quote": tr_in_context("report", "The page says"),
        "note": tr_in_context("report", "Note"),
        "date": tr_in_context("report", "Date"),
        # Brands and their reasons
        "spellings": tr_in_context("report", "Other spellings"),
        "recommended": tr_in_context("report", "Recommended in"),
        "warned": tr_in_context("report", "Warned against in"),
        "trend": tr_in_context("report", "Trend"),
        "own_named_count": tr_in_context("report", "You are named"),
        "side": tr_in_context("report", "For or against"),
        "reason": tr_in_context("report", "Reason"),
        "stance": tr_in_context("report", "Stance"),
        "analysis": tr_in_context("report", "Analysis"),
        # Wrong facts
        "id": tr_in_context("report", "ID"),
        "wrong_words": tr_in_context("report", "Engines say"),
        "status": tr_in_context("report", "Status"),
        "how_often": tr_in_context("report", "How often"),
        "first_seen": tr_in_context("report", "First seen"),
        "last_seen": tr_in_context("report", "Last seen"),
        "still_happens": tr_in_context("report", "Still happens"),
        "right_fact": tr_in_context("report", "Your facts say"),
        "document": tr_in_context("report", "Document"),
        "position": tr_in_context("report", "Position"),
        "origins": tr_in_context("report", "Where it comes from"),
        "spreading_pages": tr_in_context("report", "Pages that say it"),
        # What a report covers
        "filter": tr_in_context("report", "Filter"),
        "first_day": tr_in_context("report", "From"),
        "last_day": tr_in_context("report", "To"),
        "time_zone": tr_in_context("report", "Time zone"),
    }
    return headings[name]


def headings(*names: str) -> list[str]:
    """Return the headings of a table's columns."""
    return [heading(name) for name in names]


def section_title(name: str) -> str:
    """Return the title of a report's section, on a page or in a terminal."""
    titles = {
        "overall": tr("You and your rivals"),
        "engine": tr("By engine"),
        "tag": tr("By tag"),
        "locale": tr("By locale"),
        "query": tr("By query"),
        "periods": tr("By period"),
        "markers": tr("Changes in what was measured"),
        "gaps": tr("Gaps: rivals are cited, and you are not"),
        "reasons": tr("Recurring reasons for and against"),
        "wrong_facts": tr("Wrong facts that need work"),
        "closed_facts": tr("Fixed, and false alarms"),
        "kinds": tr("Kinds of source"),
        "sites": tr("Most cited sites"),
        "pages": tr("Most cited pages"),
    }
    return titles.get(name) or heading(name)


def gaps_title(report: pb.Report) -> str:
    """Return the title of a report's gaps, which may have unlisted brands."""
    if any(gap.also_named for gap in report.gaps):
        return tr("Gaps: other brands are cited or named, and you are not")
    return section_title("gaps")


def site_kind_name(kind: pb.SiteKind.ValueType) -> str:
    """Return the name of a kind of site, such as "news"."""
    names = {
        pb.SITE_KIND_OWN: tr_in_context("site kind", "own"),
        pb.SITE_KIND_RIVAL: tr_in_context("site kind", "rival"),
        pb.SITE_KIND_NEWS: tr_in_context("site kind", "news"),
        pb.SITE_KIND_COMMUNITY: tr_in_context("site kind", "community"),
        pb.SITE_KIND_WIKI: tr_in_context("site kind", "wiki"),
        pb.SITE_KIND_VIDEO: tr_in_context("site kind", "video"),
        pb.SITE_KIND_GOVERNMENT: tr_in_context("site kind", "government"),
        pb.SITE_KIND_ACADEMIC: tr_in_context("site kind", "academic"),
        pb.SITE_KIND_BLOG: tr_in_context("site kind", "blog"),
        pb.SITE_KIND_SOCIAL: tr_in_context("site kind", "social"),
        pb.SITE_KIND_REVIEW: tr_in_context("site kind", "reviews"),
        pb.SITE_KIND_SHOP: tr_in_context("site kind", "shop"),
    }
    return names.get(kind) or tr_in_context("site kind", "other")


def name_or_default(name: str) -> str:
    """Return a slice's name. The slice of the default locale has none."""
    return name or tr_in_context("report", "default")
