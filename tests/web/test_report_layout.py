"""A monitor's report in a browser: what it opens with, how it fits a phone, its filter and its CSV files."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from citeproof_views.i18n import in_language
from citeproof_views.monitors import highlights
from tests.support import monitors
from tests.support.fake_web import Step

PHONE = {"width": 390, "height": 844}
ROWS_PER_PAGE = 50
TABS = ("summary", "trends", "breakdown", "brands", "facts", "improve", "sources", "runs")
SIDEWAYS_SCROLLERS = """[document.documentElement, ...document.querySelectorAll("main .scroll, main nav, main .card")]
    .filter(element => element.scrollWidth > element.clientWidth)
    .map(element => element.ariaLabel ?? element.className)"""


@pytest.fixture(scope="module")
def examples(site):
    return {language: site.client.create_example_monitor(language) for language in ("en", "ko")}


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_report_opens_with_what_changed_and_fits_a_phone(site, visit, examples, language):
    monitor = examples[language]
    tab = visit(site, f"/monitors/{monitor.id}", locale=language, viewport=PHONE)
    page = tab.page
    with in_language(language):
        changed = highlights.what_changed(monitors.report(site.client, monitor))
    expect(page.locator("main h2").first).to_have_text(changed.title)
    expect(page.locator(".highlights li").first).to_have_text(changed.highlights[0].text)
    expect(page.locator(".highlights li").first).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight") <= 4 * PHONE["height"]
    for index, name in enumerate(TABS):
        page.set_viewport_size(PHONE)
        page.goto(page.locator("main nav a").nth(index).get_attribute("href"))
        assert page.evaluate(SIDEWAYS_SCROLLERS) == [], name
        tab.check(f"report-{name}")


def test_a_tile_names_its_dates_its_interval_and_the_periods_that_it_compares(site, visit, examples):
    report = monitors.report(site.client, examples["en"])
    first, *_, previous, latest = (point.slice.name for point in report.by_period)
    rate, change = report.citation_rate, report.changes[0]
    tile = visit(site, f"/monitors/{examples['en'].id}").page.locator(".tile").first
    last_day = latest[:10].removeprefix(first[:5])
    expect(tile.locator(".figure")).to_have_text(f"{rate.value:.0f}%")
    assert tile.locator(".hint").inner_text().splitlines() == [
        f"{first[:10]} to {last_day}",
        f"95% interval: {rate.low:.0f}–{rate.high:.0f}",
    ]
    expect(tile.locator("dt, dd")).to_have_text([previous, f"{change.before:.0f}%", latest, f"{change.after:.0f}%"])
    expect(tile.locator(".tag")).to_have_text("▲ real")


def test_a_failed_run_is_named_at_the_top_and_marked_in_the_trend(site, visit, web):
    monitor = monitors.create(site.client, 2)
    for reply in (monitors.CITED, Step(status=401)):
        web.script("claude", reply)
        monitors.run(site.client, monitor)
    reason = monitors.report(site.client, monitor).by_period[-1].reason
    tab = visit(site, f"/monitors/{monitor.id}")
    expect(tab.page.locator(".highlights").first).not_to_contain_text("Nothing really changed")
    expect(tab.page.locator("svg .no-figures")).to_have_count(1)
    tab.page.locator(".highlights a", has_text=reason).click()
    expect(tab.page.locator("#periods-section tbody tr").first.locator("td").last).to_have_text(reason)


def test_tabs_keep_the_filter_and_the_filter_keeps_the_tab_without_a_script(site, visit, examples):
    tab = visit(site, f"/monitors/{examples['en'].id}?tag=price", java_script_enabled=False)
    tab.follow("Details")
    tab.page.click(".scope summary")
    tab.page.select_option("[name=engine]", "gemini")
    tab.press("Apply")
    expect(tab.page.locator("main nav [aria-current]")).to_have_text("Details")
    expect(tab.page.locator(".scope summary")).to_contain_text("Engine: gemini; Tag: price")
    expect(tab.page.locator("#engine-section tbody th")).to_have_text(["gemini"])


@pytest.mark.parametrize(
    ("part", "column"),
    [
        ("overall", "Brand"),
        ("branded", "Brand"),
        ("changes", "Figure"),
        ("periods", "Name"),
        ("markers", "Date"),
        ("engine", "Name"),
        ("tag", "Name"),
        ("query", "Name"),
        ("also_named", "Brand"),
        ("gaps", "Query"),
        ("passed_over", "Page"),
        ("kinds", "Kind"),
        ("sites", "Name"),
        ("pages", "Name"),
        ("searches", "Search"),
    ],
)
def test_each_table_has_its_own_address_and_its_own_csv_file(site, visit, examples, part, column):
    page = visit(site, f"/monitors/{examples['en'].id}?part={part}&engine=chatgpt").page
    shown = page.locator("tbody th").all_inner_texts()
    with page.expect_download() as started:
        page.click(f"#{part}-section .section-title a")
    assert re.fullmatch(rf"{part}-Quillbill.*_chatgpt_[\d-]{{10}}_[\d-]{{10}}\.csv", started.value.suggested_filename)
    rows = list(csv.DictReader(io.StringIO(started.value.path().read_text(encoding="utf-8-sig"))))
    assert len(rows[:ROWS_PER_PAGE]) == len(shown) > 0
    for row, text in zip(rows[:ROWS_PER_PAGE], shown, strict=True):
        as_exported = text.replace("Share among listed brands", "Share of voice")
        assert as_exported.startswith(row[column].removeprefix("https://").rstrip("/"))


@pytest.mark.parametrize(
    ("parameters", "faulty", "message"),
    [
        ("from=2031-02-30", "from", "is not a date"),
        ("to=03/04/2031", "to", "is not a date"),
        ("from=2020-02-02&to=2020-02-01", "from", "must be before the end date"),
        ("to=2001-01-01", "to", "No run falls within these dates"),
        ("tag=price&engine=cloude", "engine", "No answer fits this filter"),
        ("engine=chatgpt&query=unknown", "query", "No answer fits this filter"),
        ("period=year", "period", "must be run, day, week or month"),
    ],
)
def test_a_wrong_filter_says_so_beside_its_input(site, visit, examples, parameters, faulty, message):
    tab = visit(site, f"/monitors/{examples['en'].id}?{parameters}")
    error = tab.page.locator(f".field:has([name={faulty}][aria-invalid]) .error")
    expect(error).to_be_visible()
    expect(error).to_contain_text(message)
    assert "No answers yet" not in tab.page.inner_text("main")
    tab.follow("Clear the filter")
    expect(tab.page.locator(".tile")).to_have_count(6)
