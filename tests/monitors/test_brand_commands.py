"""The commands for a monitor's sites, facts, unlisted brands, wrong facts and earlier answers."""

import json

import pytest

from citeproof import Client, Monitor
from citeproof_app.cli import flags
from citeproof_app.cli.monitor.fields import merge_with_stored
from citeproof_app.launch.embedded import embedded
from citeproof_app.monitor_lookup import find_monitor
from citeproof_app.notation.fields import sites_of
from citeproof_gateway.monitors.reports.builder import ReportBuilder
from tests.support import llm
from tests.support.monitors import create, fact, report, run_saying
from tests.support.processes import run_command


@pytest.fixture
def address(address_for_one_test):
    return address_for_one_test


@pytest.fixture
def monitor_command(address, tmp_path):
    """Runs `citeproof monitor` against the test's gateway, and checks its exit code."""

    def run(*arguments, exit_code=0):
        done = run_command(tmp_path, "monitor", *arguments, "--server", address)
        assert done.returncode == exit_code, done.stderr
        return done.stdout + done.stderr

    return run


def facts_of(monitor):
    return [(document.name, document.published_date) for document in monitor.facts]


@pytest.mark.usefixtures("judge")
def test_an_edit_changes_only_the_sites_and_facts_that_it_is_given(client, monitor_command, tmp_path):
    (tmp_path / "가격표.txt").write_text("Hanbit costs $12.", encoding="utf-8")
    (tmp_path / "terms.txt").write_text("Hanbit pays in 3 days.", encoding="utf-8")
    creating = [
        "create",
        "edited",
        "--query",
        "q",
        "--brand",
        "Hanbit",
        "--domain",
        "a.example",
        "--domain",
        "b.example",
    ]
    creating += ["--competitor", "Nuri=n.example,n2.example", "--find-brands", "--facts", "2031-03=가격표.txt"]
    assert "가격표.txt, from 2031-03" in monitor_command(*creating, "--dry-run")
    assert "가격표.txt" not in [document.name for document in client.list_documents()]

    monitor_command(*creating)
    editing = ["--domain", "a.example", "--domain", "c.example", "--competitor", "Nuri=n.example,n3.example"]
    assert "monitor rescore" in monitor_command(
        "edit", "edited", *editing, "--facts", "terms.txt", "--facts", "가격표.txt"
    )
    monitor = find_monitor(client, "edited")
    assert (monitor.find_brands, monitor.other_domains) == (True, ["b.example", "c.example"])
    assert monitor.competitors[0].other_domains == ["n2.example", "n3.example"]
    assert facts_of(monitor) == [("가격표.txt", "2031-03"), ("terms.txt", "")]
    assert not any(document.published_date for document in client.list_documents())

    assert "--remove-facts" in monitor_command("edit", "edited", "--remove-facts", "other.txt", exit_code=2)
    monitor_command("edit", "edited", "--remove-facts", "가격표.txt", "--no-find-brands")
    monitor = client.get_monitor(monitor.id)
    assert (facts_of(monitor), monitor.find_brands) == ([("terms.txt", "")], False)


@pytest.mark.parametrize(
    ("stored", "given", "expected"),
    [
        pytest.param([], ["Nuri=a.example", "Nuri=b.example"], ["a.example", "b.example"], id="a new rival"),
        pytest.param(["Nuri=n.example"], ["Nuri=a.example", "nuri=b.example"], ["a.example", "b.example"], id="moved"),
        pytest.param(["Nuri=n.example,m.example"], ["Nuri"], ["n.example", "m.example"], id="no site given"),
    ],
)
def test_an_edit_keeps_every_site_that_it_gives_a_rival(stored, given, expected):
    merged = merge_with_stored(Monitor(competitors=flags.rivals(stored)), {"competitors": flags.rivals(given)})
    assert [sites_of(rival) for rival in merged["competitors"]] == [expected]


@pytest.mark.usefixtures("judge")
def test_several_brands_are_reviewed_from_one_report(client, web, monitor_command, monkeypatch):
    monitor = create(client, samples=2, find_brands=True)
    run_saying(client, web, monitor, "Garam exists. Daon exists. Copper Sky exists.", "Copper Sky Solar exists.")
    monkeypatch.delattr(ReportBuilder, "look_up")
    monitor_command("brands", monitor.id, "--dismiss", "daon", "--dismiss", "Copper Sky", "--make-rival", "Garam")
    monitor = client.get_monitor(monitor.id)
    assert (set(monitor.dismissed_brands), monitor.competitors[0].name) == (
        {"Daon", "Copper Sky", "Copper Sky Solar"},
        "Garam",
    )


def test_from_earlier_answers_to_a_new_rival_and_a_fixed_fact(client, web, judge, monitor_command, tmp_path):
    monitor = create(client)
    run_saying(client, web, monitor, "Garam is good. Hanbit costs $8.")
    client.update_monitor(Monitor(id=monitor.id, find_brands=True, facts=[fact(client, "Hanbit costs $12.")]))
    judge.fails_on = "Garam"
    assert "No judge was available." in monitor_command("rescore", monitor.id, exit_code=1)
    judge.fails_on = None
    assert "1 of 1 run read" in monitor_command("rescore", monitor.id)

    assert "Garam" in monitor_command("brands", monitor.id)
    monitor_command("brands", monitor.id, "--make-rival", "garam")
    assert [rival.name for rival in client.get_monitor(monitor.id).competitors] == ["Garam"]

    [wrong] = report(client, monitor).wrong_facts
    monitor_command("wrong-facts", monitor.id, "--out", "evidence.md", "--language", "ko")
    assert "Hanbit에 관한 잘못된 정보" in (tmp_path / "evidence.md").read_text(encoding="utf-8")
    monitor_command("mark", monitor.id, wrong.id, "fixed")
    listed = monitor_command("wrong-facts", monitor.id, "--all")
    for words in ("No wrong fact needs work.", "[fixed] “Hanbit costs $8.”", wrong.id):
        assert words in listed


@pytest.mark.usefixtures("judge")
def test_facts_with_the_same_name_and_date_replace_the_earlier_ones(client, monitor_command, tmp_path):
    monitor = create(client)

    def edit(price, *arguments):
        (tmp_path / "prices.txt").write_text(f"Hanbit costs ${price}.", encoding="utf-8")
        return monitor_command("edit", monitor.id, "--facts", *arguments)

    assert "replaces" not in edit(12, "prices.txt")
    [first] = client.get_monitor(monitor.id).facts
    assert "replaces" not in edit(12, "prices.txt")
    assert "replaces" in edit(13, "prices.txt", "--dry-run")
    assert "replaces" in edit(13, "prices.txt")
    [second] = client.get_monitor(monitor.id).facts
    assert second.library_id != first.library_id
    assert "replaces" not in edit(14, "2031-03=prices.txt")
    assert facts_of(client.get_monitor(monitor.id)) == [("prices.txt", ""), ("prices.txt", "2031-03")]


@pytest.mark.usefixtures("judge")
def test_the_commands_speak_the_language_of_the_queries(client, web, monitor_command):
    monitor = create(client, ["암보험 추천"], find_brands=True, facts=[fact(client, "Hanbit costs $12.")])
    run_saying(client, web, monitor, "Garam is good. Hanbit costs $8.")
    [wrong] = report(client, monitor).wrong_facts
    assert "함께 언급된 브랜드" in monitor_command("brands", monitor.id)
    assert "Also named" in monitor_command("brands", monitor.id, "--language", "en")
    assert "[fixed]" not in monitor_command("mark", monitor.id, wrong.id, "fixed")
    assert "To see the report" not in monitor_command("rescore", monitor.id)
    assert "이 필터에 맞는 답변이 없습니다" in monitor_command("wrong-facts", monitor.id, "--engine", "chatgtp")


def test_rescoring_with_the_llm_needs_consent_and_no_server(web, tmp_path):
    def run(*arguments):
        return run_command(tmp_path, "monitor", *arguments, settings=web.settings() | llm.llm_settings(web))

    web.script(llm.PATH, llm.said({"brands": []}))
    with embedded(web.settings() | {"CITEPROOF_HOME": str(tmp_path)}) as own_address, Client(own_address) as client:
        monitor = create(client)
        run_saying(client, web, monitor, "Hanbit is good.")
        client.update_monitor(Monitor(id=monitor.id, find_brands=True))
    refused = run("rescore", "m", "--judge", "llm")
    assert (refused.returncode, "--yes" in refused.stderr, bool(web.visits[llm.PATH])) == (2, True, False)
    done = run("rescore", "m", "--judge", "llm", "--yes", "--json")
    assert (done.returncode, json.loads(done.stdout)["monitor"]["rescoring"]["doneRuns"]) == (0, 1)
