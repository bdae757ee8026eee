"""The tabs of a monitor's report, and the addresses of its tabs, sections and files."""

from dataclasses import dataclass

from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.report_pb2 import Report
from citeproof_app.web.page_request import PageRequest
from citeproof_app.web.pages.figure_links import REPORT_PARAMETERS, report_link
from citeproof_views.i18n import tr_in_context
from citeproof_views.monitors.figures import has_brands

# Each tab's sections, by the names that `?part=` takes. The template of a tab is monitor_tab_NAME.html.
_SECTIONS_BY_TAB = {
    "summary": ("overall",),
    "trends": ("changes", "periods", "markers"),
    "breakdown": ("engine", "tag", "locale", "query", "branded"),
    "brands": ("also_named", "reasons"),
    "facts": ("wrong_facts", "closed_facts"),
    "improve": ("gaps", "claims", "passed_over"),
    "sources": ("kinds", "sites", "pages", "searches"),
    "runs": ("runs",),
}
_TAB_OF_SECTION = {section: tab for tab, sections in _SECTIONS_BY_TAB.items() for section in sections}


@dataclass(frozen=True)
class ReportTabs:
    """Every address that this makes keeps the report's filter."""

    page_request: PageRequest
    monitor: Monitor
    # None if the filter is at fault.
    report: Report | None

    @property
    def only_section(self) -> str:
        """Return the section that is shown alone, or "" if a whole tab is shown."""
        part = self.page_request.query("part")
        return part if part in _TAB_OF_SECTION else ""

    @property
    def current(self) -> str:
        """Return the name of the tab that is shown."""
        tab = _TAB_OF_SECTION.get(self.only_section) or self.page_request.query("tab")
        return tab if tab in _SECTIONS_BY_TAB else "summary"

    def titles(self) -> dict[str, str]:
        """Return each tab's title, by its name. A monitor without brands or facts has no tab for them."""
        titles = {
            "summary": tr_in_context("tab", "Summary"),
            "trends": tr_in_context("tab", "Trends"),
            "breakdown": tr_in_context("tab", "Details"),
            "brands": tr_in_context("tab", "Brands"),
            "facts": tr_in_context("tab", "Wrong facts"),
            "improve": tr_in_context("tab", "Improve"),
            "sources": tr_in_context("tab", "Sources"),
            "runs": tr_in_context("tab", "Runs"),
        }
        report = self.report or Report()
        is_offered = {
            "brands": self.monitor.find_brands or has_brands(report),
            "facts": bool(self.monitor.facts or report.wrong_facts),
        }
        return {tab: title for tab, title in titles.items() if is_offered.get(tab, True) or tab == self.current}

    def to_tab(self, tab: str) -> str:
        """Return the address of a tab."""
        return self._link("", tab="" if tab == "summary" else tab)

    def to_section(self, section: str) -> str:
        """Return the address of a section's place in its tab."""
        return f"{self.to_tab(_TAB_OF_SECTION[section])}#{section}-section"

    def to_rows(self, section: str, skip: int = 0) -> str:
        """Return the address of a section alone, from one of its rows on."""
        return self._link("", part=section, skip=skip or "")

    def narrowed(self, dimension: str, name: str) -> str:
        """Return the address of the summary for one engine, tag, locale or query."""
        return self._link("", **{dimension: name})

    def unfiltered(self) -> str:
        """Return the address of this tab without any filter."""
        return self._link("", tab=self.current, **dict.fromkeys(REPORT_PARAMETERS, ""))

    def export(self, file_format: str, table: str = "") -> str:
        """Return the address that downloads the report, or one table of it."""
        return self._link("/export", format=file_format, table=table)

    def evidence(self, file_format: str) -> str:
        """Return the address that downloads the evidence file, as "html" or "markdown"."""
        return self._link("/wrong-facts/export", format=file_format)

    def action(self, subpath: str) -> str:
        """Return the address of an action that leads back to this page."""
        return self._link(subpath, **place_in_report(self.page_request))

    def _link(self, subpath: str, **changed: object) -> str:
        return report_link(self.page_request, self.monitor.id, subpath, **changed)


def place_in_report(page_request: PageRequest) -> dict[str, str]:
    """Return the parameters that say which tab, section and rows a page shows."""
    return {name: page_request.query(name) for name in ("tab", "part", "skip")}
