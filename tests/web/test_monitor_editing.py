"""The review before a monitor is saved, and two people editing one monitor."""

import re

import pytest
from playwright.sync_api import expect

from citeproof import Competitor, Document, Monitor, MonitorQuery
from citeproof_views.i18n import in_language, tr
from tests.support import monitors
from tests.support.fake_web import KEY_NAMES

FILE = {"name": "q.csv", "mimeType": "text/csv", "buffer": "질문,태그\n암보험 추천,암\n치아보험,\n치아보험,\n".encode()}
# A schedule that no test lives to see fire.
LEAP_DAY = "0 9 29 2 *"
with_and_without_script = pytest.mark.parametrize("has_script", [True, False])


def review(tab, button="Review and save"):
    tab.press(button)
    expect(tab.page.locator(".review h2")).to_be_in_viewport(timeout=20_000)
    return tab.page.locator(".review")


def save(tab, site, button="Save"):
    """Save the form, and return the monitor that is then stored."""
    tab.press(button)
    tab.page.wait_for_url(re.compile(r"/monitors/(?!new)[^/]+$"))
    return site.client.get_monitor(tab.page.url.rpartition("/")[2])


def texts(monitor):
    return [query.text for query in monitor.queries]


@with_and_without_script
def test_a_new_monitor_is_reviewed_and_its_file_is_uploaded_once(site, visit, has_script):
    name = f"new {has_script}"
    tab = visit(site, "/monitors/new", java_script_enabled=has_script, expects_refusals=True)
    tab.fill(name=name, cron="daily", timeZone="Asia/Seoul", budgetUsd="0.1")
    tab.page.set_input_files("[name=file]", FILE)
    tab.press("Review and save")
    expect(tab.page.locator("[name=cron][aria-invalid]")).to_be_visible()
    tab.fill(cron="* 9 * * *")
    shown = review(tab)
    for expected in (
        "Read 2 queries from q.csv: “암보험 추천”, “치아보험”",
        "Row 4 repeats an earlier query.",
        '60 runs a day, because its first field is the minute. Did you mean "0 9 * * *"',
        "neither your brand nor your site",
        "About $182.62 a month: 1,826 × a run's budget.",
    ):
        expect(shown).to_contain_text(expected)
    expect(shown.get_by_text(re.compile(r"09:\d\d KST"))).to_have_count(5)

    tab.fill(cron=LEAP_DAY)
    tab.press("Save")  # what is saved must be what was reviewed
    expect(shown).to_contain_text("02-29 09:00 KST")
    assert name not in [monitor.name for monitor in site.client.list_monitors()]
    saved = save(tab, site)
    assert (texts(saved), saved.queries[0].tags, saved.cron) == (["암보험 추천", "치아보험"], ["암"], LEAP_DAY)


@with_and_without_script
def test_an_older_form_keeps_a_colleagues_changes(site, visit, has_script):
    monitor = monitors.create(site.client, cron=LEAP_DAY, engines=["gemini", "claude"])
    tab = visit(site, f"/monitors/{monitor.id}/edit", java_script_enabled=has_script, expects_refusals=True)
    site.client.update_monitor(Monitor(id=monitor.id, budget_usd=12.3456789), ["budget_usd", "cron"])
    tab.fill(samples="0")
    tab.press("Review and save")
    expect(tab.page.locator(".error")).to_be_visible()
    tab.fill(samples="4")
    expect(review(tab)).to_contain_text(re.compile(r"Others' changes, kept\s*Budget of a run, USD · Schedule"))
    site.client.update_monitor(Monitor(id=monitor.id, my_brand="Nuri", engines=["claude"]))
    saved = save(tab, site)
    assert (saved.samples, saved.budget_usd, saved.cron) == (4, 12.3456789, "")
    assert (saved.my_brand, saved.engines) == ("Nuri", ["claude"])


@pytest.mark.parametrize(("language", "has_script"), [("en", True), ("ko", True), ("en", False)])
def test_the_later_of_two_who_change_one_field_sees_both_values(site, visit, language, has_script):
    monitor = monitors.create(site.client, ["shared"], name=f"{language} {has_script}", cron=LEAP_DAY)
    tab = visit(site, f"/monitors/{monitor.id}/edit", locale=language, java_script_enabled=has_script)
    tab.page.set_viewport_size({"width": 390, "height": 600})
    tab.fill(budgetUsd="7", samples="2")
    tab.page.set_input_files("[name=file]", FILE)
    with in_language(language):
        review(tab, tr("Review and save"))
        queries = [MonitorQuery(text="shared"), MonitorQuery(text="<b>theirs</b>")]
        theirs = site.client.update_monitor(Monitor(id=monitor.id, budget_usd=20, queries=queries))
        tab.press(tr("Save"))
        expect(tab.page.locator(".conflicts li")).to_have_text(["$20", "$7"])
        expect(tab.page.locator(".conflicts > p")).to_be_in_viewport(timeout=5000)
        assert site.client.get_monitor(monitor.id) == theirs
        if has_script:
            tab.check("monitor-conflict")
        saved = save(tab, site, tr("Save"))
    assert (saved.budget_usd, saved.samples, texts(saved)) == (
        7,
        2,
        ["shared", "암보험 추천", "치아보험", "<b>theirs</b>"],
    )


def test_two_people_who_edit_the_rivals_both_keep_their_edits(site, visit):
    kept, removed, theirs, mine = (Competitor(name=name) for name in ("Kept", "Removed", "Theirs", "Mine"))
    monitor = monitors.create(site.client, name="two lists", competitors=[kept, removed])
    tab = visit(site, f"/monitors/{monitor.id}/edit")
    tab.page.locator("[name=competitors]").nth(2).fill("Mine")
    site.client.update_monitor(Monitor(id=monitor.id, competitors=[kept, theirs]))
    expect(review(tab)).to_contain_text("Others' changes, kept")
    assert list(save(tab, site).competitors) == [kept, mine, theirs]


def test_a_monitor_can_be_reviewed_and_saved_before_any_engine_has_a_key(serve_site, visit):
    site = serve_site(**dict.fromkeys(KEY_NAMES.values(), ""))
    tab = visit(site, "/monitors/new")
    tab.fill(name="early", queries="q", myBrand="Hanbit", cron=LEAP_DAY)
    shown = review(tab)
    expect(shown).to_contain_text("02-29 09:00")
    expect(shown.locator(".notice")).to_contain_text("key")
    assert save(tab, site).name == "early"


def facts_of(monitor):
    return [(document.name, document.published_date) for document in monitor.facts]


def stored_facts(site, name, date=""):
    added = site.client.add_document(Document(name=name, content=f"Hanbit sells {name}.".encode()))
    return Document(library_id=added.id, published_date=date)


@with_and_without_script
def test_sites_brands_and_facts_survive_a_refusal_and_the_review(site, visit, has_script):
    terms = stored_facts(site, "terms.txt")
    prices = {"name": "가격표.txt", "mimeType": "text/plain", "buffer": "한빛화재 보험료는 3만 원입니다.".encode()}
    tab = visit(site, "/monitors/new", java_script_enabled=has_script, expects_refusals=True)
    expect(tab.page.locator("[name=findBrands]")).not_to_be_checked()
    tab.fill(name=f"facts {has_script}", queries="q", myBrand="Hanbit", myDomain="hanbit.example, blog.example/hanbit")
    tab.fill(cron="daily", newFactsDate="2031.3.1")
    tab.page.check("[name=findBrands]")
    tab.page.set_input_files("[name=facts]", prices)
    tab.press("Review and save")
    expect(tab.page.locator("[name=cron][aria-invalid]")).to_be_visible()
    tab.fill(cron="")
    expect(review(tab)).to_contain_text("가격표.txt, from 2031-03-01")

    tab.page.select_option("[name=factsFromLibrary]", terms.library_id)
    tab.press("Save")  # what is saved must be what was reviewed
    expect(tab.page.locator(".review")).to_contain_text("terms.txt")
    if has_script:
        tab.check("monitor-facts-form")
    saved = save(tab, site)
    assert (saved.find_brands, saved.other_domains) == (True, ["blog.example/hanbit"])
    assert facts_of(saved) == [("가격표.txt", "2031-03-01"), ("terms.txt", "")]


def test_two_people_who_edit_the_facts_keep_both_edits_and_see_a_clash_of_dates(site, visit):
    dated, removed, theirs = (stored_facts(site, f"{name}.txt") for name in ("dated", "removed", "theirs"))
    monitor = monitors.create(site.client, name="two fact lists", facts=[dated, removed], find_brands=True)
    tab = visit(site, f"/monitors/{monitor.id}/edit", expects_refusals=True)
    tab.fill(factDate="March")
    tab.press("Review and save")
    expect(tab.page.locator("[name=factDate][aria-invalid]")).to_be_visible()
    tab.fill(factDate="2031-03")
    tab.page.locator("[name=removedFacts]").nth(1).check()
    dated.published_date = "2030"
    site.client.update_monitor(Monitor(id=monitor.id, facts=[dated, removed, theirs]))
    review(tab)
    for version in ("dated.txt, from 2030", "dated.txt, from 2031-03"):
        expect(tab.page.locator(".conflicts")).to_contain_text(version)
    saved = save(tab, site)
    assert (facts_of(saved), saved.find_brands) == ([("dated.txt", "2031-03"), ("theirs.txt", "")], True)


@with_and_without_script
def test_in_korean_an_upload_replaces_the_facts_with_its_name_and_date(site, visit, has_script):
    name = f"요금표 {has_script}.txt"

    def upload(text):
        tab.page.set_input_files("[name=facts]", {"name": name, "mimeType": "", "buffer": f"{name}: {text}".encode()})

    old = stored_facts(site, name)
    monitor = monitors.create(site.client, ["암보험 추천"], name=f"암보험 {has_script}", facts=[old])
    path = f"/monitors/{monitor.id}/edit"
    tab = visit(site, path, locale="ko", java_script_enabled=has_script, expects_refusals=True)
    with in_language("ko"):
        upload("보험료는 4만 원입니다.")
        tab.fill(cron="daily")
        tab.press(tr("Review and save"))
        expect(tab.page.locator("[name=cron][aria-invalid]")).to_be_visible()
        tab.fill(cron="")
        expect(review(tab, tr("Review and save"))).to_contain_text("대체합니다")

        tab.fill(newFactsDate="2031-03")
        upload("보험료는 5만 원입니다.")
        tab.press(tr("Review again"))
        expect(tab.page.locator(".review")).to_contain_text(f"{name}, 2031-03부터 적용")
        expect(tab.page.locator("option", has_text=re.compile(f"{name}, .+ 추가"))).to_have_count(3)
        if has_script:
            tab.check("monitor-facts-form")
        saved = save(tab, site, tr("Save"))
    assert facts_of(saved) == [(name, ""), (name, "2031-03")]
    assert old.library_id not in [document.library_id for document in saved.facts]
