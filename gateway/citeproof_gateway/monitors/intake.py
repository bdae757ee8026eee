"""Turning what a caller gives into a monitor that can be stored. Everything that can be refused is refused here."""

import base64
import copy
import math
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from google.protobuf.field_mask_pb2 import FieldMask

from citeproof.citation.v1.citation_pb2 import CheckTargetsRequest
from citeproof.gateway.v1.analysis_pb2 import Locale
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest
from citeproof.gateway.v1.monitor_pb2 import Monitor, MonitorQuery
from citeproof.provider.v1.provider_pb2 import PlanQuestionRequest, Question, SendWebhookRequest
from citeproof_common.errors import invalid, message_of, quoted
from citeproof_common.limits import check_count, check_length
from citeproof_common.messages import UserMessage, get_messages, msg
from citeproof_common.text.locales import checked_locale
from citeproof_common.text.tidying import tidy
from citeproof_gateway.analyze.limits import check_analyze
from citeproof_gateway.analyze.progress import targets_of
from citeproof_gateway.monitors import facts, schedule
from citeproof_gateway.monitors.queries import QueryList
from citeproof_gateway.monitors.store import MonitorStore
from citeproof_gateway.peers import Peers
from citeproof_gateway.verify.choice import choose_judge, needs_judge

_MAX_ANALYSES = 100_000
_MAX_ANSWERS_PER_SAMPLE = 20_000
_MAX_SAMPLES = 100
_MAX_DISMISSED = 500
MAX_NAME_CHARACTERS = 200
_OUTPUT_ONLY = {
    "id",
    "etag",
    "webhook_secret",
    "created_at",
    "updated_at",
    "next_run_at",
    "query_count",
    "is_example",
    "spent_usd",
    "rescoring",
}
_EDITABLE = set(Monitor.DESCRIPTOR.fields_by_name) - _OUTPUT_ONLY


class CheckedMonitor(NamedTuple):
    monitor: Monitor
    # What to check in its rivals and its facts.
    warnings: list[UserMessage]


async def apply_changes(stored: Monitor, given: Monitor, mask: Sequence[str], store: MonitorStore) -> CheckedMonitor:
    """Return a checked copy of `stored` with the fields in `mask` taken from `given`. No mask means those it sets."""
    peers = store.peers
    given_fields = {field.name for field, _ in given.ListFields()}
    paths = set(mask) or given_fields & _EDITABLE
    if unknown := paths - _EDITABLE:
        raise invalid("updateMask", msg("{name} is not a field that can be replaced.", name=quoted(min(unknown))))
    monitor = copy.deepcopy(stored)
    for path in paths:
        monitor.ClearField(path)  # type: ignore[arg-type]
    FieldMask(paths=paths & given_fields).MergeMessage(given, monitor)

    _normalize(monitor, stored.queries)
    request = request_for(monitor, monitor.queries[0].text, None)
    check_analyze(request)
    to_check = CheckTargetsRequest(targets=targets_of(monitor))
    checked = await peers.citation.call(peers.citation.rpc.CheckTargets, to_check)
    del monitor.competitors[:]
    monitor.competitors.extend(checked.competitors)
    check_size(monitor, len(await engines_of(monitor, peers, may_be_none=True)))
    if needs_judge(monitor):
        await choose_judge(request, peers)
    fact_warnings = await facts.describe_facts(monitor, stored.facts, store)
    if "webhook_url" in mask or monitor.webhook_url != stored.webhook_url:
        monitor.webhook_secret = await _new_webhook_secret(monitor.webhook_url, peers)
    monitor.updated_at.GetCurrentTime()
    return CheckedMonitor(monitor, [*get_messages(checked, "warnings"), *fact_warnings])


def request_for(monitor: Monitor, query: str, locale: Locale | None) -> AnalyzeRequest:
    """Return the request for one of a monitor's analyses."""
    return AnalyzeRequest(
        query=query,
        locale=locale,
        my_domain=monitor.my_domain,
        other_domains=monitor.other_domains,
        my_brand=monitor.my_brand,
        brand_aliases=monitor.brand_aliases,
        competitors=monitor.competitors,
        engines=monitor.engines,
        models=monitor.models,
        search_depth=monitor.search_depth,
        skip_url_checks=not monitor.verify,  # a run would check the same few pages thousands of times
        verify=monitor.verify,
        find_brands=monitor.find_brands,
        facts=facts.with_distinct_names(monitor.facts),
        judge=monitor.judge,
    )


async def engines_of(monitor: Monitor, peers: Peers, *, may_be_none: bool = False) -> list[str]:
    """Return the engines that a run would ask now."""
    question = Question(models=monitor.models)
    request = PlanQuestionRequest(
        question=question, engines=monitor.engines, has_answers=may_be_none, is_for_monitor=True
    )
    return list((await peers.provider.call(peers.provider.rpc.PlanQuestion, request)).engines)


def analyses_per_run(monitor: Monitor) -> int:
    return len(monitor.queries) * max(len(monitor.locales), 1) * monitor.samples


def check_size(monitor: Monitor, engine_count: int) -> None:
    """Refuse a monitor whose runs would be too large."""
    analyses = analyses_per_run(monitor)
    if analyses > _MAX_ANALYSES:
        size, limit = f"{analyses:,}", f"{_MAX_ANALYSES:,}"
        problem = msg("Queries × locales × samples is {size}. A run may have {limit} analyses.", size=size, limit=limit)
        raise invalid("samples", problem)
    answers_per_sample = analyses // monitor.samples * engine_count
    if answers_per_sample > _MAX_ANSWERS_PER_SAMPLE:
        size, limit = f"{answers_per_sample:,}", f"{_MAX_ANSWERS_PER_SAMPLE:,}"
        problem = msg("Queries × locales × engines is {size}. The limit is {limit}.", size=size, limit=limit)
        raise invalid("queries", problem)


def _normalize(monitor: Monitor, known_queries: Sequence[MonitorQuery]) -> None:
    """Fill in defaults, merge repeats, and check what needs no other service."""
    monitor.name = tidy(monitor.name)
    monitor.samples = monitor.samples or 1
    if not monitor.name:
        raise invalid("name", msg("Give the monitor a name."))
    check_length(monitor.name, MAX_NAME_CHARACTERS, "name")
    facts.check_in_library(monitor.facts)
    check_count(monitor.competitors, 50, "competitors")
    check_count(monitor.locales, 20, "locales")
    check_length(monitor.webhook_url, 2000, "webhookUrl")
    if not 1 <= monitor.samples <= _MAX_SAMPLES:
        raise invalid("samples", msg("The number of samples must be from 1 to {limit}.", limit=_MAX_SAMPLES))
    if monitor.HasField("budget_usd") and not 0 < monitor.budget_usd < math.inf:
        raise invalid("budgetUsd", msg("The budget must be more than 0. For no limit, leave it out."))
    monitor.time_zone = schedule.checked_zone(monitor.time_zone)
    monitor.cron = schedule.checked_cron(monitor.cron, monitor.time_zone)
    monitor.engines[:] = dict.fromkeys(monitor.engines)
    monitor.dismissed_brands[:] = _unique_names(monitor.dismissed_brands)
    queries = _unique_queries(monitor.queries, known_queries)
    locales = _unique_locales(monitor.locales)
    del monitor.queries[:], monitor.locales[:]
    monitor.MergeFrom(Monitor(queries=queries, locales=locales, query_count=len(queries)))


def _unique_queries(given: Sequence[MonitorQuery], known: Sequence[MonitorQuery]) -> list[MonitorQuery]:
    if not given:
        raise invalid("queries", msg("Give at least one query."))
    queries = QueryList(known)
    for index, query in enumerate(given):
        try:
            queries.add(query.text, query.tags)
        except ValueError as error:
            raise invalid(f"queries[{index}]", message_of(error)) from None
    return queries.all()


def _unique_names(dismissed: Sequence[str]) -> list[str]:
    names = list(dict.fromkeys(filter(None, map(tidy, dismissed))))
    check_count(names, _MAX_DISMISSED, "dismissedBrands")
    for index, name in enumerate(names):
        check_length(name, MAX_NAME_CHARACTERS, f"dismissedBrands[{index}]")
    return names


def _unique_locales(given: Sequence[Locale]) -> list[Locale]:
    try:
        locales = [checked_locale(locale.language, locale.country) for locale in given]
    except ValueError as error:
        raise invalid("locales", message_of(error)) from None
    return list({(locale.language, locale.country): locale for locale in locales if locale != Locale()}.values())


async def _new_webhook_secret(url: str, peers: Peers) -> str:
    if not url:
        return ""
    # With no body, this only checks that the address may be called.
    await peers.provider.call(peers.provider.rpc.SendWebhook, SendWebhookRequest(url=url))
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
