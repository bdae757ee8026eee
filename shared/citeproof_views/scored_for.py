"""Whom an analysis or a monitor is scored for, so that a reader can see how their brand and rivals were read."""

from collections.abc import Iterable
from dataclasses import dataclass

from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof_common.messages import get_messages
from citeproof_views.i18n import tr, translate


@dataclass(frozen=True)
class Brand:
    name: str
    # Its other names and its sites, or which of its figures can't be counted.
    details: str

    @property
    def text(self) -> str:
        return f"{self.name} ({self.details})"


@dataclass(frozen=True)
class ScoredFor:
    # None if the user gave neither a brand nor a site.
    mine: Brand | None
    rivals: list[Brand]


def scored_for(record: Analysis | Monitor) -> ScoredFor:
    """Return the user's brand and the rivals, in the order in which they were given."""
    mine = None
    if record.my_brand.strip() or record.my_domain.strip():
        mine = _brand(record.my_brand, record.brand_aliases, [record.my_domain, *record.other_domains])
    rivals = [_brand(rival.name, rival.aliases, [rival.domain, *rival.other_domains]) for rival in record.competitors]
    return ScoredFor(mine, rivals)


def describe(record: Analysis | Monitor) -> list[str]:
    """Return a line for the user's brand and one for the rivals, where there are any."""
    brands = scored_for(record)
    lines = []
    if brands.mine:
        lines.append(f"{tr('Scored for')}: {brands.mine.text}")
    if brands.rivals:
        lines.append(f"{tr('Rivals')}: {', '.join(rival.text for rival in brands.rivals)}")
    return lines


def warnings(analysis: Analysis) -> list[str]:
    """Return what to check in an analysis's brand and rivals."""
    return [translate(warning) for warning in get_messages(analysis, "warnings")]


def _brand(name: str, aliases: Iterable[str], sites: Iterable[str]) -> Brand:
    name = name.strip()
    site = ", ".join(site.strip() for site in sites if site.strip())
    if not name:
        return Brand(site, tr("no name, so mentions are not counted"))
    details = [site or tr("no site, so citations are not counted")]
    other_names = [alias.strip() for alias in aliases if alias.strip()]
    if other_names:
        details.insert(0, tr("also {names}", names=", ".join(f"“{alias}”" for alias in other_names)))
    return Brand(name, "; ".join(details))
