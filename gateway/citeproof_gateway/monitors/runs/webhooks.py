"""Telling a monitor's webhook that a run has ended, or has found a real change."""

import asyncio
import copy
import json
from datetime import UTC, datetime, timedelta
from functools import partial

from google.protobuf.json_format import MessageToDict

from citeproof.gateway.v1.monitor_pb2 import Delivery, Monitor
from citeproof.gateway.v1.report_pb2 import Report
from citeproof.persistence.v1.persistence_pb2 import KIND_MONITOR, JobRecord
from citeproof.provider.v1.provider_pb2 import SendWebhookRequest
from citeproof_common.errors import InvalidArgument
from citeproof_common.messages import UserMessage, get_message, set_message
from citeproof_gateway.monitors.store import MonitorStore
from citeproof_gateway.work import jobs

_RETRY_SECONDS = (5, 60, 300, 1800, 7200, 21_600)
_MAX_CHANGES = 100
_as_dict = partial(MessageToDict, always_print_fields_with_no_presence=True)


def add_deliveries(record: JobRecord, monitor: Monitor, report: Report) -> None:
    """Add an ended run's webhook calls to its record. Their bodies are stored, so that a retry sends the same."""
    run = record.run
    common = {"monitor": {"id": monitor.id, "name": monitor.name}, "run": _as_dict(run)}
    last_period = _as_dict(report.by_period[-1]) if report.by_period else None
    events: dict[str, dict[str, object]] = {"run.finished": {"period": last_period}}
    if real_changes := [_as_dict(change) for change in report.changes if change.is_real]:
        events["change.detected"] = {"changes": real_changes[:_MAX_CHANGES]}
    for event, data in events.items():
        body = {"type": event, "timestamp": run.ended_at.ToJsonString(), "data": common | data}
        run.deliveries.add(event=event, next_attempt_at=run.ended_at)
        record.run_state.payloads.append(json.dumps(body).encode())


async def deliver(job: jobs.RunningJob, store: MonitorStore) -> None:
    """Send a run's webhook calls as they fall due, until each is delivered or given up."""
    while not job.has_ended:
        deliveries = job.record.run.deliveries
        pending = [index for index, delivery in enumerate(deliveries) if delivery.HasField("next_attempt_at")]
        index = min(pending, key=lambda index: deliveries[index].next_attempt_at.ToMicroseconds())
        await asyncio.sleep((deliveries[index].next_attempt_at.ToDatetime(UTC) - datetime.now(UTC)).total_seconds())
        problem, is_worth_retrying = await _send(store, job.record, index)
        delivery = copy.deepcopy(deliveries[index])
        delivery.attempts += 1
        delivery.delivered = not problem
        set_message(delivery, "problem", problem)
        delivery.ClearField("next_attempt_at")
        will_retry = problem and is_worth_retrying and delivery.attempts <= len(_RETRY_SECONDS)
        if will_retry:
            wait = timedelta(seconds=_RETRY_SECONDS[delivery.attempts - 1])
            delivery.next_attempt_at.FromDatetime(datetime.now(UTC) + wait)
        # The run may have been rescored meanwhile.
        await job.amend(partial(_set_delivery, index, delivery), has_ended=_has_nothing_to_deliver)


def _set_delivery(index: int, delivery: Delivery, record: JobRecord) -> None:
    record.run.deliveries[index].CopyFrom(delivery)


def _has_nothing_to_deliver(record: JobRecord) -> bool:
    return not any(delivery.HasField("next_attempt_at") for delivery in record.run.deliveries)


async def _send(store: MonitorStore, record: JobRecord, index: int) -> tuple[UserMessage, bool]:
    """Make one call. Return why it failed, which is empty if it did not, and whether a retry could help."""
    run = record.run
    monitor = (await store.record(KIND_MONITOR, run.monitor_id)).monitor
    request = SendWebhookRequest(url=monitor.webhook_url, secret=monitor.webhook_secret)
    request.id = f"{run.id}-{run.created_at.seconds}-{index}"
    request.body = record.run_state.payloads[index]
    try:
        response = await store.peers.provider.call(store.peers.provider.rpc.SendWebhook, request)
    except InvalidArgument as error:
        return error.message, False
    return get_message(response, "problem"), response.is_worth_retrying
