"""The tools of `citeproof mcp`. A model is shown their docstrings and the descriptions of their arguments."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

import citeproof as api
from citeproof.gateway.v1.chart_pb2 import Chart, PatentClaim
from citeproof.gateway.v1.report_pb2 import Period
from citeproof.gateway.v1.research_pb2 import DIFFICULTY_EASY, DIFFICULTY_HARD
from citeproof_app import files
from citeproof_app.brand_default import analyze_with_choice
from citeproof_app.file_formats import FORMATS
from citeproof_app.mcp import results
from citeproof_app.mcp.analysis_results import analysis_result, history_result
from citeproof_app.mcp.brevity import Result
from citeproof_app.monitor_lookup import find_monitor
from citeproof_app.notation import arguments
from citeproof_common.dates import as_date, day_range

Sources = Annotated[
    tuple[str, ...], Field(description="Each is a URL, the path of a file on this machine, or a library id.")
]
RequestId = Annotated[str, Field(description="Any unique text. A repeat with the same one buys nothing twice.")]
_MAX_MONITORS = 100


class Tools:
    def __init__(self, client: api.Client) -> None:
        self._client = client

    def analyze(
        self,
        query: Annotated[str, Field(description="A question as a customer would type it.")],
        domain: Annotated[
            str, Field(description="The user's sites, the main one first: example.com, blog.example.org")
        ] = "",
        brand: Annotated[str, Field(description="The user's brand, then any other names, parted by commas.")] = "",
        competitors: Annotated[tuple[str, ...], Field(description='One rival each, as "Name, Alias=site, site".')] = (),
        engines: Annotated[
            tuple[str, ...], Field(description="Default: all that have a key, or none with `answers`.")
        ] = (),
        answers: Annotated[
            dict[str, str] | None, Field(description="Answers that you already have, as Markdown, by any label.")
        ] = None,
        verify: Annotated[bool, Field(description="Also check each sentence against its cited pages. Slower.")] = False,
        find_brands: Annotated[
            bool | None,
            Field(description="Find every brand named, and the stance to it. Default: on if the models are fetched."),
        ] = None,
        facts: Annotated[
            tuple[str, ...], Field(description="What is true of the brand: URLs, files' paths or library ids.")
        ] = (),
        facts_text: Annotated[str, Field(description="What is true of the brand, as plain text.")] = "",
        facts_date: Annotated[str, Field(description="The day from which the facts apply, as 2031-03-01.")] = "",
        request_id: RequestId = "",
    ) -> Result:
        """Ask AI answer engines a question, and see whether they cite a site and name a brand, and whom else.

        With facts, it finds what is wrongly said of the brand, and with `verify` too, which page spreads that.
        SPENDS MONEY: a few cents for each engine that is asked. `answers` alone are free, unless the server has an
        LLM judge set, which is paid to verify, to find brands and to check facts.
        """
        pasted = [api.SuppliedAnswer(engine=label, content=text) for label, text in (answers or {}).items()]
        request = api.AnalyzeRequest(
            query=query,
            **arguments.own_fields(arguments.own_brand_from_list(brand, domain)),
            competitors=arguments.rivals(competitors),
            engines=engines,
            answers=pasted,
            verify=verify,
            facts=_facts(facts, facts_text, facts_date),
            request_id=request_id,
        )
        return analysis_result(analyze_with_choice(self._client, request, find_brands))

    def history(
        self,
        search: Annotated[str, Field(description="Words that must all be in the question or the brand.")] = "",
        domain: Annotated[str, Field(description="Only analyses for this site, such as example.com.")] = "",
        first_day: Annotated[str, Field(description="As 2031-03-01, in UTC.")] = "",
        last_day: Annotated[str, Field(description="As 2031-03-31, in UTC. The day is included.")] = "",
    ) -> Result:
        """Find earlier analyses and their figures, newest first.

        Free.
        """
        since, before = day_range(first_day, last_day, ZoneInfo("UTC"))
        found = self._client.list_analyses(search=search, my_domain=domain, since=since, before=before)
        return history_result(found, is_filtered=any((search, domain, first_day, last_day)))

    def verify(
        self,
        claims: list[str],
        sources: Sources = (),
        texts: Annotated[tuple[str, ...], Field(description="Sources as plain text.")] = (),
        request_id: RequestId = "",
    ) -> Result:
        """Check whether sources say what each claim says. Gives a verdict and the source's own words.

        Free, unless the server has an LLM judge set, in which case it SPENDS MONEY. "not_found" does not mean false.
        """
        documents = _documents(sources)
        names = [document.name or document.library_id for document in documents]
        for number, text in enumerate(texts, 1):
            documents.append(api.Document(text=text))
            names.append(f"text {number}")
        request = api.VerifyClaimsRequest(
            claims=[api.Claim(text=claim) for claim in claims], documents=documents, request_id=request_id
        )
        return results.claims_result(claims, self._client.verify_claims(request), names)

    def report(
        self,
        monitor: Annotated[str, Field(description="Its name or id. Leave it out to list the monitors.")] = "",
        period: Literal["run", "day", "week", "month"] = "run",
    ) -> Result:
        """A monitor's visibility with 95% intervals, which changes are real and which are noise, and where rivals win.

        If the monitor asks for them, also unlisted brands, the reasons given for and against, and wrong facts.
        Free.
        """
        if not monitor:
            listed = islice(self._client.list_monitor_overviews(), _MAX_MONITORS)
            return {"monitors": [results.monitor_result(stored, overview) for stored, overview in listed]}
        chosen = find_monitor(self._client, monitor)
        request = api.GetReportRequest(monitor_id=chosen.id, period=Period.Value(f"PERIOD_{period.upper()}"))
        result = results.report_result(chosen, self._client.get_report(request))
        if newest_run := next(self._client.list_runs(chosen.id), None):
            result["last_run"] = results.run_result(chosen, newest_run)
        return result

    def chart(
        self,
        claims: Annotated[str, Field(description="Numbered patent claims, or the path of a file that holds them.")],
        references: Sources,
        priority_date: Annotated[str, Field(description="As 2016-09-15. Later references are flagged.")] = "",
        detail_of_claim: Annotated[int, Field(description="Whose features to show. Default: the first claim's.")] = 0,
        request_id: Annotated[
            str, Field(description="With the same one again, the stored chart is given at once.")
        ] = "",
    ) -> Result:
        """Chart patent claims against prior art: which features each reference discloses, where, and in which words.

        Free, and the claims stay on the server. Takes seconds for each claim. It draws no legal conclusion.
        """
        request = api.CreateChartRequest(
            documents=_documents(references), priority_date=priority_date, request_id=request_id
        )
        # One word is no claim. It is a URL, an id, or a mistyped path that should be reported.
        names_a_document = files.is_file(claims) or len(claims.split()) == 1
        if names_a_document:
            request.claims_document.CopyFrom(_documents([claims])[0])
        else:
            request.claims_text = claims
        chart = self._client.create_chart(request)
        return results.chart_result(chart, _find_claim(chart, detail_of_claim))

    def research(
        self,
        question: Annotated[str, Field(description="May hold an arXiv id, a DOI or a URL, which is then read.")],
        level: Literal["elementary", "beginner", "intermediate", "advanced"] = "intermediate",
        papers: Sources = (),
        session_id: Annotated[str, Field(description="An earlier result's, to follow it up.")] = "",
        request_id: RequestId = "",
    ) -> Result:
        """Answer from papers, with references made from metadata and each sentence checked.

        A sentence that its sources do not support has a mark in ⟦ ⟧.
        SPENDS MONEY if the server has writer models or Tavily set. Otherwise it is free, and quotes the papers.
        """
        request = api.ResearchRequest(
            question=question, documents=_documents(papers), session_id=session_id, request_id=request_id
        )
        request.difficulty = DIFFICULTY_EASY if level in ("elementary", "beginner") else DIFFICULTY_HARD
        return results.research_result(self._client.research(request), level)


def _facts(names: Sequence[str], text: str, date: str) -> list[api.Document]:
    documents = _documents(names, "facts")
    if text.strip():
        documents.append(api.Document(name="facts_text", text=text))
    applies_from = as_date(date, "facts_date")
    for document in documents:
        document.published_date = applies_from
    return documents


def _documents(names: Sequence[str], argument: str = "sources") -> list[api.Document]:
    """Return the named documents, and refuse a file that is not named like a document.

    A model can be talked into naming any path, and what is read is quoted back to it.
    """
    for name in names:
        if not files.is_document(name):
            raise ToolError(f"{name} is not a URL, a library id, or a {FORMATS} file.")
    return files.within_one_message((files.document(name, argument) for name in names), argument)


def _find_claim(chart: Chart, number: int) -> PatentClaim:
    """Return the chart's claim with this number, or its first claim for 0."""
    if number == 0:
        return chart.claims[0]
    for claim in chart.claims:
        if claim.number == number:
            return claim
    numbers = [claim.number for claim in chart.claims]
    raise ToolError(f"detail_of_claim: There is no claim {number}. The claims are {numbers}.")
