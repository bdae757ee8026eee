"""A monitor with 30 days of made-up answers, which are read, scored and reported like any others."""

import asyncio
import copy
import json
import tomllib
from datetime import UTC, datetime, timedelta
from importlib.resources import files

from citeproof.gateway.v1.gateway_pb2 import SuppliedAnswer
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LOCAL, JUDGE_UNSPECIFIED, Document
from citeproof.gateway.v1.monitor_pb2 import RUN_STATUS_COMPLETED, Monitor, MonitorQuery, Run, RunEstimate
from citeproof.gateway.v1.monitor_service_pb2 import GetReportRequest
from citeproof.gateway.v1.report_pb2 import SITE_KIND_OWN
from citeproof.judgment.v1.judgment_pb2 import Source, StoreDocumentRequest
from citeproof.persistence.v1.persistence_pb2 import KIND_MONITOR, KIND_RUN, Job, JobRecord, Key, Record, RunPlan
from citeproof.provider.v1.provider_pb2 import InspectPageResponse
from citeproof_common.dates import timestamp
from citeproof_common.errors import invalid
from citeproof_common.messages import msg
from citeproof_gateway.analyze.concluding import conclude
from citeproof_gateway.analyze.intake import new_analysis
from citeproof_gateway.monitors.example_answers import MadeUpAnswer, Story
from citeproof_gateway.monitors.reports import page_facts
from citeproof_gateway.monitors.reports.builder import ReportBuilder
from citeproof_gateway.monitors.runs import counting, planning
from citeproof_gateway.monitors.runs.work import summary_of
from citeproof_gateway.monitors.store import MonitorStore, analysis_id
from citeproof_gateway.work.requests import new_key


async def create(store: MonitorStore, reports: ReportBuilder, language: str) -> Monitor:
    """Store the example monitor with its whole history, and return it."""
    if language not in ("", "en", "ko"):
        raise invalid("language", msg("The language must be ko or en."))
    story = _read_story("common") | _read_story(language or "en")
    own_brand, *rivals = story["brands"]
    key = new_key(store.workspace, KIND_MONITOR)
    facts = await _store_facts(store, story)
    now = timestamp(datetime.now(UTC))
    monitor = Monitor(
        id=key.id,
        name=story["name"],
        queries=[MonitorQuery(text=query["text"], tags=[query["tag"]]) for query in story["queries"]],
        query_count=len(story["queries"]),
        my_domain=own_brand["domain"],
        my_brand=own_brand["name"],
        competitors=rivals,
        find_brands=True,
        facts=[facts],
        judge=JUDGE_LOCAL,
        engines=story["engines"],
        samples=story["samples"],
        time_zone=story["time_zone"],
        created_at=now,
        updated_at=now,
        is_example=True,
    )
    await store.create(Job(key=key, record=JobRecord(monitor=monitor), document_ids=[facts.library_id]))
    await asyncio.shield(_store_history(store, reports, monitor, story))
    return monitor


def _read_story(name: str) -> Story:
    return tomllib.loads((files("citeproof_gateway.monitors") / "example_stories" / f"{name}.toml").read_text("utf-8"))


async def _store_facts(store: MonitorStore, story: Story) -> Document:
    """Store the fact sheet outside the library, so that it is deleted with the monitor."""
    source = Source(name=story["facts_name"], text="\n".join(story["facts"]))
    request = StoreDocumentRequest(workspace=store.workspace, source=source)
    stored = await store.peers.judgment.call(store.peers.judgment.rpc.StoreDocument, request)
    return Document(library_id=stored.added.id, name=source.name)


async def _store_history(store: MonitorStore, reports: ReportBuilder, monitor: Monitor, story: Story) -> None:
    for day in range(1, story["days"] + 1):
        await _store_run(store, copy.deepcopy(monitor), story, day)
    for query, page in page_facts.compared_pages(await reports.build(store, monitor, GetReportRequest())):
        opened = _page(story, query, is_own=page.kind == SITE_KIND_OWN)
        await page_facts.record_facts(store, monitor, query, page, opened)


async def _store_run(store: MonitorStore, monitor: Monitor, story: Story, day: int) -> None:
    if day < story["new_query_day"]:
        del monitor.queries[-2]
    began = monitor.created_at.ToDatetime(UTC) - timedelta(days=story["days"] - day)
    job = planning.new_run_job(monitor, day, began, RunEstimate())
    run = job.record.run
    # The queries are not shuffled, so that the same answer is the latest one every time.
    job.parts[0].content = RunPlan(monitor=monitor).SerializeToString()
    records = await asyncio.gather(*(_analysis(store, monitor, story, run, number) for number in range(run.total)))
    for record in records:
        counting.count_analysis(run, summary_of(record))
    queries_added = 1 if day == story["new_query_day"] else 0
    run.MergeFrom(Run(status=RUN_STATUS_COMPLETED, ended_at=run.created_at, queries_added=queries_added))
    job.key.CopyFrom(Key(workspace=store.workspace, id=run.id, kind=KIND_RUN))
    await store.create(job)
    await store.save_analyses(records, job.record.run_state.generation)


async def _analysis(store: MonitorStore, monitor: Monitor, story: Story, run: Run, number: int) -> Record:
    request = planning.request_at(monitor, number)
    sample = number // len(monitor.queries)
    answers = {engine: MadeUpAnswer(story, request.query, engine, run.number, sample) for engine in story["engines"]}
    del request.engines[:]
    request.answers.extend(SuppliedAnswer(engine=engine, content=answer.reply) for engine, answer in answers.items())
    key = Key(workspace=store.workspace, id=analysis_id(run, number))
    progress = await new_analysis(request, key, store.peers, is_in_run=True)
    # What a judge would find is made up too.
    plan = progress.record.plan
    plan.brands_judge = plan.facts_judge = JUDGE_UNSPECIFIED
    for engine, answer in answers.items():
        plan.found_brands[engine].CopyFrom(answer.found_brands())
        plan.checked_facts[engine].CopyFrom(answer.checked_facts())
    analysis = progress.record.analysis
    analysis.run_id = run.id
    analysis.created_at.CopyFrom(run.created_at)
    analysis.CopyFrom(await conclude(progress, store.peers))
    analysis.completed_at.CopyFrom(run.created_at)
    return progress.record


def _page(story: Story, query: str, *, is_own: bool) -> InspectPageResponse:
    page = story["own_page"] if is_own else story["winning_page"]
    modified = f"{datetime.now(UTC):%Y-%m}-01"
    markup = {"@type": "FAQPage", "author": {"name": story["page_author"]}, "dateModified": modified}
    head = "" if is_own else f'<script type="application/ld+json">{json.dumps(markup)}</script>'
    filler = story["page_filler"] * page["filler_repeats"]
    body = f"<html><head>{head}</head><p>{filler}<p>{story['page_answer'].format(query=query)}"
    return InspectPageResponse(facts=page["facts"], body=body.encode(), content_type="text/html")
