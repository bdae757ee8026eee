"""A blocking client for the gateway."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, cast

import grpc

from citeproof._errors import Unauthenticated, from_status, invalid
from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof.gateway.v1.gateway_pb2_grpc import GatewayServiceStub
from citeproof.gateway.v1.judgment_pb2 import LocalModel

DEFAULT_ADDRESS = "127.0.0.1:50051"
TLS_SCHEME = "https://"
CHANNEL_OPTIONS = (("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0))


class Client:
    """Calls a gateway. Safe to share between threads. Every failure is a `CiteproofError`.

    `address` is HOST:PORT, or https://HOST:PORT for TLS. The gateway's certificate is then checked against the
    authorities in `ca_file`, or else the usual ones. `timeout` is each call's deadline in seconds. An analysis that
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
            raise Unauthenticated("the token holds a space or a character that no token has; paste it again")
        self._address = address
        metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._options: dict[str, Any] = {"timeout": timeout, "metadata": metadata}
        if address.startswith(TLS_SCHEME):
            try:
                credentials = grpc.ssl_channel_credentials(Path(ca_file).read_bytes() if ca_file else None)
            except OSError as error:
                raise invalid("ca_file", f"can't read {ca_file}: {error.strerror}") from None
            self._channel = grpc.secure_channel(address.removeprefix(TLS_SCHEME), credentials, CHANNEL_OPTIONS)
        elif ca_file:
            raise invalid("ca_file", f"needs an address that starts with {TLS_SCHEME}")
        else:
            self._channel = grpc.insecure_channel(address, options=CHANNEL_OPTIONS)
        self._stub = GatewayServiceStub(self._channel)

    def analyze(self, request: pb.AnalyzeRequest) -> Analysis:
        """Ask the engines and score their answers. Spends money; a `request_id` makes it safe to repeat."""
        with self._translated():
            return self._stub.Analyze(request, **self._options).analysis

    def analyze_stream(self, request: pb.AnalyzeRequest) -> Iterator[pb.EngineArrival | Analysis]:
        """Like `analyze`, yielding each engine's result as it arrives and then the analysis."""
        call = self._stub.AnalyzeStream(request, **self._options)
        try:
            with self._translated():
                for response in call:
                    yield response.arrival if response.HasField("arrival") else response.analysis
        finally:
            call.cancel()

    def reanalyze(self, request: pb.ReanalyzeRequest) -> Analysis:
        """Score an analysis's stored answers again, for free."""
        with self._translated():
            return self._stub.Reanalyze(request, **self._options).analysis

    def get_analysis(self, analysis_id: str) -> Analysis:
        with self._translated():
            return self._stub.GetAnalysis(pb.GetAnalysisRequest(id=analysis_id), **self._options).analysis

    def list_analyses(self) -> Iterator[Analysis]:
        """Every analysis, newest first and without its results, fetched a page at a time."""
        request = pb.ListAnalysesRequest(page_size=100)
        while True:
            with self._translated():
                page = self._stub.ListAnalyses(request, **self._options)
            yield from page.analyses
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def delete_analysis(self, analysis_id: str) -> None:
        with self._translated():
            self._stub.DeleteAnalysis(pb.DeleteAnalysisRequest(id=analysis_id), **self._options)

    def verify_claims(self, request: pb.VerifyClaimsRequest) -> pb.VerifyClaimsResponse:
        """Judge claims against documents. The LLM judge spends money."""
        with self._translated():
            return self._stub.VerifyClaims(request, **self._options)

    def verify_text(self, request: pb.VerifyTextRequest) -> pb.VerifyTextResponse:
        """Judge each sentence of a text against the pages that it links to, and against any documents."""
        with self._translated():
            return self._stub.VerifyText(request, **self._options)

    def pull_models(self) -> Iterator[LocalModel]:
        """Fetch the local judge's models ahead of their first use, yielding each one's progress."""
        call = self._stub.PullModels(pb.PullModelsRequest(), **self._options)
        try:
            with self._translated():
                yield from (response.model for response in call)
        finally:
            call.cancel()

    def diagnose(self) -> pb.DiagnoseResponse:
        """The state of the keys, models, database and services."""
        with self._translated():
            return self._stub.Diagnose(pb.DiagnoseRequest(), **self._options)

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
