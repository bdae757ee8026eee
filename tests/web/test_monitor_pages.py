"""A monitor's report page, over the example's history."""

import httpx
import lxml.html
import pytest
from playwright.sync_api import expect

from tests.support import monitors


@pytest.fixture(scope="module")
def example(site):
    return site.client.create_example_monitor("en")


@pytest.fixture
def http(site):
    with httpx.Client(base_url=site.url, timeout=60, follow_redirects=True) as client:
        yield client


def page_of(response):
    return lxml.html.fromstring(response.raise_for_status().text)


def open_page(site, path, language="en"):
    response = httpx.get(site.url + path, headers={"accept-language": language}, timeout=60)
    assert response.status_code == 200
    return lxml.html.fromstring(response.text)


def test_a_long_section_shows_its_first_rows_and_links_to_the_rest(site, example):
    report = open_page(site, f"/monitors/{example.id}?tab=trends")
    [section] = report.xpath("//section[.//h2='By period']")
    assert len(section.xpath(".//th[@scope='row']")) == 8
    [link] = section.xpath("./p/a[.='Show all 30 rows']/@href")
    alone = open_page(site, link)
    assert alone.xpath("//main//h2/text()") == ["By period"]
    assert len(alone.xpath("//th[@scope='row']")) == 30


def test_a_faulty_filter_is_explained_in_the_readers_language(site, example):
    page = open_page(site, f"/monitors/{example.id}?tag=nothing", "ko")
    assert "'nothing' 태그가 붙은 질문이 없습니다." in page.xpath("//p[@id='tag-error']/text()")
    assert page.xpath("//select[@name='tag']/option[@selected]/@value") == ["nothing"]


def test_a_wrong_fact_is_traced_exported_marked_and_reopened(site, visit, example):
    facts = monitors.report(site.client, example).wrong_facts
    fact = next(fact for fact in facts if fact.pages and not fact.pages[0].is_own)
    tab = visit(site, f"/monitors/{example.id}")
    page = tab.page
    tab.follow("going round")
    card = page.locator("#wrong_facts-section .wrong-fact", has_text=fact.text)
    for words in (fact.quote, fact.document, fact.pages[0].quote, "someone else's page", "still in the latest"):
        expect(card).to_contain_text(words)

    evidence = tab.download("Evidence file")
    assert evidence.suggested_filename.endswith(".html")
    assert f"Dear {fact.pages[0].site} team," in evidence.path().read_text(encoding="utf-8")

    card.get_by_role("link", name=f"{fact.count} answers from").click()
    expect(page.locator("#total")).to_have_text(f"{fact.count} answers in all.")
    page.go_back()

    card.get_by_role("button", name="False alarm").click()
    closed = page.locator("#closed_facts-section .wrong-fact", has_text=fact.text)
    expect(closed).to_contain_text("Marked as a false alarm")
    expect(card).to_have_count(0)
    closed.get_by_role("button", name="Reopen").click()
    expect(card.locator("h3 .tag")).to_have_text("open")


def test_a_brand_is_dismissed_and_restored_under_the_same_filter(site, http, example):
    name = monitors.report(site.client, example).also_named[0].name
    address = f"/monitors/{example.id}?engine=gemini&tab=brands"

    def choose(choice):
        form = f"//form[input/@value='{name}'][button/@value='{choice}']"
        page = page_of(http.get(address))
        [action] = page.xpath(f"{form}/@action")
        spellings = page.xpath(f"{form}/input[@name='spelling']/@value")
        assert (name in spellings) == (choice == "dismiss")
        response = http.post(action, data={"brand": name, "choice": choice, "spelling": spellings})
        assert response.url == site.url + address
        return page_of(response).xpath("//section[@id='also_named-section']//th/b/text()")

    assert name not in choose("dismiss")
    assert name in choose("restore")


def test_an_action_that_fails_says_why_on_the_same_tab(http, example):
    response = http.post(f"/monitors/{example.id}/wrong-facts?tab=facts", data={"fact": "gone", "mark": "fixed"})
    page = lxml.html.fromstring(response.text)
    assert response.status_code == 404
    assert page.get_element_by_id("refusal").text
    assert page.xpath("//main//nav/a[@aria-current]/text()") == ["Wrong facts"]


def test_a_monitor_gains_a_tab_and_an_offer_to_read_earlier_answers_only_once_it_finds_brands(site, web, http):
    web.script("claude", monitors.CITED)
    monitor = monitors.create(site.client)
    monitors.run(site.client, monitor)
    page = page_of(http.get(f"/monitors/{monitor.id}"))
    assert len(page.xpath("//main//nav/a")) == 6
    assert "Recommended rate" not in page.text_content()
    assert page.xpath("//*[@id='unread']") == []

    monitor.find_brands = True
    site.client.update_monitor(monitor, ["find_brands"])
    page = page_of(http.get(f"/monitors/{monitor.id}?tab=brands"))
    assert "have not been read for brands" in page.text_content()
    assert page.xpath("//*[@id='unread']//form/@action") == [f"/monitors/{monitor.id}/rescore?tab=brands"]


@pytest.mark.parametrize("tab", ["brands", "facts"])
def test_a_mistyped_filter_gives_no_all_clear(http, example, tab):
    page = lxml.html.fromstring(http.get(f"/monitors/{example.id}?tab={tab}&engine=chatgtp").text)
    assert "No answer fits this filter." in page.text_content()
    assert [empty.xpath("a/text()") for empty in page.find_class("empty")] == [["Clear the filter"]]
