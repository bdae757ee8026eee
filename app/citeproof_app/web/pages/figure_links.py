"""Writing one number of a report as the address of its answers, and reading that address back."""

from dataclasses import dataclass

from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1.wrong_fact_pb2 import WrongFact
from citeproof_app.web.page_request import PageRequest
from citeproof_common.errors import InvalidArgument
from citeproof_common.messages import msg
from citeproof_views.monitors import changes, figures

# The report page's parameters, which decide what its numbers are.
REPORT_PARAMETERS = ("engine", "tag", "locale", "query", "from", "to", "period")
# The subjects of a Figure that are one text each.
_NAMED_SUBJECTS = ("passed_over", "search", "also_named", "wrong_fact")
BROKEN_LINK = msg("This address names no figure. Open the report, and click the figure again.")


def report_link(page_request: PageRequest, monitor_id: str, subpath: str = "", /, **changed: object) -> str:
    """Return the address of a monitor's report, or of a page under it, that keeps this page's filter."""
    kept = {name: page_request.query(name) for name in REPORT_PARAMETERS}
    return page_request.link(f"/monitors/{monitor_id}{subpath}", **kept | changed)


@dataclass(frozen=True)
class AnswerLinks:
    """Makes the addresses that lead from a report's numbers to exactly the answers that they count.

    A `row` is a dimension and a slice's name, such as ("engine", "claude"), or ("branded", "") for the queries that
    name the brand. The default is the overall figures.
    """

    page_request: PageRequest
    monitor_id: str
    report: pb.Report

    def answers(self, row: tuple[str, str] = ("", ""), period: pb.TrendPoint | None = None) -> str:
        """Return the address for a slice's or a gap's count of answers."""
        return self._link("answers", row, start=_start_of(period))

    def metric(
        self,
        metric: figures.Metric,
        standing: pb.Standing | None = None,
        row: tuple[str, str] = ("", ""),
        period: pb.TrendPoint | None = None,
    ) -> str:
        """Return the address for a rate, a rank or a share. It is the user's own, unless `standing` is a rival's."""
        rival = standing.party if standing and not standing.is_own else ""
        return self._link(metric, row, rival=rival, start=_start_of(period))

    def change(self, change: pb.Change, side: str) -> str:
        """Return the address for a change's value on one side, "before" or "after"."""
        metric = figures.metric_of(change)
        if change.dimension == pb.DIMENSION_RIVAL:
            return self._link(metric, rival=change.name, side=side)
        return self._link(metric, (changes.dimension_of(change), change.name), side=side)

    def citing(self, query: str, rival: str = "") -> str:
        """Return the address for a gap's count of the answers that cite a rival, or else the user."""
        return self._link("citation_rate", ("query", query), rival=rival, hits="only")

    def naming(self, query: str) -> str:
        """Return the address for a gap's count of the answers that name the user."""
        return self._link("brand_mention_rate", ("query", query), hits="only")

    def also_named(self, brand: pb.AlsoNamed, query: str = "") -> str:
        """Return the address for how often an unlisted brand is named. Give the `query` for a gap's brands."""
        return self._link("also_named", ("query", query) if query else ("", ""), item=brand.name)

    def wrong_fact(self, fact: WrongFact) -> str:
        """Return the address for how many answers give a wrong fact."""
        return self._link("wrong_fact", item=fact.id)

    def source(self, source: pb.CitedSource, query: str = "") -> str:
        """Return the address for a site's or a page's count. Give the `query` for a gap's pages and for winners."""
        row = ("query", query) if query else ("", "")
        kind = pb.SiteKind.Name(source.kind).removeprefix("SITE_KIND_").lower()
        return self._link("source", row, item=source.name, kind=kind, owner=source.rival)

    def passed_over(self, passed_over: pb.PassedOver) -> str:
        """Return the address for how often a page of the user's was retrieved and not cited."""
        return self._link("passed_over", item=passed_over.page.name)

    def search(self, search: pb.EngineSearch) -> str:
        """Return the address for how often a search was run."""
        return self._link("search", item=search.text)

    def _link(self, figure: str, row: tuple[str, str] = ("", ""), **details: object) -> str:
        # A run that ends before the reader clicks must not change the number.
        through = self.report.by_period[-1].last_run_at.ToJsonString() if self.report.by_period else ""
        by, name = row
        return report_link(
            self.page_request, self.monitor_id, "/answers", figure=figure, by=by, name=name, **details, last=through
        )


def read_figure(page_request: PageRequest) -> pb.Figure:
    """Return the figure that an address from `AnswerLinks` names."""
    query = page_request.query
    figure = pb.Figure(name=query("name"), rival=query("rival"), only_hits=bool(query("hits")))
    try:
        if query("by") == "branded":
            figure.is_branded = True
        elif query("by"):
            figure.dimension = pb.Dimension.Value("DIMENSION_" + query("by").upper())

        if query("figure") == "source":
            kind = pb.SiteKind.Value("SITE_KIND_" + query("kind").upper())
            figure.source.CopyFrom(pb.CitedSource(name=query("item"), kind=kind, rival=query("owner")))
        elif query("figure") in _NAMED_SUBJECTS:
            setattr(figure, query("figure"), query("item"))
        elif query("figure") != "answers":
            figure.metric = pb.Metric.Value("METRIC_" + query("figure").upper())

        if query("start"):
            figure.period_start.FromJsonString(query("start"))
        elif query("side"):
            figure.side = pb.ChangeSide.Value("CHANGE_SIDE_" + query("side").upper())
    except ValueError:
        raise InvalidArgument(BROKEN_LINK) from None
    return figure


def _start_of(period: pb.TrendPoint | None) -> str:
    return period.first_run_at.ToJsonString() if period else ""
