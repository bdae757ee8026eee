"""What a viewer's token may call."""

from google.protobuf.message import Message

from citeproof.gateway.v1.monitor_service_pb2 import ExportReportRequest, ExportWrongFactsRequest, GetReportRequest

# The RPCs that only read, by service. Any other is refused, so a new RPC is closed to viewers until it is added here.
_READING = {
    "GatewayService": [
        "GetAnalysis",
        "GetAnalysisInputs",
        "ListAnalyses",
        "EstimateAnalysis",
        "EstimateEngineCheck",
        "EstimateJudgeScore",
        "GetWorkspace",
        "Diagnose",
    ],
    "ChartService": ["GetChart", "GetChartDocument", "ListCharts", "WatchChart", "ExportChart", "ReadClaims"],
    "LibraryService": ["GetDocument", "ListDocuments", "SearchLibrary", "ReadDocument"],
    "MonitorService": [
        "GetMonitor",
        "ListMonitors",
        "GetRun",
        "ListRuns",
        "WatchRun",
        "EstimateRun",
        "GetReport",
        "ExportReport",
        "ExportWrongFacts",
        "ListAnswers",
        "ReadQueries",
    ],
    "ResearchService": ["GetResearch", "GetResearchSource", "ListResearch", "WatchResearch"],
}
READING_METHODS = frozenset(
    f"/citeproof.gateway.v1.{service}/{name}" for service, names in _READING.items() for name in names
)


def asks_for_change(request: Message) -> bool:
    """Return whether a request to one of the reading RPCs sets an option that stores something."""
    if isinstance(request, ExportReportRequest | ExportWrongFactsRequest):
        request = request.report
    return isinstance(request, GetReportRequest) and request.inspect_pages
