"""RescoreMonitor: giving stored answers the brands and fact checks that their monitor now asks for."""

import asyncio
from contextlib import contextmanager

import pytest

from citeproof import AlreadyExists, Client, Competitor, Monitor, NotFound, ResourceExhausted, Unavailable
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM, JUDGE_LOCAL
from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof.persistence.v1.persistence_pb2_grpc import PersistenceServiceStub
from citeproof_app.launch.embedded import embedded
from citeproof_common.messages import msg
from citeproof_gateway.monitors.reports import block_sums
from citeproof_gateway.work import jobs
from citeproof_judgment.models.store import ModelStore
from citeproof_persistence import transfer
from tests.support import llm
from tests.support.monitors import create, fact, report, rescore, rescored, run_saying
from tests.support.processes import eventually
from tests.support.services import running

PRICE = "Hanbit costs $12 a month."
GARAM = {
    "names": ["Garam"],
    "stance": "RECOMMENDED",
    "quote": "Garam is good",
    "reasons_for": [],
    "reasons_against": [],
}
LLM_REPLY = llm.said({"brands": [GARAM]}) | {"usage": {"prompt_tokens": 1, "completion_tokens": 1, "cost": 0.5}}


@pytest.fixture
def address(address_for_one_test):
    return address_for_one_test


def old_monitor(client, web, runs, **wanted):
    """Return a monitor that has run without brands or facts, and now asks for what is `wanted`."""
    monitor = create(client)
    for number in range(1, runs + 1):
        run_saying(client, web, monitor, f"Garam is good. Hanbit costs ${number}.")
    return client.update_monitor(Monitor(id=monitor.id, **wanted))


def prices(answers):
    return [int(answer.rstrip(".").partition("$")[2]) for answer in answers]


@contextmanager
def command(settings):
    """Run the services as one command does."""
    with embedded(settings) as address, Client(address, timeout=60) as client:
        yield client


def test_old_runs_gain_brands_and_fact_checks_newest_first_and_once(client, web, judge, monkeypatch):
    monitor = old_monitor(client, web, 2, find_brands=True, facts=[fact(client, PRICE)])
    run_saying(client, web, monitor, "Daon exists. Hanbit costs $3.")
    runs = list(client.list_runs(monitor.id))
    assert report(client, monitor).runs_to_rescore == 2
    summed = []
    sum_run = block_sums._sum_run
    monkeypatch.setattr(block_sums, "_sum_run", lambda *given: summed.append(given[2].number) or sum_run(*given))

    done = rescore(client, monitor, request_id="once")
    assert (done.total_runs, done.done_runs, done.problem, done.judge) == (2, 2, "", JUDGE_LOCAL)
    assert prices(judge.read) == prices(judge.checked) == [3, 2, 1]
    after = report(client, monitor)
    assert (after.runs_to_rescore, after.also_named[0].answers, len(after.wrong_facts)) == (0, 2, 3)
    assert summed == [2, 1]
    assert len(web.visits["claude"]) == 3
    assert [run.cost_usd for run in client.list_runs(monitor.id)] == [run.cost_usd for run in runs]
    assert client.get_analysis(f"{runs[-1].id}-0", score_for_monitor=True).results["claude"].has_brands
    assert client.get_monitor(monitor.id).etag == monitor.etag

    client.update_monitor(Monitor(id=monitor.id, facts=[fact(client, "Hanbit costs $2.", published_date="2999")]))
    assert report(client, monitor).runs_to_rescore == 3
    assert client.rescore_monitor(monitor.id, request_id="once").rescoring == done
    with pytest.raises(AlreadyExists):
        client.rescore_monitor(monitor.id, judge=JUDGE_LOCAL, request_id="once")
    assert rescore(client, monitor).done_runs == 3
    assert not report(client, monitor).wrong_facts  # the new facts did not apply yet
    assert len(judge.read) == 3
    assert client.rescore_monitor(monitor.id).rescoring.HasField("ended_at")


@pytest.mark.parametrize("work", ["brands", "facts"])
@pytest.mark.parametrize("fault", ["no models", "outage"])
def test_a_fault_that_every_answer_would_meet_stops_it(client, web, judge, monkeypatch, work, fault):
    def is_down(*_):
        raise Unavailable(msg("No judge was available."))

    wanted = {"find_brands": True} if work == "brands" else {"facts": [fact(client, PRICE)]}
    monitor = old_monitor(client, web, 2, **wanted)
    judge.fails_on = "$2"
    monkeypatch.setattr(ModelStore, "has", is_down if fault == "outage" else lambda *_: False)
    stopped = rescore(client, monitor)
    assert (stopped.done_runs, prices(judge.read + judge.checked)) == (0, [2])
    assert "Rescoring stopped" in stopped.problem


def test_a_failure_is_skipped_and_is_not_stored(client, web, judge, monkeypatch):
    monkeypatch.setattr(ModelStore, "has", lambda *_: True)
    monitor = old_monitor(client, web, 3, find_brands=True)
    judge.fails_on = "$2"
    done = rescore(client, monitor)
    assert (done.total_runs, done.done_runs, prices(judge.read)) == (3, 2, [3, 2, 1])
    for words in ("(1 in all)", f"{monitor.id}-2-0", "No judge was available."):
        assert words in done.problem
    assert not client.get_analysis(f"{monitor.id}-2-0", score_for_monitor=True).results["claude"].warnings

    run_saying(client, web, monitor, "Hanbit costs $2.")
    assert report(client, monitor).runs_to_rescore == 2
    judge.fails_on = None
    assert (rescore(client, monitor).done_runs, report(client, monitor).runs_to_rescore) == (2, 0)


def test_it_blocks_nothing_and_follows_an_edit_or_a_deletion(client, web, judge):
    monitor = old_monitor(client, web, 1, find_brands=True)
    judge.gate.clear()
    started = client.rescore_monitor(monitor.id).rescoring
    eventually(lambda: judge.read)
    assert client.rescore_monitor(monitor.id).rescoring == started
    assert report(client, monitor).runs_to_rescore == 1
    client.update_monitor(Monitor(id=monitor.id), ["find_brands"])
    run_saying(client, web, monitor, "Hanbit costs $2.")
    client.update_monitor(Monitor(id=monitor.id, facts=[fact(client, PRICE)]))
    judge.gate.set()
    assert not rescored(client, monitor).problem
    assert (prices(judge.read), prices(judge.checked)) == ([1], [2, 1])

    client.update_monitor(Monitor(id=monitor.id, find_brands=True))
    judge.gate.clear()
    client.rescore_monitor(monitor.id)
    client.delete_monitor(monitor.id)
    with pytest.raises(NotFound):
        client.get_monitor(monitor.id)


def test_a_webhook_call_is_recorded_though_its_run_is_saved_at_that_moment(client, web, monkeypatch):
    update = jobs._update
    rival_saves = []

    async def update_after_a_rival(job, peers):
        if not rival_saves and any(delivery.attempts for delivery in job.record.run.deliveries):
            stored = await jobs._load(pb.GetJobRequest(key=job.key), peers)
            stored.record.run.rescored_at.GetCurrentTime()
            rival_saves.append(await update(stored, peers))
        return await update(job, peers)

    monkeypatch.setattr(jobs, "_update", update_after_a_rival)
    run = run_saying(client, web, create(client, webhook_url=web.script("/hook", "")), "Hanbit is good.")
    assert (run.HasField("rescored_at"), run.deliveries[0].attempts, run.deliveries[0].delivered) == (True, 1, True)
    assert len(web.visits["/hook"]) == 1


def test_the_estimate_warns_until_a_run_has_measured_the_llms_work(web, judge, tmp_path):
    def warns(**changes):
        client.update_monitor(Monitor(id=monitor.id, **changes))
        return any("LLM judge" in warning for warning in client.estimate_run(monitor.id).warnings)

    with command(web.settings() | llm.llm_settings(web) | {"CITEPROOF_HOME": str(tmp_path)}) as client:
        monitor = create(client)
        assert not warns(find_brands=True, judge=JUDGE_LOCAL)
        run_saying(client, web, monitor, PRICE)
        assert client.estimate_run(monitor.id).engines[0].is_measured
        assert warns(judge=JUDGE_LLM)
        run_saying(client, web, monitor, PRICE)
        assert not warns()
        assert warns(facts=[fact(client, PRICE)])


def test_it_holds_a_slot_in_the_judging_lane(web, judge, tmp_path):
    with command(web.settings() | {"CITEPROOF_HOME": str(tmp_path), "CITEPROOF_MAX_JUDGING": "1"}) as client:
        monitor = old_monitor(client, web, 1, find_brands=True)
        judge.gate.clear()
        client.rescore_monitor(monitor.id)
        with pytest.raises(ResourceExhausted, match="CITEPROOF_MAX_JUDGING"):
            client.read_queries(b"a query")


async def list_rival_twice(settings, monitor):
    """Store a monitor as an earlier release could."""
    async with running("persistence", PersistenceServiceStub, settings) as store:
        key = pb.Key(workspace="default", id=monitor.id, kind=pb.KIND_MONITOR)
        job = (await store.call(store.rpc.GetJob, pb.GetJobRequest(key=key))).job
        job.record.monitor.competitors.extend([Competitor(name="Nuri"), Competitor(name="NURI", domain="nuri.example")])
        await store.call(store.rpc.UpdateJob, pb.UpdateJobRequest(job=job))


def test_one_command_starts_it_and_the_next_resumes_it(web, judge, database_settings, tmp_path):
    settings = web.settings() | {"CITEPROOF_HOME": str(tmp_path)} | database_settings
    with command(settings) as client:
        monitor = old_monitor(client, web, 1, find_brands=True)
    asyncio.run(list_rival_twice(settings, monitor))
    judge.gate.clear()
    with command(settings) as client:
        started = client.rescore_monitor(monitor.id)
        assert [rival.domain for rival in started.competitors] == ["nuri.example"]
    transfer.back_up(settings, tmp_path / "backup")
    judge.gate.set()
    with command(settings) as client:
        done = rescore(client, monitor)
        assert (done.started_at, done.done_runs, done.problem) == (started.rescoring.started_at, 1, "")

        transfer.restore(settings, tmp_path / "backup", replace=True)
        assert "A backup was restored" in rescored(client, monitor).problem
        assert rescore(client, monitor).done_runs == 1


def test_a_server_takes_it_over_and_stops_at_the_daily_limit(web, serve, operate, tmp_path):
    settings = web.settings() | llm.llm_settings(web) | {"CITEPROOF_HOME": str(tmp_path)}
    operate("workspace", "limit", "default", "--daily-usd", "0.9")
    web.script(llm.PATH, LLM_REPLY)
    with command(settings) as client:
        monitor = old_monitor(client, web, 3, find_brands=True)
        client.rescore_monitor(monitor.id, judge=JUDGE_LLM)

    client = serve(**llm.llm_settings(web)).client
    stopped = rescored(client, monitor)
    assert "daily limit" in stopped.problem
    assert 0 < stopped.done_runs < 3
    assert stopped.cost_usd == 0.5 * stopped.done_runs
    assert report(client, monitor).also_named[0].recommended == stopped.done_runs
    assert client.get_monitor(monitor.id).spent_usd < 0.1
    with pytest.raises(ResourceExhausted):
        client.rescore_monitor(monitor.id, judge=JUDGE_LLM)
