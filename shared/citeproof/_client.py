"""A blocking client for the gateway."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import grpc

from citeproof._errors import InvalidArgument, Unauthenticated, from_status
from citeproof._messages import msg
from citeproof.gateway.v1 import chart_service_pb2 as charts
from citeproof.gateway.v1 import engine_check_pb2 as checks
from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1 import judge_score_pb2 as scores
from citeproof.gateway.v1 import library_pb2 as library
from citeproof.gateway.v1 import monitor_service_pb2 as monitors
from citeproof.gateway.v1 import research_pb2
from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof.gateway.v1.chart_pb2 import Chart
from citeproof.gateway.v1.chart_service_pb2_grpc import ChartServiceStub
from citeproof.gateway.v1.gateway_pb2_grpc import GatewayServiceStub
from citeproof.gateway.v1.judgment_pb2 import JUDGE_UNSPECIFIED, Document, Judge, LocalModel
from citeproof.gateway.v1.library_pb2_grpc import LibraryServiceStub
from citeproof.gateway.v1.monitor_pb2 import Monitor, Run, RunEstimate
from citeproof.gateway.v1.monitor_service_pb2_grpc import MonitorServiceStub
from citeproof.gateway.v1.report_pb2 import Report
from citeproof.gateway.v1.research_pb2 import Research, ResearchProgress, ResearchRequest
from citeproof.gateway.v1.research_pb2_grpc import ResearchServiceStub
from citeproof.gateway.v1.wrong_fact_pb2 import WrongFact, WrongFactStatus

RequestT = TypeVar("RequestT")
ResponseT = TypeVar("ResponseT")
DEFAULT_ADDRESS = "127.0.0.1:50051"
TLS_SCHEME = "https://"
CHANNEL_OPTIONS = (("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0))


class Client:
    """Calls a gateway. Safe to share between threads. Every failure is a `CiteproofError`.

    `address` is HOST:PORT, or https://HOST:PORT for TLS. The gateway's certificate is then checked against the
    authorities in `ca_file`, or else the usual ones. `timeout` is each call's deadline in seconds. Stored work that
    outlasts it is returned as PROCESSING.
    """

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        timeout: float | None = None,
        token: str | None = None,
        ca_file: str | Path | None = None,
    ) -> None:
        if token and not re.fullmatch(r"[!-~]+", token):
            raise Unauthenticated(msg("The token holds a space or a character that no token has. Paste it again."))
        self._address = address
        metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._options: dict[str, Any] = {"timeout": timeout, "metadata": metadata}
        if address.startswith(TLS_SCHEME):
            try:
                credentials = grpc.ssl_channel_credentials(Path(ca_file).read_bytes() if ca_file else None)
            except OSError as error:
                problem = msg("Can't read {path}: {cause}.", path=ca_file, cause=error.strerror)
                raise InvalidArgument(problem, field="ca_file") from None
            self._channel = grpc.secure_channel(address.removeprefix(TLS_SCHEME), credentials, CHANNEL_OPTIONS)
        elif ca_file:
            problem = msg("A certificate authority applies only to an address that starts with https://.")
            raise InvalidArgument(problem, field="ca_file")
        else:
            self._channel = grpc.insecure_channel(address, options=CHANNEL_OPTIONS)
        self._stub = GatewayServiceStub(self._channel)
        self._charts = ChartServiceStub(self._channel)
        self._research = ResearchServiceStub(self._channel)
        self._monitors = MonitorServiceStub(self._channel)
        self._library = LibraryServiceStub(self._channel)

    def analyze(self, request: pb.AnalyzeRequest) -> Analysis:
        """Ask the engines and score their answers. Spends money; a `request_id` makes it safe to repeat."""
        return self._call(self._stub.Analyze, request).analysis

    def analyze_stream(self, request: pb.AnalyzeRequest) -> Iterator[pb.EngineArrival | Analysis]:
        """Like `analyze`, yielding each engine's result as it arrives and then the analysis."""
        for response in self._stream(self._stub.AnalyzeStream, request):
            yield response.arrival if response.HasField("arrival") else response.analysis

    def estimate_analysis(
        self, engines: Sequence[str], *, verify: bool = False, find_brands: bool = False, has_facts: bool = False
    ) -> pb.EstimateAnalysisResponse:
        """Say what asking these engines one question would cost."""
        request = pb.EstimateAnalysisRequest(
            engines=engines, verify=verify, find_brands=find_brands, has_facts=has_facts
        )
        return self._call(self._stub.EstimateAnalysis, request)

    def get_analysis_inputs(self, analysis_id: str) -> pb.AnalyzeRequest:
        """Return the request that would make a stored analysis again."""
        return self._call(self._stub.GetAnalysisInputs, pb.GetAnalysisInputsRequest(id=analysis_id)).request

    def reanalyze(self, request: pb.ReanalyzeRequest) -> Analysis:
        """Score an analysis's stored answers again, for free."""
        return self._call(self._stub.Reanalyze, request).analysis

    def get_analysis(self, analysis_id: str, *, score_for_monitor: bool = False) -> Analysis:
        """Return a stored analysis. `score_for_monitor` scores one of a monitor's for that monitor as it is now."""
        request = pb.GetAnalysisRequest(id=analysis_id, score_for_monitor=score_for_monitor)
        return self._call(self._stub.GetAnalysis, request).analysis

    def list_analyses(
        self, *, search: str = "", my_domain: str = "", since: datetime | None = None, before: datetime | None = None
    ) -> Iterator[Analysis]:
        """Yield the analyses that pass every given filter, newest first and without results, a page at a time.

        `search` holds words of the question or the brand. A time without a zone is in this machine's zone.
        """
        request = pb.ListAnalysesRequest(search=search, my_domain=my_domain)
        if since:
            getattr(request, "from").FromDatetime(since if since.tzinfo else since.astimezone())
        if before:
            request.to.FromDatetime(before if before.tzinfo else before.astimezone())
        for page in self._pages(self._stub.ListAnalyses, request):
            yield from page.analyses

    def delete_analysis(self, analysis_id: str) -> None:
        self._call(self._stub.DeleteAnalysis, pb.DeleteAnalysisRequest(id=analysis_id))

    def verify_claims(self, request: pb.VerifyClaimsRequest) -> pb.VerifyClaimsResponse:
        """Judge claims against documents. The LLM judge spends money."""
        return self._call(self._stub.VerifyClaims, request)

    def verify_text(self, request: pb.VerifyTextRequest) -> pb.VerifyTextResponse:
        """Judge each sentence of a text against the pages that it links to, and against any documents."""
        return self._call(self._stub.VerifyText, request)

    def estimate_judge_score(self, request: scores.EstimateJudgeScoreRequest) -> scores.EstimateJudgeScoreResponse:
        """Check a file of labelled rows, and say what `score_judge` would cost."""
        return self._call(self._stub.EstimateJudgeScore, request)

    def score_judge(self, request: scores.ScoreJudgeRequest) -> Iterator[scores.ScoredRow | scores.JudgeScore]:
        """Judge labelled rows, yielding each and then the judge's accuracy. The LLM judge spends money."""
        for response in self._stream(self._stub.ScoreJudge, request):
            yield response.row if response.HasField("row") else response.score

    def add_document(self, document: Document) -> library.AddDocumentResponse:
        return self._call(self._library.AddDocument, library.AddDocumentRequest(document=document))

    def get_document(self, document_id: str, *, with_content: bool = False) -> library.GetDocumentResponse:
        return self._call(
            self._library.GetDocument, library.GetDocumentRequest(id=document_id, with_content=with_content)
        )

    def read_document(self, document: Document) -> library.ReadDocumentResponse:
        """Return what the judge would see of a document. Nothing is stored."""
        return self._call(self._library.ReadDocument, library.ReadDocumentRequest(document=document))

    def search_library(self, query: str, hits: int = 10) -> library.SearchLibraryResponse:
        return self._call(self._library.SearchLibrary, library.SearchLibraryRequest(query=query, page_size=hits))

    def list_documents(self) -> Iterator[library.DocumentInfo]:
        for page in self._pages(self._library.ListDocuments, library.ListDocumentsRequest()):
            yield from page.documents

    def delete_document(self, document_id: str) -> None:
        self._call(self._library.DeleteDocument, library.DeleteDocumentRequest(id=document_id))

    def create_chart(self, request: charts.CreateChartRequest) -> Chart:
        """Chart patent claims against references. They stay on the judgment service unless `judge` is LLM."""
        return self._call(self._charts.CreateChart, request).chart

    def read_claims(self, request: charts.ReadClaimsRequest) -> charts.ReadClaimsResponse:
        return self._call(self._charts.ReadClaims, request)

    def watch_chart(self, chart_id: str) -> Iterator[charts.ChartProgress | Chart]:
        """Yield a running chart's progress, and then the chart."""
        for response in self._stream(self._charts.WatchChart, charts.WatchChartRequest(id=chart_id)):
            yield response.progress if response.HasField("progress") else response.chart

    def get_chart(self, chart_id: str) -> Chart:
        return self._call(self._charts.GetChart, charts.GetChartRequest(id=chart_id)).chart

    def list_charts(self) -> Iterator[Chart]:
        for page in self._pages(self._charts.ListCharts, charts.ListChartsRequest()):
            yield from page.charts

    def delete_chart(self, chart_id: str) -> None:
        self._call(self._charts.DeleteChart, charts.DeleteChartRequest(id=chart_id))

    def cancel_chart(self, chart_id: str) -> Chart:
        return self._call(self._charts.CancelChart, charts.CancelChartRequest(id=chart_id)).chart

    def update_chart(self, request: charts.UpdateChartRequest) -> Chart:
        return self._call(self._charts.UpdateChart, request).chart

    def review_chart(self, request: charts.ReviewChartRequest) -> Chart:
        return self._call(self._charts.ReviewChart, request).chart

    def rejudge_chart(self, request: charts.RejudgeChartRequest) -> Chart:
        return self._call(self._charts.RejudgeChart, request).chart

    def get_chart_document(
        self, chart_id: str, label: str, *, with_content: bool = False
    ) -> library.GetDocumentResponse:
        request = charts.GetChartDocumentRequest(id=chart_id, document=label, with_content=with_content)
        return self._call(self._charts.GetChartDocument, request)

    def export_chart(self, request: charts.ExportChartRequest) -> charts.ExportChartResponse:
        return self._call(self._charts.ExportChart, request)

    def plan_research(self, question: str, session_id: str = "") -> research_pb2.PlanResearchResponse:
        return self._call(
            self._research.PlanResearch, research_pb2.PlanResearchRequest(question=question, session_id=session_id)
        )

    def research(self, request: ResearchRequest) -> Research:
        """Find sources, and have the answer written and judged. Its `files` are for the caller to write."""
        return self._call(self._research.Research, request).research

    def watch_research(self, research_id: str) -> Iterator[ResearchProgress | Research]:
        for response in self._stream(self._research.WatchResearch, research_pb2.WatchResearchRequest(id=research_id)):
            yield response.progress if response.HasField("progress") else response.research

    def get_research(self, research_id: str) -> Research:
        return self._call(self._research.GetResearch, research_pb2.GetResearchRequest(id=research_id)).research

    def list_research(self, session_id: str = "") -> Iterator[Research]:
        for page in self._pages(self._research.ListResearch, research_pb2.ListResearchRequest(session_id=session_id)):
            yield from page.research

    def save_research(self, research_id: str) -> Research:
        return self._call(self._research.SaveResearch, research_pb2.SaveResearchRequest(id=research_id)).research

    def cancel_research(self, research_id: str) -> Research:
        return self._call(self._research.CancelResearch, research_pb2.CancelResearchRequest(id=research_id)).research

    def delete_research(self, research_id: str) -> None:
        self._call(self._research.DeleteResearch, research_pb2.DeleteResearchRequest(id=research_id))

    def get_research_source(
        self, research_id: str, number: int, *, with_content: bool = False
    ) -> library.GetDocumentResponse:
        request = research_pb2.GetResearchSourceRequest(id=research_id, number=number, with_content=with_content)
        return self._call(self._research.GetResearchSource, request)

    def create_monitor(self, monitor: Monitor, request_id: str = "") -> Monitor:
        return self._call(
            self._monitors.CreateMonitor, monitors.CreateMonitorRequest(monitor=monitor, request_id=request_id)
        ).monitor

    def create_example_monitor(self, language: str = "en") -> Monitor:
        return self._call(
            self._monitors.CreateExampleMonitor, monitors.CreateExampleMonitorRequest(language=language)
        ).monitor

    def get_monitor(self, monitor_id: str) -> Monitor:
        return self._call(self._monitors.GetMonitor, monitors.GetMonitorRequest(id=monitor_id)).monitor

    def list_monitors(self) -> Iterator[Monitor]:
        for page in self._pages(self._monitors.ListMonitors, monitors.ListMonitorsRequest()):
            yield from page.monitors

    def list_monitor_overviews(self) -> Iterator[tuple[Monitor, monitors.MonitorOverview]]:
        """Yield each monitor with its latest figures, its last run and any failure."""
        for page in self._pages(self._monitors.ListMonitors, monitors.ListMonitorsRequest(with_overviews=True)):
            overviews = page.overviews or [monitors.MonitorOverview() for _ in page.monitors]  # an old gateway has none
            yield from zip(page.monitors, overviews, strict=True)

    def update_monitor(self, monitor: Monitor, fields: Sequence[str] = (), *, etag: str = "") -> Monitor:
        """Update the stored monitor that has this one's id. Replace `fields`, or else the fields that are set.

        With the `etag` of the monitor as it was read, raise `Aborted` if it has been edited since.
        """
        request = monitors.UpdateMonitorRequest(monitor=monitor, etag=etag)
        request.update_mask.paths.extend(fields)
        return self._call(self._monitors.UpdateMonitor, request).monitor

    def delete_monitor(self, monitor_id: str) -> None:
        self._call(self._monitors.DeleteMonitor, monitors.DeleteMonitorRequest(id=monitor_id))

    def read_queries(self, content: bytes, name: str = "", column: str = "") -> monitors.ReadQueriesResponse:
        """Return the queries and tags in a CSV, XLSX or text file."""
        return self._call(
            self._monitors.ReadQueries, monitors.ReadQueriesRequest(content=content, name=name, column=column)
        )

    def estimate_run(self, monitor: Monitor | str) -> RunEstimate:
        """Return what a run would cost. `monitor` is a stored monitor's id, or a monitor that is not stored."""
        request = (
            monitors.EstimateRunRequest(id=monitor)
            if isinstance(monitor, str)
            else monitors.EstimateRunRequest(monitor=monitor)
        )
        return self._call(self._monitors.EstimateRun, request).estimate

    def preview_monitor(self, monitor: Monitor, fields: Sequence[str] = ()) -> monitors.EstimateRunResponse:
        """Return a monitor as it would be saved, and its estimate. One with an id is read as in `update_monitor`."""
        request = monitors.EstimateRunRequest()
        if monitor.id:
            request.update.monitor.CopyFrom(monitor)
            request.update.update_mask.paths.extend(fields)
        else:
            request.monitor.CopyFrom(monitor)
        return self._call(self._monitors.EstimateRun, request)

    def run_monitor(self, monitor_id: str, request_id: str = "") -> Run:
        """Start a run, and return at once. Spends money."""
        return self._call(
            self._monitors.RunMonitor, monitors.RunMonitorRequest(id=monitor_id, request_id=request_id)
        ).run

    def get_run(self, run_id: str) -> Run:
        return self._call(self._monitors.GetRun, monitors.GetRunRequest(id=run_id)).run

    def watch_run(self, run_id: str) -> Iterator[Run]:
        """Yield the run now and after each change, until it has ended."""
        for response in self._stream(self._monitors.WatchRun, monitors.WatchRunRequest(id=run_id)):
            yield response.run

    def list_runs(self, monitor_id: str) -> Iterator[Run]:
        for page in self._pages(self._monitors.ListRuns, monitors.ListRunsRequest(monitor_id=monitor_id)):
            yield from page.runs

    def cancel_run(self, run_id: str) -> Run:
        return self._call(self._monitors.CancelRun, monitors.CancelRunRequest(id=run_id)).run

    def get_report(self, request: monitors.GetReportRequest) -> Report:
        return self._call(self._monitors.GetReport, request).report

    def export_report(self, request: monitors.ExportReportRequest) -> monitors.ExportReportResponse:
        return self._call(self._monitors.ExportReport, request)

    def list_answers(self, request: monitors.ListAnswersRequest) -> Iterator[monitors.MonitorAnswer]:
        for page in self.list_answer_pages(request):
            yield from page.answers

    def list_answer_pages(self, request: monitors.ListAnswersRequest) -> Iterator[monitors.ListAnswersResponse]:
        """Yield the pages of `list_answers`. With a `figure`, each also has the figure's value and total."""
        return self._pages(self._monitors.ListAnswers, copy.deepcopy(request))

    def rescore_monitor(
        self, monitor_id: str, *, judge: Judge.ValueType = JUDGE_UNSPECIFIED, request_id: str = ""
    ) -> Monitor:
        """Start reading a monitor's stored answers for brands and facts, or resume that. It returns at once.

        `get_monitor` shows the progress in `rescoring`. The default judge is the local one. The LLM spends money.
        """
        request = monitors.RescoreMonitorRequest(id=monitor_id, judge=judge, request_id=request_id)
        return self._call(self._monitors.RescoreMonitor, request).monitor

    def review_brand(
        self, monitor_id: str, name: str, action: monitors.BrandAction.ValueType, *, spellings: Sequence[str] = ()
    ) -> Monitor:
        """Make a brand of the report's `also_named` a rival, dismiss it, or take a dismissal back.

        Given the brand's name and its other spellings as `spellings`, the call does not wait for a report.
        """
        request = monitors.ReviewBrandRequest(monitor_id=monitor_id, name=name, action=action, spellings=spellings)
        return self._call(self._monitors.ReviewBrand, request).monitor

    def mark_wrong_fact(self, monitor_id: str, wrong_fact_id: str, status: WrongFactStatus.ValueType) -> WrongFact:
        """Mark one of the report's wrong facts as FIXED or as a FALSE_ALARM. OPEN removes the mark."""
        request = monitors.MarkWrongFactRequest(monitor_id=monitor_id, id=wrong_fact_id, status=status)
        return self._call(self._monitors.MarkWrongFact, request).wrong_fact

    def export_wrong_facts(self, request: monitors.ExportWrongFactsRequest) -> monitors.ExportWrongFactsResponse:
        """Return the wrong facts that need work as an evidence file, with drafts of correction requests."""
        return self._call(self._monitors.ExportWrongFacts, request)

    def pull_models(self) -> Iterator[LocalModel]:
        """Fetch the local judge's models ahead of their first use, yielding each one's progress."""
        for response in self._stream(self._stub.PullModels, pb.PullModelsRequest()):
            yield response.model

    def get_workspace(self) -> str:
        """Return the name of the workspace that this client's calls go to."""
        return self._call(self._stub.GetWorkspace, pb.GetWorkspaceRequest()).name

    def diagnose(self) -> pb.DiagnoseResponse:
        """Return the state of the keys, models, database and services."""
        return self._call(self._stub.Diagnose, pb.DiagnoseRequest())

    def estimate_engine_check(self, engines: Sequence[str] = ()) -> checks.EstimateEngineCheckResponse:
        """Say which engines `check_engines` would ask, and what that would cost."""
        return self._call(self._stub.EstimateEngineCheck, checks.EstimateEngineCheckRequest(engines=engines))

    def check_engines(self, engines: Sequence[str] = (), *, request_id: str = "") -> checks.CheckEnginesResponse:
        """Ask each engine one short question, and say whether its reply could be read. Spends money."""
        return self._call(self._stub.CheckEngines, checks.CheckEnginesRequest(engines=engines, request_id=request_id))

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, method: "grpc.UnaryUnaryMultiCallable[RequestT, ResponseT]", request: RequestT) -> ResponseT:
        with self._raising_citeproof_errors():
            return method(request, **self._options)

    def _stream(
        self, method: "grpc.UnaryStreamMultiCallable[RequestT, ResponseT]", request: RequestT
    ) -> Iterator[ResponseT]:
        call = method(request, **self._options)
        try:
            with self._raising_citeproof_errors():
                yield from call
        finally:
            call.cancel()

    def _pages(self, method: "grpc.UnaryUnaryMultiCallable[Any, ResponseT]", request: Any) -> Iterator[ResponseT]:
        request.page_size = request.page_size or 100
        while True:
            page: Any = self._call(method, request)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    @contextmanager
    def _raising_citeproof_errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            trailers = cast("tuple[tuple[str, str | bytes], ...]", error.trailing_metadata() or ())
            peer = msg("the gateway at {address}", address=self._address)
            raise from_status(error.code(), error.details() or "", trailers, peer) from None
