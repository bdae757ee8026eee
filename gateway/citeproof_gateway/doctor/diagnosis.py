"""Gathering what each service says of its own state."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.judgment.v1 import judgment_pb2
from citeproof.persistence.v1 import persistence_pb2
from citeproof.provider.v1 import provider_pb2
from citeproof_common.errors import CiteproofError, message_of
from citeproof_common.findings import finding
from citeproof_common.messages import msg
from citeproof_common.runtime.llm import unpriced_warning
from citeproof_common.runtime.peer import Peer
from citeproof_common.runtime.settings import address_setting
from citeproof_gateway.peers import Peers

_HEALTH_SECONDS = 4
_REPORT_SECONDS = 8


async def diagnose(peers: Peers) -> pb.DiagnoseResponse:
    """Return the findings of all services. One that can't be reached becomes a finding itself."""
    response = pb.DiagnoseResponse()

    async def ask_provider() -> Sequence[pb.Finding]:
        report = await peers.provider.call(peers.provider.rpc.Diagnose, provider_pb2.DiagnoseRequest(), _REPORT_SECONDS)
        response.default_engines.extend(report.default_engines)
        response.available_engines.extend(report.available_engines)
        return [*report.findings, *await _unpriced_llms(peers)]

    async def ask_persistence() -> Sequence[pb.Finding]:
        report = await peers.store.call(peers.store.rpc.Diagnose, persistence_pb2.DiagnoseRequest(), _REPORT_SECONDS)
        return report.findings

    async def ask_judgment() -> Sequence[pb.Finding]:
        report = await peers.judgment.call(peers.judgment.rpc.Diagnose, judgment_pb2.DiagnoseRequest(), _REPORT_SECONDS)
        response.can_find_brands = report.can_find_brands
        return report.findings

    findings_by_service = await asyncio.gather(
        _check_service(peers.provider, ask_provider),
        _check_service(peers.store, ask_persistence),
        _check_service(peers.citation, None),
        _check_service(peers.judgment, ask_judgment),
    )
    for findings in findings_by_service:
        response.findings.extend(findings)
    try:
        peers.pending_writes.check_empty()
    except CiteproofError as error:
        remedy = msg("Repair the database, and do not stop this gateway before then.")
        response.findings.append(finding("gateway", pb.FINDING_STATE_PROBLEM, message_of(error), remedy))
    return response


async def _unpriced_llms(peers: Peers) -> list[pb.Finding]:
    """Return a warning for each LLM whose calls a daily limit can't count, if any workspace has such a limit."""
    access = peers.access.last
    if access is None or not access.daily_limits:
        return []
    llms = await peers.provider.call(peers.provider.rpc.DescribeLlm, provider_pb2.DescribeLlmRequest(), _REPORT_SECONDS)
    return [finding("limits", pb.FINDING_STATE_WARNING, unpriced_warning(model)) for model in llms.unpriced_models]


async def _check_service(
    peer: Peer[Any], ask: Callable[[], Awaitable[Sequence[pb.Finding]]] | None
) -> list[pb.Finding]:
    """Return a service's own findings, if it can be `ask`ed for any, and a warning for each copy that is down."""
    warnings = []
    try:
        copy_errors = await peer.check_serving(_HEALTH_SECONDS)
        warnings = [_unreachable(peer, pb.FINDING_STATE_WARNING, error) for error in copy_errors]
    except CiteproofError as error:
        if ask is None:  # any other service's own report says more about why it is not serving
            return [_unreachable(peer, pb.FINDING_STATE_PROBLEM, error)]
    if ask is None:
        return [finding(peer.name, pb.FINDING_STATE_OK, msg("serving")), *warnings]
    try:
        return [*await ask(), *warnings]
    except CiteproofError as error:
        return [_unreachable(peer, pb.FINDING_STATE_PROBLEM, error)]


def _unreachable(peer: Peer[Any], state: pb.FindingState.ValueType, error: CiteproofError) -> pb.Finding:
    remedy = msg(
        "Check that `citeproof serve {service}` runs where {setting} says, and read its log.",
        service=peer.name,
        setting=address_setting(peer.name),
    )
    return finding(peer.name, state, message_of(error), remedy)
