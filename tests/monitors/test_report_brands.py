"""A report's figures among all brands, its unlisted brands and its reasons, and reviewing a brand."""

import pytest

from citeproof import Competitor, InvalidArgument, ListAnswersRequest, Monitor, NotFound
from citeproof.gateway.v1 import brand_pb2
from citeproof.gateway.v1 import monitor_service_pb2 as rpc
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.reports import tables
from citeproof_citation.reports.also_named import NameCount
from citeproof_citation.reports.counts import Cell
from citeproof_citation.reports.slices import BRAND_METRICS, METRIC_FIELDS
from citeproof_citation.reports.wording import are_alike, figures_of, terms_of
from citeproof_gateway.monitors.reports.builder import ReportBuilder
from tests.support import replies
from tests.support.monitors import create, report, run, run_saying

pytestmark = pytest.mark.usefixtures("judge")
FIRST = "Garam is good, as it pays claims early. Nuri exists. Hanbit is bad, as it has slow support."
SECOND = "Hanbit is good. GARAM is good, as it pays its claims very early. Copper Sky Solar exists."
THIRD = "Copper Sky is bad. Garam exists."


def answers_of(client, monitor, **figure):
    request = ListAnswersRequest(monitor_id=monitor.id, figure=pb.Figure(**figure))
    [page] = client.list_answer_pages(request)
    assert page.total.answers == len(page.answers)
    return page


def has_brand_figures(standing):
    return any(standing.HasField(METRIC_FIELDS[metric]) for metric in BRAND_METRICS)


def test_only_the_answers_that_were_read_for_brands_count(client, web):
    monitor = create(client, samples=2, competitors=[Competitor(name="Nuri")])
    run_saying(client, web, monitor, "Hanbit is good.")
    plain = report(client, monitor)
    assert not has_brand_figures(plain.overall.standings[0])

    client.update_monitor(Monitor(id=monitor.id, find_brands=True))
    run_saying(client, web, monitor, FIRST, SECOND)
    second = report(client, monitor)
    assert (second.overall_rank.value, second.rank.value) == (2, 1.25)
    assert second.overall_share_of_voice.value == pytest.approx(100 / 3)
    assert (second.recommended_rate.value, second.warned_rate.value) == (50, 50)
    assert [has_brand_figures(point.slice.standings[0]) for point in second.by_period] == [False, True]
    assert not {change.metric for change in second.changes} & set(BRAND_METRICS)
    assert second.runs_to_rescore == 1
    assert "1 run lacks the brands" in second.warnings[0]

    run_saying(client, web, monitor, FIRST, THIRD)
    third = report(client, monitor)
    listed = [
        (brand.name, list(brand.other_spellings), brand.answers, brand.mention_rate) for brand in third.also_named
    ]
    assert listed == [("Garam", ["GARAM"], 4, 100), ("Copper Sky", ["Copper Sky Solar"], 2, 50)]
    assert [(brand.recommended, brand.warned) for brand in third.also_named] == [(3, 0), (0, 1)]
    assert [point.rate for point in third.also_named[1].trend] == [50, 50]
    own, garam = third.reasons
    assert [(reason.text, reason.count) for reason in own.reasons_against] == [("has slow support", 2)]
    assert (garam.kind, garam.reasons_for[0].text, garam.reasons_for[0].count) == (
        brand_pb2.BRAND_KIND_OTHER,
        "pays claims early",
        3,
    )

    for metric in BRAND_METRICS:
        assert answers_of(client, monitor, metric=metric).total.value == getattr(third, METRIC_FIELDS[metric])
    for change in third.changes:
        row = {"rival": change.name} if change.dimension == pb.DIMENSION_RIVAL else {}
        for side, value in ((pb.CHANGE_SIDE_BEFORE, change.before), (pb.CHANGE_SIDE_AFTER, change.after)):
            assert answers_of(client, monitor, metric=change.metric, side=side, **row).total.value.value == value
    warned = answers_of(client, monitor, metric=pb.METRIC_WARNED_RATE, only_hits=True).answers[0].standing
    assert (warned.overall_rank, warned.rank, warned.all_brands_mentions) == (3, 2, 3)
    assert (warned.stance, warned.quote) == (brand_pb2.STANCE_WARNED, "Hanbit is bad, as it has slow support.")
    copper = answers_of(client, monitor, also_named="Copper Sky").answers
    assert [answer.standing.overall_rank for answer in copper] == [1, 3]

    client.update_monitor(Monitor(id=monitor.id), ["find_brands"])
    off = report(client, monitor)
    assert not any([has_brand_figures(off.overall.standings[0]), off.also_named, off.reasons, off.runs_to_rescore])
    assert not answers_of(client, monitor, metric=pb.METRIC_WARNED_RATE).answers


def test_a_rival_whose_stance_was_not_read_is_left_out_of_its_rates(client, web):
    monitor = create(client, samples=2, find_brands=True)
    run_saying(client, web, monitor, "Saesol is good.", "Hanbit is good.")
    client.update_monitor(Monitor(id=monitor.id, competitors=[Competitor(name="Saesol")]))
    assert len(answers_of(client, monitor, metric=pb.METRIC_RECOMMENDED_RATE, rival="Saesol").answers) == 1
    assert report(client, monitor).overall.standings[1].overall_rank.value == 1


def test_other_sites_count_in_runs_and_in_reports(client, web):
    monitor = create(client, other_domains=["blog.example/hanbit"])
    web.script("claude", replies.claude([("It pays.", "https://blog.example/hanbit/1")]))
    finished = run(client, monitor)
    assert report(client, monitor).citation_rate.value == 100
    assert client.get_analysis(f"{finished.id}-0").results["claude"].my_domain_cited


def test_an_unlisted_brand_makes_a_gap_until_it_is_reviewed(client, web):
    monitor = create(client, samples=2, find_brands=True)
    run_saying(client, web, monitor, THIRD, "Copper Sky Solar exists. GARAM exists.")
    [gap] = report(client, monitor).gaps
    assert (gap.own_named_count, list(gap.rivals), [brand.answers for brand in gap.also_named]) == (0, [], [2, 2])

    for _ in range(2):  # as with a double click
        dismissed = client.review_brand(monitor.id, "copper sky solar", rpc.BRAND_ACTION_DISMISS)
        with_rival = client.review_brand(monitor.id, "Garam", rpc.BRAND_ACTION_MAKE_RIVAL)
    assert dismissed.dismissed_brands == ["Copper Sky", "Copper Sky Solar"]
    [rival] = with_rival.competitors
    assert {rival.name, *rival.aliases} == {"Garam", "GARAM"}
    reviewed = report(client, monitor)
    assert not any([reviewed.also_named, reviewed.gaps])
    assert reviewed.overall.standings[1].overall_share_of_voice.value == 100

    assert not client.review_brand(monitor.id, "Copper Sky", rpc.BRAND_ACTION_RESTORE).dismissed_brands
    assert report(client, monitor).also_named[0].answers == 2
    for action in (rpc.BRAND_ACTION_MAKE_RIVAL, rpc.BRAND_ACTION_DISMISS, rpc.BRAND_ACTION_RESTORE):
        with pytest.raises(NotFound, match="Nobody"):
            client.review_brand(monitor.id, "Nobody", action)
    with pytest.raises(InvalidArgument, match="Choose whether"):
        client.review_brand(monitor.id, "Garam", rpc.BRAND_ACTION_UNSPECIFIED)
    with pytest.raises(InvalidArgument, match="500"):
        client.update_monitor(Monitor(id=monitor.id, dismissed_brands=map(str, range(501))))


def test_a_review_with_the_reports_spellings_needs_no_sums(client, monkeypatch):
    def review(name, action, *spellings):
        return client.review_brand(monitor.id, name, action, spellings=spellings)

    monitor = create(client, find_brands=True)
    monkeypatch.delattr(ReportBuilder, "look_up")
    assert review("daon", rpc.BRAND_ACTION_DISMISS, "Daon", "다온").dismissed_brands == ["Daon", "다온"]
    [rival] = review("Garam", rpc.BRAND_ACTION_MAKE_RIVAL, "Garam", "가람").competitors
    assert (rival.name, rival.aliases) == ("Garam", ["가람"])
    for name in ("Hanbit", "Garam"):
        with pytest.raises(NotFound, match="no unlisted brand"):
            review(name, rpc.BRAND_ACTION_DISMISS, name)
    for spellings in (["Other"], ["Nuri", " "], ["Nuri", "n" * 201], ["Nuri"] * 51):
        with pytest.raises(InvalidArgument, match="spellings"):
            review("Nuri", rpc.BRAND_ACTION_DISMISS, *spellings)
    assert not review("다온", rpc.BRAND_ACTION_RESTORE).dismissed_brands


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("$20,000.00 or 20k", {"20000"}, id="one spelling"),
        pytest.param("월 2만 5천 원, 즉 2만 5,000원", {"25000"}, id="Korean groups"),
        pytest.param("1억 2천만 원", {"120000000"}, id="a factor inside a group"),
        pytest.param("a B2B plan for １２ users", {"12"}, id="names and wide digits"),
    ],
)
def test_figures(text, expected):
    assert figures_of(text) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        pytest.param("has slow support", "its customer support is very slow", True, id="reworded"),
        pytest.param("보험료가 저렴합니다", "보험료는 매우 저렴한 편입니다", True, id="Korean endings"),
        pytest.param("has a mobile app", "has no mobile app", False, id="negated"),
        pytest.param("costs $8 a month", "costs $25 a month", False, id="other figures"),
        pytest.param("has slow support", "has fast support", False, id="the opposite"),
    ],
)
def test_like_reasons(first, second, expected):
    assert are_alike(terms_of(first), terms_of(second)) == expected


def test_a_huge_sum_keeps_its_most_frequent_entries():
    def table():
        return tables.Table({str(count): NameCount(count, 0, 0, []) for count in range(300)})

    packed = tables.pack_tables({Cell(str(query), "", "claude", names_brand=False): table() for query in range(100)})
    kept = tables.unpack_tables([packed], NameCount)
    assert {len(table.entries) for table in kept.values()} == {100}
    assert all("299" in table.entries for table in kept.values())
