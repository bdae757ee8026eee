"""The brands that answers name beside the user's rivals, and the reasons that engines give for and against brands."""

from collections.abc import Iterator

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.brand_pb2 import BRAND_KIND_OTHER
from citeproof_views.formats import NO_VALUE, percent
from citeproof_views.i18n import tr, tr_in_context
from citeproof_views.monitors.figures import has_brands
from citeproof_views.monitors.summary import why_no_answers


def trend_text(brand: pb.AlsoNamed) -> str:
    """Return an unlisted brand's mention rate in its first and last periods, as in "12% → 40%"."""
    if len(brand.trend) < 2:
        return NO_VALUE
    return f"{percent(brand.trend[0].rate)} → {percent(brand.trend[-1].rate)}"


def trend_note() -> str:
    """Say how to read the unlisted brands' trends."""
    return tr("A trend runs from the first period's mention rate to the last one's. It is not tested for noise.")


def spellings_of(brand: pb.AlsoNamed) -> list[str]:
    """Return an unlisted brand's name and then its other spellings, as ReviewBrand takes them."""
    return [brand.name, *brand.other_spellings]


def spellings_text(brand: pb.AlsoNamed) -> str:
    """Return an unlisted brand's other spellings, as in "also “Tally”", or "" if it has none."""
    if not brand.other_spellings:
        return ""
    return tr("also {names}", names=", ".join(f"“{spelling}”" for spelling in brand.other_spellings))


def why_none(report: pb.Report) -> str:
    """Say why a report has no unlisted brand."""
    if not report.answers:
        return why_no_answers(report)
    if has_brands(report):
        return tr("The answers name no brand that you have not listed.")
    return tr("These answers have not been read for brands.")


def with_reasons(report: pb.Report) -> list[pb.BrandReasons]:
    """Return the brands that have a recurring reason, those that the user lists first."""
    brands = [brand for brand in report.reasons if brand.reasons_for or brand.reasons_against]
    return sorted(brands, key=lambda brand: brand.kind == BRAND_KIND_OTHER)


def side_names() -> tuple[str, str]:
    """Return "For" and "Against"."""
    return tr_in_context("reason", "For"), tr_in_context("reason", "Against")


def reasons_of(brand: pb.BrandReasons) -> Iterator[tuple[str, pb.RecurringReason]]:
    """Yield each of a brand's reasons, after the name of its side."""
    for side, reasons in zip(side_names(), (brand.reasons_for, brand.reasons_against), strict=True):
        for reason in reasons:
            yield side, reason
