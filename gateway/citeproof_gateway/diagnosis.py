"""Gathering what each service says of its own state."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from citeproof._errors import CiteproofError
from citeproof._runtime.peer import Peer
from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.judgment.v1 import judgment_pb2
from citeproof.persistence.v1 import persistence_pb2
from citeproof.provider.v1 import provider_pb2
from citeproof_gateway.peers import Peers

_SECONDS = 8


async def diagnose(peers: Peers) -> pb.DiagnoseResponse:
    response = pb.DiagnoseResponse()

    async def provider() -> list[pb.Finding]:
        report = await peers.provider.call(peers.provider.rpc.Diagnose, provider_pb2.DiagnoseRequest(), _SECONDS)
        response.default_engines.extend(report.default_engines)
        response.available_engines.extend(report.available_engines)
        return list(report.findings)

    async def store() -> list[pb.Finding]:
        return list(
            (await peers.store.call(peers.store.rpc.Diagnose, persistence_pb2.DiagnoseRequest(), _SECONDS)).findings
        )

    async def judgment() -> list[pb.Finding]:
        report = await peers.judgment.call(peers.judgment.rpc.Diagnose, judgment_pb2.DiagnoseRequest(), _SECONDS)
        return list(report.findings)

    reports = {
        "provider": provider(),
        "persistence": store(),
        "citation": _health(peers.citation),
        "judgment": judgment(),
    }
    for findings in await asyncio.gather(*map(_or_problem, reports, reports.values())):
        response.findings.extend(findings)
    return response


async def _health(peer: Peer[Any]) -> list[pb.Finding]:
    await peer.check_serving(_SECONDS)
    return [pb.Finding(subject=peer.name, state=pb.FINDING_STATE_OK, detail="serving")]


async def _or_problem(service: str, report: Awaitable[list[pb.Finding]]) -> list[pb.Finding]:
    try:
        return await report
    except CiteproofError as error:
        remedy = (
            f"See that `citeproof serve {service}` runs where CITEPROOF_{service.upper()}_ADDRESS says, and its log."
        )
        return [pb.Finding(subject=service, state=pb.FINDING_STATE_PROBLEM, detail=str(error), remedy=remedy)]
