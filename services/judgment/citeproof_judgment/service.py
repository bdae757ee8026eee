"""The judgment service's gRPC face."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from citeproof._runtime.compute import compute
from citeproof._runtime.serving import Context, Service
from citeproof._runtime.settings import Environment
from citeproof.judgment.v1 import judgment_pb2 as pb
from citeproof.judgment.v1 import judgment_pb2_grpc as rpc
from citeproof_judgment.statements import split_statements


class JudgmentService(rpc.JudgmentServiceServicer):
    async def SplitStatements(self, request: pb.SplitStatementsRequest, context: Context) -> pb.SplitStatementsResponse:
        statements = await compute(request.ByteSize(), partial(split_statements, request.answer, request.citations))
        return pb.SplitStatementsResponse(statements=statements)


@asynccontextmanager
async def open_service(environment: Environment) -> AsyncIterator[Service]:
    yield Service(
        descriptor=pb.DESCRIPTOR.services_by_name["JudgmentService"],
        register=partial(rpc.add_JudgmentServiceServicer_to_server, JudgmentService()),
    )
