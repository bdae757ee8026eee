"""The form that creates and edits a monitor, and the review that comes before saving it.

The form carries two versions of the monitor in hidden inputs. `original` is the stored one that filled the form in, and
tells what the user changed. `reviewed` is the one that the review showed.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from starlette.responses import Response

from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.monitor_pb2 import Monitor, MonitorQuery, RunEstimate
from citeproof_app.brand_default import finds_brands_by_default
from citeproof_app.web import monitor_versions as versions
from citeproof_app.web.page_request import PageRequest, go_to
from citeproof_app.web.pages import fact_inputs, monitor_facts
from citeproof_app.web.pages.target_inputs import engines_of, locales, targets
from citeproof_app.web.routing import Routes
from citeproof_common.errors import Aborted, invalid, quoted
from citeproof_common.messages import get_messages, msg
from citeproof_views.i18n import translate
from citeproof_views.monitors import fact_documents, runs
from citeproof_views.monitors import review as wording

routes = Routes()
_DEFAULT_SAMPLES = 3
# A line of the queries' text area reads "query | tag, tag".
_TAG_SEPARATOR = " | "
_INPUTS_BY_FIELD = {"content": "file"}


@dataclass(frozen=True)
class _Review:
    estimate: RunEstimate
    # The names of the settings that the user changed, and of those that only others changed.
    changed: list[str]
    changed_by_others: list[str]
    conflicts: list[wording.Conflict]


async def get_monitor(page_request: PageRequest) -> Monitor:
    """Return the monitor whose id is in the page's path."""
    response = await page_request.call(
        page_request.rpc.monitors.GetMonitor, pb.GetMonitorRequest(id=page_request.path())
    )
    return response.monitor


@routes.page("/monitors/new", is_form=True)
@routes.page("/monitors/{id}/edit", is_form=True)
async def form(page_request: PageRequest) -> Response:
    """Show the form, empty or filled in from a stored monitor."""
    if not page_request.request.path_params:
        return await _render_form(page_request, Monitor(samples=_DEFAULT_SAMPLES), Monitor())
    stored = await get_monitor(page_request)
    return await _render_form(page_request, stored, stored)


@routes.form("/monitors/new", form, _INPUTS_BY_FIELD)
async def create(page_request: PageRequest) -> Response:
    """Show the review of a new monitor, or store the monitor that was reviewed."""
    typed = await _read_and_check_form(page_request, Monitor())
    if _needs_review(page_request, typed):
        preview = await page_request.call(page_request.rpc.monitors.EstimateRun, pb.EstimateRunRequest(monitor=typed))
        return await _render_review(page_request, preview.monitor, Monitor(), _Review(preview.estimate, [], [], []))
    request = pb.CreateMonitorRequest(monitor=typed, request_id=page_request.request_id(typed))
    created = await page_request.call(page_request.rpc.monitors.CreateMonitor, request)
    return await _show_saved(page_request, created.monitor)


@routes.form("/monitors/{id}/edit", form, _INPUTS_BY_FIELD)
async def edit(page_request: PageRequest) -> Response:
    """Show the review of an edit, or store the fields that the user changed."""
    original = versions.decode(page_request.text("original")) or await get_monitor(page_request)
    typed = await _read_and_check_form(page_request, original)
    while True:
        with suppress(Aborted):  # someone saved just now, so their edit has to be compared too
            return await _review_or_update(page_request, original, typed)


async def _review_or_update(page_request: PageRequest, original: Monitor, typed: Monitor) -> Response:
    stored = await get_monitor(page_request)
    merged = versions.with_others_entries(original, typed, stored)
    changed = versions.fields_to_save(original, merged, stored)
    changed_meanwhile = versions.changed_fields(original, stored)
    overwritten = versions.overwritten_fields(original, merged, stored)
    conflicts = [wording.conflict(field, stored, merged) for field in overwritten]
    update = _update_request(stored, merged, changed)
    if conflicts or _needs_review(page_request, typed):
        preview = await page_request.call(page_request.rpc.monitors.EstimateRun, pb.EstimateRunRequest(update=update))
        review = _Review(
            preview.estimate,
            changed=[wording.setting_name(field) for field in changed],
            changed_by_others=[wording.setting_name(field) for field in changed_meanwhile if field not in overwritten],
            conflicts=conflicts,
        )
        return await _render_review(page_request, preview.monitor, stored, review)
    if changed:
        stored = (await page_request.call(page_request.rpc.monitors.UpdateMonitor, update)).monitor
    return await _show_saved(page_request, stored)


def _update_request(stored: Monitor, typed: Monitor, fields: list[str]) -> pb.UpdateMonitorRequest:
    request = pb.UpdateMonitorRequest(etag=stored.etag)
    if fields:  # an empty mask would stand for every field that is set
        request.monitor.CopyFrom(typed)
        request.update_mask.paths.extend(fields)
    request.monitor.id = stored.id
    return request


def _needs_review(page_request: PageRequest, typed: Monitor) -> bool:
    """Return whether the user asked for the review, or has changed the form since it was shown."""
    reviewed = versions.decode(page_request.text("reviewed"))
    is_outdated = reviewed is not None and bool(versions.changed_fields(reviewed, typed))
    return is_outdated or bool(page_request.text("preview"))


async def _show_saved(page_request: PageRequest, saved: Monitor) -> Response:
    if saved.webhook_secret:
        return await page_request.page("monitor_secret.html", monitor=saved)
    return go_to(f"/monitors/{saved.id}")


async def _read_and_check_form(page_request: PageRequest, original: Monitor) -> Monitor:
    await _import_queries(page_request)
    await monitor_facts.add_rows(page_request)
    shown = versions.decode(page_request.text("reviewed")) or original
    typed = _read_form(page_request, shown)
    await _check_engines(page_request, typed, shown)
    return typed


async def _check_engines(page_request: PageRequest, monitor: Monitor, shown: Monitor) -> None:
    """Refuse a form with every engine unticked, which the API would read as "ask them all"."""
    already_asks_all = shown.id and not shown.engines
    if not monitor.engines and not already_asks_all and (await engines_of(page_request)).available_engines:
        raise invalid("engines", msg("Choose one engine or more."))


async def _render_review(page_request: PageRequest, unsaved: Monitor, stored: Monitor, review: _Review) -> Response:
    import_report = page_request.texts("importReport")
    replaced_facts = page_request.texts("replacedFacts")
    # The inputs then show `unsaved`, which holds others' changes too, and not what was typed.
    page_request.form = None
    return await _render_form(page_request, unsaved, stored, review, import_report, replaced_facts)


async def _render_form(
    page_request: PageRequest,
    monitor: Monitor,
    stored: Monitor,
    review: _Review | None = None,
    import_report: Sequence[str] = (),
    replaced_facts: Sequence[str] = (),
) -> Response:
    setup = await engines_of(page_request)
    library = await fact_inputs.library_choices(page_request)
    is_blank = not monitor.id and review is None
    return await page_request.page(
        "monitor_form.html",
        monitor=monitor,
        setup=setup,
        finds_brands=finds_brands_by_default(setup) if is_blank else monitor.find_brands,
        fact_rows=monitor_facts.shown_rows(page_request, monitor),
        library_choices=list(fact_documents.library_names(library, page_request.time_zone).items()),
        replaced_facts=replaced_facts or page_request.texts("replacedFacts"),
        fact_documents=fact_documents,
        queries="\n".join(_query_line(query) for query in monitor.queries),
        original=page_request.original_value("original", versions.encode(stored)),
        reviewed=page_request.original_value("reviewed", versions.encode(monitor) if review else ""),
        import_report=import_report or page_request.texts("importReport"),
        review=review,
        wording=wording,
        runs=runs,
    )


def _read_form(page_request: PageRequest, shown: Monitor) -> Monitor:
    # A line that is unchanged is not parsed again, since a tag may hold a comma.
    shown_queries = {_query_line(query): query for query in shown.queries}
    return Monitor(
        name=page_request.text("name"),
        queries=[shown_queries.get(line) or _parse_query_line(line) for line in page_request.lines("queries")],
        engines=page_request.texts("engines"),
        locales=locales(page_request, "locales"),
        samples=page_request.number("samples") or -1,  # the API refuses -1, and would read 0 as the default
        verify=bool(page_request.text("verify")),
        find_brands=bool(page_request.text("findBrands")),
        facts=monitor_facts.read_facts(page_request),
        cron=page_request.text("cron"),
        time_zone=page_request.text("timeZone"),
        webhook_url=page_request.text("webhookUrl"),
        budget_usd=_parse_budget(page_request.text("budgetUsd")),
        **targets(page_request, shown),
    )


async def _import_queries(page_request: PageRequest) -> None:
    """Add the uploaded file's queries to the posted form, as if typed, with a report of the import.

    A browser does not send a file again from a new page, so its queries have to live on in the form.
    """
    for file in await page_request.files("file"):
        request = pb.ReadQueriesRequest(content=file.content, name=file.name, column=page_request.text("column"))
        imported = await page_request.call(page_request.rpc.monitors.ReadQueries, request)
        lines = page_request.lines("queries") + [_query_line(query) for query in imported.queries]
        notes = [translate(note) for note in get_messages(imported, "notes")]
        page_request.replace_texts("queries", ["\n".join(lines)])
        page_request.replace_texts("importReport", [wording.import_summary(file.name, imported.queries), *notes])


def _query_line(query: MonitorQuery) -> str:
    """Return a query's line. One whose text holds the separator gets another, so that it reads back whole."""
    if query.tags or _TAG_SEPARATOR in f"{query.text} ":
        return f"{query.text}{_TAG_SEPARATOR}{', '.join(query.tags)}".strip()
    return query.text.strip()


def _parse_query_line(line: str) -> MonitorQuery:
    text, separator, tags = f"{line} ".rpartition(_TAG_SEPARATOR)
    return MonitorQuery(text=text, tags=tags.split(",")) if separator else MonitorQuery(text=line)


def _parse_budget(text: str) -> float | None:
    try:
        return float(text.removeprefix("$")) if text else None
    except ValueError:
        problem = msg("{text} is not an amount. Give dollars, such as 12.50.", text=quoted(text))
        raise invalid("budgetUsd", problem) from None
