"""How a report's brands, stance and wrong facts are worded and exported, on made-up reports."""

import csv
import io
from datetime import UTC, datetime

import lxml.html
import openpyxl
import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from citeproof import InvalidArgument
from citeproof.gateway.v1 import chart_service_pb2 as formats
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof.gateway.v1 import wrong_fact_pb2 as facts_pb
from citeproof.gateway.v1.judgment_pb2 import ORIGIN_THIRD_PARTY, SpreadingPage
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.monitor_service_pb2 import AnswerStanding, ExportReportRequest, ExportWrongFactsRequest
from citeproof_app.cli.monitor.report_display import render_report
from citeproof_app.web import plots
from citeproof_common.dates import timestamp
from citeproof_views.i18n import in_language
from citeproof_views.monitors import answers, brand_lists, changes, evidence, exports, figures, highlights, wrong_facts
from citeproof_views.monitors.tables import CSV_TABLES

MONITOR = Monitor(id="m1", name="../Hanbit: weekly", my_brand="Hanbit", time_zone="Asia/Seoul")
SCOPE = pb.ReportScope(time_zone="Asia/Seoul")
MARKUP = "=1+1 <img src=x> [link](https://a.example) **bold** \x1b[2J\n# heading"


def report_of(*, with_brands=False, **fields):
    metrics = figures.METRICS if with_brands else figures.BASIC_METRICS
    own = pb.Standing(party="Hanbit", is_own=True, **{metric: pb.Interval(value=2, high=3) for metric in metrics})
    overall = pb.Slice(answers=9, standings=[own])
    periods = [pb.TrendPoint(slice=pb.Slice(name=name, standings=[own])) for name in ("day 1", "day 2")]
    return pb.Report(answers=9, runs=2, scope=SCOPE, overall=overall, by_period=periods, **fields)


def page(url, quote="Hanbit pays in 30 days.", *, is_own=False):
    return SpreadingPage(url=url, site=url.split("/")[2], quote=quote, is_own=is_own, count=2)


def wrong_fact(text="pays in 30 days", **fields):
    usual = {
        "count": 4,
        "engines": ["claude"],
        "status": facts_pb.WRONG_FACT_STATUS_OPEN,
        "still_happens": True,
        "quote": "Claims are paid in 3 days.",
        "document": "internal.md",
        "position": "line 2",
        "origins": [facts_pb.OriginCount(origin=ORIGIN_THIRD_PARTY, count=4)],
        "first_seen_at": timestamp(datetime(2031, 2, 28, 23, tzinfo=UTC)),
        "last_seen_at": timestamp(datetime(2031, 3, 9, tzinfo=UTC)),
        "marked_at": timestamp(datetime(2031, 3, 5, tzinfo=UTC)),
    }
    return facts_pb.WrongFact(text=text, **usual | fields)


def evidence_of(*facts, **request):
    return evidence.export(MONITOR, report_of(wrong_facts=facts), ExportWrongFactsRequest(**request))


def printed(report):
    console = Console(width=120, file=io.StringIO())
    console.print(render_report(MONITOR, report))
    return console.file.getvalue()


def test_figures_among_all_brands_lead_and_the_listed_ones_say_so():
    assert list(figures.metric_names(report_of()).values())[2:] == ["Rank", "Share of voice"]
    assert list(figures.metric_names(report_of(with_brands=True)).values())[2:] == [
        "Rank among all brands",
        "Share among all brands",
        "Recommended rate",
        "Warned-against rate",
        "Rank among listed brands",
        "Share among listed brands",
    ]


@pytest.mark.parametrize(
    ("metric", "dimension", "tone", "sentence"),
    [
        (pb.METRIC_WARNED_RATE, pb.DIMENSION_OVERALL, "worse", "Your warned-against rate rose from 2% to 4%."),
        (pb.METRIC_WARNED_RATE, pb.DIMENSION_RIVAL, "better", "Their warned-against rate rose from 2% to 4%."),
        (pb.METRIC_RECOMMENDED_RATE, pb.DIMENSION_OVERALL, "better", "Your recommended rate rose from 2% to 4%."),
        (pb.METRIC_OVERALL_RANK, pb.DIMENSION_OVERALL, "worse", "Your rank among all brands slipped from 2.0 to 4.0."),
        (pb.METRIC_RANK, pb.DIMENSION_OVERALL, "worse", "Your rank among listed brands slipped from 2.0 to 4.0."),
    ],
)
def test_a_rise_is_good_or_bad_by_its_metric(metric, dimension, tone, sentence):
    change = pb.Change(metric=metric, dimension=dimension, before=2, after=4, is_real=True)
    [highlight] = highlights.what_changed(report_of(with_brands=True, changes=[change])).highlights
    assert (changes.trend_of(change), highlight.text) == (tone, sentence)


def test_a_gap_without_rivals_names_the_unlisted_brand():
    gap = pb.Gap(query="q", answers=9, own_named_count=1, also_named=[pb.AlsoNamed(name="Daon", answers=8)])
    report = report_of(with_brands=True, gaps=[gap])
    [highlight] = highlights.what_to_look_at(report).highlights
    assert highlight.text == "For “q”, Daon is named in 8 of 9 answers, and you in 1."
    assert list(CSV_TABLES["gaps"](report))[1] == ["q", 9, 0, "", "", 1, "Daon (8)"]


def test_an_answers_rank_is_among_the_brands_that_its_figure_counts():
    standing = AnswerStanding(
        rank=1, mentions=1, all_mentions=1, has_brands=True, overall_rank=4, overall_mentions=1, all_brands_mentions=5
    )
    assert answers.mention_text(standing) == "rank 4, 1 of 5 mentions"
    assert answers.mention_text(standing, pb.Figure(metric=pb.METRIC_RANK)) == "rank 1, 1 of 1 mention"


def test_only_wrong_facts_that_need_work_and_still_happen_are_going_round():
    quiet = [wrong_fact(still_happens=False), wrong_fact(status=facts_pb.WRONG_FACT_STATUS_FALSE_ALARM)]
    assert "going round" not in printed(report_of(wrong_facts=quiet))
    back = wrong_fact("is closed", status=facts_pb.WRONG_FACT_STATUS_BACK)
    first = highlights.what_to_look_at(report_of(wrong_facts=[*quiet, back])).highlights[0]
    assert first.text == "1 wrong fact is going round: “is closed”"
    assert wrong_facts.history(back, SCOPE) == (
        "First seen on 2031-03-01, and still in the latest answers. "
        "Marked as fixed on 2031-03-05, and said again since."
    )


def test_a_report_says_how_to_read_earlier_answers():
    assert "rescore" not in printed(report_of())
    assert "citeproof monitor rescore m1" in printed(report_of(runs_to_rescore=2))


def test_exports_gain_columns_and_sheets_only_with_brands_and_keep_the_others_in_place():
    def workbook(report):
        exported = exports.export(MONITOR, report, ExportReportRequest(format=formats.EXPORT_FORMAT_XLSX))
        return openpyxl.load_workbook(io.BytesIO(exported.content))

    plain = workbook(report_of())
    full = workbook(report_of(with_brands=True, also_named=[pb.AlsoNamed(name="Daon")], wrong_facts=[wrong_fact()]))
    assert full.sheetnames == [*plain.sheetnames, "Also named", "Wrong facts"]
    plain_header, full_header = (next(book["Figures"].values) for book in (plain, full))
    assert (plain_header[-1], full_header[: len(plain_header)]) == ("Note", plain_header)
    assert full_header[-3:] == ("Warned-against rate", "Warned-against rate, low", "Warned-against rate, high")


def test_each_other_site_gets_one_request_that_covers_all_its_pages():
    exported = evidence_of(
        wrong_fact(pages=[page("https://hanbit.example/old", is_own=True), page("https://blog.example/1")]),
        wrong_fact("costs $9", quote="It costs $12.", pages=[page("https://blog.example/2", "Only $9!")]),
        wrong_fact("is slow", status=facts_pb.WRONG_FACT_STATUS_FIXED, pages=[page("https://done.example/")]),
    )
    document = lxml.html.fromstring(exported.content.decode())
    [letter] = [element.text_content() for element in document.find_class("letter")]
    for words in ("blog.example/1", "pays in 30 days", "paid in 3 days", "blog.example/2", "Only $9!", "costs $12"):
        assert words in letter
    assert "hanbit.example" not in letter
    assert "internal.md" not in letter
    [own] = document.xpath("//h2[.='What to change on your own pages']/following-sibling::dl")
    assert "https://hanbit.example/old" in own.text_content()
    assert "done.example" not in document.text_content()
    assert "a model's" in document.find_class("notice")[0].text
    assert exported.file_name == "wrong-facts-Hanbit-weekly.html"


@pytest.mark.parametrize("export_format", [formats.EXPORT_FORMAT_HTML, formats.EXPORT_FORMAT_MARKDOWN])
def test_text_stays_text_in_the_evidence(export_format):
    pages = [SpreadingPage(url="javascript:alert(1)", site=MARKUP, quote=MARKUP)]
    fact = wrong_fact(MARKUP, quote=MARKUP, document=MARKUP, queries=[MARKUP], pages=pages)
    text = evidence_of(fact, format=export_format, language="ko").content.decode()
    html = text if export_format == formats.EXPORT_FORMAT_HTML else MarkdownIt().render(text)
    document = lxml.html.fromstring(html)
    assert document.xpath("//a | //img | //script") == []
    assert document.xpath("//h1/text()") == ["Hanbit에 관한 잘못된 정보"]
    assert "<img src=x> [link](https://a.example) **bold**" in document.text_content()
    assert "\x1b" not in text


@pytest.mark.parametrize("table", ["also_named", "reasons", "wrong_facts"])
def test_text_stays_text_in_a_spreadsheet_and_a_terminal(table):
    reasons = pb.BrandReasons(brand=MARKUP, reasons_for=[pb.RecurringReason(text=MARKUP)])
    report = report_of(also_named=[pb.AlsoNamed(name=MARKUP)], reasons=[reasons], wrong_facts=[wrong_fact(MARKUP)])
    exported = exports.export(MONITOR, report, ExportReportRequest(format=formats.EXPORT_FORMAT_CSV, table=table))
    header, row = csv.reader(io.StringIO(exported.content.decode("utf-8-sig")))
    assert (len(header), row[0][:5]) == (len(row), "'=1+1")
    assert "\x1b" not in printed(report)


@pytest.mark.parametrize(("field", "value"), [("format", formats.EXPORT_FORMAT_CSV), ("language", "fr")])
def test_evidence_in_an_unknown_format_or_language_is_refused(field, value):
    with in_language("ko"), pytest.raises(InvalidArgument) as refusal:
        evidence_of(wrong_fact(), **{field: value})
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        pytest.param({"runs": 2, "scope": {"engine": "chatgtp"}}, "No answer fits this filter.", id="a filter"),
        pytest.param({"scope": {"start": {"seconds": 1}}}, "No run falls within these dates.", id="dates"),
        pytest.param({"runs": 1, "failed": 2, "scope": {"engine": "claude"}}, "Every answer failed", id="failures"),
        pytest.param({}, "No answers yet.", id="no run"),
    ],
)
def test_a_report_without_answers_gives_no_all_clear(fields, expected):
    report = pb.Report(**fields)
    assert wrong_facts.why_none(Monitor(facts=[{"name": "prices.csv"}]), report).startswith(expected)
    assert brand_lists.why_none(report).startswith(expected)


def test_runs_of_the_same_minute_each_have_their_place_in_a_trend():
    names = ["22:49", "22:49", "22:50"]
    report = pb.Report(by_period=[{"slice": {"name": name}} for name in names])
    brand = pb.AlsoNamed(trend=[{"period": name, "rate": 75} for name in names])
    assert plots.sparkline(brand, report) == "0.0,6.0 45.0,6.0 90.0,6.0"


@pytest.mark.parametrize(
    ("quote", "shown"),
    [
        pytest.param("Plan | Monthly price … Solo | $12", "Plan: Solo; Monthly price: $12", id="a row"),
        pytest.param("| | Solo | Team | … | Price | $12 | |", "Price; Solo: $12", id="empty cells"),
        pytest.param("Plan | Price | Seats … Solo | $12", "Plan | Price | Seats … Solo | $12", id="unequal rows"),
        pytest.param("Based in | Boston", "Based in | Boston", id="no header"),
        pytest.param("It is cheap. … It is fast.", "It is cheap. … It is fast.", id="no table"),
    ],
)
def test_a_tables_cells_follow_their_titles(quote, shown):
    fact = wrong_fact(quote=quote, pages=[page("https://blog.example/1")])
    [letter] = lxml.html.fromstring(evidence_of(fact).content.decode()).find_class("letter")
    assert f"“{shown}”" in letter.text_content()
    assert f"“{shown}”" in printed(report_of(wrong_facts=[fact]))
