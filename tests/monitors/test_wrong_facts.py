"""A monitor's facts, its work list of wrong facts, and the marks on that list."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from citeproof import Client, Document, GetReportRequest, InvalidArgument, ListAnswersRequest, Monitor, NotFound
from citeproof.gateway.v1 import judgment_pb2
from citeproof.gateway.v1 import wrong_fact_pb2 as pb
from citeproof.gateway.v1.monitor_service_pb2 import ExportWrongFactsRequest, ReportFilter
from citeproof.gateway.v1.report_pb2 import Figure
from citeproof.persistence.v1.persistence_pb2 import GetDocumentRequest, Key
from citeproof.persistence.v1.persistence_pb2_grpc import PersistenceServiceStub
from citeproof_app.launch.embedded import embedded
from citeproof_citation.reports.wrong_facts import id_of
from citeproof_persistence import transfer
from tests.support.monitors import CITED, create, ended, fact, report, rescore, run_saying
from tests.support.services import running

pytestmark = pytest.mark.usefixtures("judge")
PRICE = "Hanbit costs $12 a month."


@pytest.fixture
def address(address_for_one_test):
    return address_for_one_test


def statuses(client, monitor, **fields):
    return {wrong.id: wrong.status for wrong in report(client, monitor, **fields).wrong_facts}


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        pytest.param("It costs $8 a month.", "월 8달러입니다.", True, id="both languages"),
        pytest.param("It costs $8, down from $12.", "As of 2031 it is $8.00.", True, id="other figures beside it"),
        pytest.param("It costs $8.", "It costs $25.", False, id="two prices"),
        pytest.param("It is free.", "It costs nothing.", True, id="no figures"),
        pytest.param("It began in 2019.", "It began in 2021.", False, id="two years"),
        pytest.param("It costs $1,999 for 1 user.", "It costs $2050 for 1 user.", False, id="prices like years"),
        pytest.param("2031년 기준 2000원입니다.", "It costs ₩2,000.", True, id="a year and a price like one"),
        pytest.param("Pro costs $8.", "It is $8 for 1 user, or 20% less.", True, id="figures of other kinds"),
        pytest.param("Pro costs $8.", "It is $8 a month, or $96 a year.", True, id="a yearly price beside it"),
        pytest.param("Pro costs $8.", "월 8달러, 연 96달러입니다.", True, id="a yearly price in Korean"),
        pytest.param("It is $96 a year.", "It is $80 a year.", False, id="only yearly prices"),
    ],
)
def test_like_statements_are_one_wrong_fact(first, second, are_one):
    ids = {id_of(judgment_pb2.FactCheck(quote=PRICE, wrong_words=words)) for words in (first, second)}
    assert (len(ids) == 1) == are_one


@pytest.mark.parametrize("ending", ["", " for 1 user", " as of 2031"])
def test_a_facts_own_figures_in_the_wrong_place_are_separate_wrong_facts(ending):
    quote = "Solo costs $12 and Team costs $30."
    statements = [words + ending for words in ("Solo costs $30", "Team costs $12", "Solo is free")]
    assert len({id_of(judgment_pb2.FactCheck(quote=quote, wrong_words=words)) for words in statements}) == 3


@pytest.mark.parametrize(
    ("quote", "first", "second", "are_one"),
    [
        pytest.param("Plan | Price for 1 user … Solo | $12", "$8", "$8 for 2 users", True, id="a number in the header"),
        pytest.param("Plan | Price (was $8) … Solo | $12", "$8", "$8 for 2 users", True, id="a price in the header"),
        pytest.param("Plan | 2031 price … Solo | $12", "$8", "$25", False, id="two prices"),
        pytest.param("Plan | Price ($) … Solo | 12", "$8 for 1 user", "$9 for 1 user", False, id="a title's unit"),
        pytest.param("상품 | 보험료(원) … 암보험 | 32,000", "2만 원", "30세는 2만 원", True, id="a Korean unit"),
    ],
)
def test_a_tables_row_is_grouped_by_its_own_figures(quote, first, second, are_one):
    ids = {id_of(judgment_pb2.FactCheck(quote=quote, wrong_words=words)) for words in (first, second)}
    assert (len(ids) == 1) == are_one


def test_ids_stay_as_they_are_since_marks_are_stored_under_them():
    assert id_of(judgment_pb2.FactCheck(quote=PRICE, wrong_words="It costs $8.")) == "715479a41330"


def test_facts_come_from_the_library_and_outlast_it(client, web):
    with pytest.raises(InvalidArgument, match="must be in the library") as refused:
        create(client, facts=[Document(text=PRICE)])
    assert refused.value.field == "facts[0]"
    with pytest.raises(InvalidArgument, match="No document in the library"):
        create(client, facts=[Document(library_id="nothing")])
    sheet = fact(client, "Hanbit costs $13 a month.", published_date="2020-01")
    with pytest.raises(InvalidArgument, match="needs your brand"):
        create(client, my_brand="", facts=[sheet])

    monitor = create(client, facts=[sheet])
    assert (monitor.facts[0].name, monitor.facts[0].published_date) == ("Hanbit costs $13 a month.", "2020-01")
    client.delete_document(sheet.library_id)
    client.update_monitor(Monitor(id=monitor.id, name="renamed"))
    later = fact(client, "Hanbit costs $99 a month.", published_date="2999")
    assert client.update_monitor(Monitor(id=monitor.id, facts=[sheet, later])).facts[0] == monitor.facts[0]
    run_saying(client, web, monitor, "Hanbit costs $99.")
    assert report(client, monitor).wrong_facts[0].quote == "Hanbit costs $13 a month."
    with pytest.raises(InvalidArgument, match="not a field that can be replaced"):
        client.update_monitor(Monitor(id=monitor.id), ["rescoring"])


@pytest.mark.parametrize("is_deleted", [pytest.param(False, id="in the library"), pytest.param(True, id="deleted")])
def test_a_facts_date_can_be_cleared(client, is_deleted):
    added = client.add_document(Document(name="dated", text="Hanbit costs $14.", published_date="2020"))
    monitor = create(client, facts=[Document(library_id=added.id)])
    assert monitor.facts[0].published_date == "2020"
    if is_deleted:
        client.delete_document(added.id)
    monitor.facts[0].published_date = ""
    assert client.update_monitor(monitor, ["facts"]).facts == monitor.facts


def test_the_work_list_follows_what_engines_say(client, web, judge):
    monitor = create(client, ["is Hanbit dear"], samples=2, facts=[fact(client, PRICE)])
    first_run = run_saying(client, web, monitor, "Hanbit costs $8. Hanbit is only $8.", "Hanbit costs $25.")
    last_run = run_saying(client, web, monitor, "Hanbit asks $8 a month.", PRICE)
    cheap, dear = report(client, monitor).wrong_facts
    assert (cheap.text, cheap.count, cheap.still_happens, cheap.quote) == ("Hanbit asks $8 a month.", 2, True, PRICE)
    assert (dear.count, dear.still_happens, dear.queries, dear.engines) == (1, False, ["is Hanbit dear"], ["claude"])
    assert cheap.origins[0] == pb.OriginCount(origin=judgment_pb2.ORIGIN_UNTRACED, count=2)
    assert cheap.first_seen_at.ToDatetime() < last_run.created_at.ToDatetime() < cheap.last_seen_at.ToDatetime()
    [answer] = client.list_answers(ListAnswersRequest(monitor_id=monitor.id, figure=Figure(wrong_fact=dear.id)))
    assert answer.analysis_id == dear.analysis_id
    assert answer.analysis_id.startswith(first_run.id)
    exported = client.export_wrong_facts(ExportWrongFactsRequest(report=GetReportRequest(monitor_id=monitor.id)))
    assert b"Hanbit asks $8 a month." in exported.content

    judge.fails_on = "Hanbit"
    run_saying(client, web, monitor, PRICE)
    unchecked = report(client, monitor)
    assert (unchecked.runs_to_rescore, unchecked.wrong_facts[0].still_happens) == (1, True)

    client.update_monitor(Monitor(id=monitor.id), ["facts"])
    without_facts = report(client, monitor)
    assert not any([without_facts.wrong_facts, without_facts.runs_to_rescore])
    assert not client.get_analysis(dear.analysis_id, score_for_monitor=True).results["claude"].statements


def test_a_removed_fact_sheet_is_kept_only_until_its_run_ends(web, database_settings, judge, tmp_path):
    settings = web.settings() | {"CITEPROOF_HOME": str(tmp_path)} | database_settings

    async def is_stored(sheet):
        request = GetDocumentRequest(key=Key(workspace="default", id=sheet.library_id), anywhere=True)
        async with running("persistence", PersistenceServiceStub, settings) as store:
            with suppress(NotFound):
                return bool(await store.call(store.rpc.GetDocument, request))
        return False

    with embedded(settings) as address, Client(address, timeout=60) as client:
        sheets = [fact(client, f"Hanbit costs ${price}.") for price in (1, 2, 3)]
        monitor = create(client, facts=sheets)
        for sheet in sheets:
            client.delete_document(sheet.library_id)
        client.update_monitor(Monitor(id=monitor.id, facts=sheets[1:]))
        web.script("claude", CITED)
        judge.gate.clear()
        started = client.run_monitor(monitor.id)
        client.update_monitor(Monitor(id=monitor.id, facts=sheets[2:]))
        assert [asyncio.run(is_stored(sheet)) for sheet in sheets] == [False, True, True]
        judge.gate.set()
        assert ended(client, started).facts_digest
        assert [asyncio.run(is_stored(sheet)) for sheet in sheets] == [False, False, True]


def test_marks_last(web, database_settings, tmp_path):
    settings = web.settings() | {"CITEPROOF_HOME": str(tmp_path)} | database_settings
    with embedded(settings) as address, Client(address, timeout=60) as client:
        monitor = create(client, 2, facts=[fact(client, PRICE)])
        run_saying(client, web, monitor, "Hanbit costs $7. Hanbit costs $8. Hanbit costs $9.")
        ids = [wrong.id for wrong in sorted(report(client, monitor).wrong_facts, key=lambda wrong: wrong.text)]
        marks = [pb.WRONG_FACT_STATUS_FIXED, pb.WRONG_FACT_STATUS_FALSE_ALARM, pb.WRONG_FACT_STATUS_FIXED]
        with ThreadPoolExecutor() as users:
            marked = list(users.map(client.mark_wrong_fact, [monitor.id] * 3, ids, marks))
        assert [wrong.status for wrong in marked] == marks
        assert client.get_monitor(monitor.id).etag == monitor.etag
        with pytest.raises(NotFound, match="no wrong fact"):
            client.mark_wrong_fact(monitor.id, "nothing", pb.WRONG_FACT_STATUS_FIXED)
        with pytest.raises(InvalidArgument, match="Mark a wrong fact as"):
            client.mark_wrong_fact(monitor.id, ids[0], pb.WRONG_FACT_STATUS_BACK)
    transfer.back_up(settings, tmp_path / "backup")
    transfer.restore(settings, tmp_path / "backup", replace=True)

    with embedded(settings) as address, Client(address, timeout=60) as client:
        client.update_monitor(Monitor(id=monitor.id, brand_aliases=["한빛"]))
        run_saying(client, web, monitor, "Hanbit costs $8. Hanbit is now $9.", PRICE)
        marks[2] = pb.WRONG_FACT_STATUS_BACK
        for query in ("", "query 0", "query 1"):
            assert statuses(client, monitor, filter=ReportFilter(query=query)) == dict(zip(ids, marks, strict=True))
        assert report(client, monitor).wrong_facts[0].id == ids[2]

        client.update_monitor(Monitor(id=monitor.id, facts=[fact(client, "The monthly price is $12.")]))
        assert rescore(client, monitor).done_runs == 2
        reworded = statuses(client, monitor)
        assert not set(reworded) & set(ids)
        assert sorted(reworded.values()) == sorted(marks)
        for wrong_id in reworded:
            client.mark_wrong_fact(monitor.id, wrong_id, pb.WRONG_FACT_STATUS_OPEN)
        assert set(statuses(client, monitor).values()) == {pb.WRONG_FACT_STATUS_OPEN}


def test_the_example_has_every_part_without_a_judge(client, judge):
    example = report(client, client.create_example_monitor("ko"))
    assert not any([judge.read, judge.checked, example.runs_to_rescore, example.warnings])
    rising = example.also_named[0]
    assert rising.other_spellings
    assert rising.trend[-1].rate > 3 * rising.trend[0].rate
    assert example.warned_rate.value
    assert all(brand.reasons_for and brand.reasons_against for brand in example.reasons)
    assert len({wrong.origins[0].origin for wrong in example.wrong_facts}) == 4
    assert sorted(wrong.still_happens for wrong in example.wrong_facts) == [False, True, True, True]


def test_documents_with_one_name_are_told_apart_by_their_dates(client, web):
    older, newer = fact(client, "Hanbit began long ago.", name=PRICE), fact(client, PRICE)
    newer.published_date = "2020-01"
    monitor = create(client, facts=[older, newer])
    run_saying(client, web, monitor, "Hanbit costs $8 a month.")
    [wrong] = report(client, monitor).wrong_facts
    assert client.get_analysis(wrong.analysis_id).fact_documents == [PRICE, f"{PRICE} (2020-01)"]
