"""A blocking client for the gateway."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self, cast

import grpc

from citeproof._errors import from_status
from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof.gateway.v1.gateway_pb2_grpc import GatewayServiceStub
from citeproof.gateway.v1.judgment_pb2 import LocalModel

DEFAULT_ADDRESS = "127.0.0.1:50051"
CHANNEL_OPTIONS = (("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0))


class Client:
    """Calls a gateway. Safe to share between threads. Every failure is a `CiteproofError`.

    `timeout` is each call's deadline in seconds. An analysis that outlasts it is returned as PROCESSING.
    """

    def __init__(self, address: str = DEFAULT_ADDRESS, *, timeout: float | None = None) -> None:
        self._address = address
        self._timeout = timeout
        self._channel = grpc.insecure_channel(address, options=CHANNEL_OPTIONS)
        self._stub = GatewayServiceStub(self._channel)

    def analyze(self, request: pb.AnalyzeRequest) -> Analysis:
        """Ask the engines and score their answers. Spends money; a `request_id` makes it safe to repeat."""
        with self._translated():
            return self._stub.Analyze(request, timeout=self._timeout).analysis

    def analyze_stream(self, request: pb.AnalyzeRequest) -> Iterator[pb.EngineArrival | Analysis]:
        """Like `analyze`, yielding each engine's result as it arrives and then the analysis."""
        call = self._stub.AnalyzeStream(request, timeout=self._timeout)
        try:
            with self._translated():
                for response in call:
                    yield response.arrival if response.HasField("arrival") else response.analysis
        finally:
            call.cancel()

    def reanalyze(self, request: pb.ReanalyzeRequest) -> Analysis:
        """Score an analysis's stored answers again, for free."""
        with self._translated():
            return self._stub.Reanalyze(request, timeout=self._timeout).analysis

    def get_analysis(self, analysis_id: str) -> Analysis:
        with self._translated():
            return self._stub.GetAnalysis(pb.GetAnalysisRequest(id=analysis_id), timeout=self._timeout).analysis

    def list_analyses(self) -> Iterator[Analysis]:
        """Every analysis, newest first and without its results, fetched a page at a time."""
        request = pb.ListAnalysesRequest(page_size=100)
        while True:
            with self._translated():
                page = self._stub.ListAnalyses(request, timeout=self._timeout)
            yield from page.analyses
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def delete_analysis(self, analysis_id: str) -> None:
        with self._translated():
            self._stub.DeleteAnalysis(pb.DeleteAnalysisRequest(id=analysis_id), timeout=self._timeout)

    def verify_claims(self, request: pb.VerifyClaimsRequest) -> pb.VerifyClaimsResponse:
        """Judge claims against documents. The LLM judge spends money."""
        with self._translated():
            return self._stub.VerifyClaims(request, timeout=self._timeout)

    def verify_text(self, request: pb.VerifyTextRequest) -> pb.VerifyTextResponse:
        """Judge each sentence of a text against the pages that it links to, and against any documents."""
        with self._translated():
            return self._stub.VerifyText(request, timeout=self._timeout)

    def pull_models(self) -> Iterator[LocalModel]:
        """Fetch the local judge's models ahead of their first use, yielding each one's progress."""
        call = self._stub.PullModels(pb.PullModelsRequest(), timeout=self._timeout)
        try:
            with self._translated():
                yield from (response.model for response in call)
        finally:
            call.cancel()

    def diagnose(self) -> pb.DiagnoseResponse:
        """The state of the keys, models, database and services."""
        with self._translated():
            return self._stub.Diagnose(pb.DiagnoseRequest(), timeout=self._timeout)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            trailers = cast("tuple[tuple[str, str | bytes], ...]", error.trailing_metadata() or ())
            peer = f"the gateway at {self._address}"
            raise from_status(error.code(), error.details() or "", trailers, peer) from None
