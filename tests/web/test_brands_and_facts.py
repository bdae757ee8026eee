"""All brands, the fact check and several sites, in the forms and on the page of an analysis."""

import pytest
from playwright.sync_api import expect

from citeproof import AnalyzeRequest, Client, Competitor, Document, SuppliedAnswer
from citeproof_app import examples
from citeproof_views.i18n import in_language, tr
from tests.support import llm

ANSWER = "Quillbill's free trial lasts 7 days ([Blog](https://blog.example/quillbill/trial))."
FACTS = "Quillbill's free trial lasts 30 days."


@pytest.fixture
def client(site):
    with Client(site.address) as connected:
        yield connected


def wait_for_the_end(tab):
    expect(tab.page.get_by_role("link", name=tr("Ask again"))).to_be_visible()


@pytest.mark.usefixtures("models")
def test_an_old_analysis_gains_brands_and_facts_in_one_form(site, visit, client):
    language = "ko"
    request = examples.analysis(language)
    del request.answers[0]
    old = client.analyze(request)
    facts = examples.facts(language)
    with in_language(language):
        tab = visit(site, f"/analyses/{old.id}", locale=language)
        tab.follow(tr("Add all brands and a fact check"))
        expect(tab.page.locator("[name=findBrands]")).to_be_checked()
        tab.page.set_input_files("[name=factsFiles]", {"name": facts.name, "mimeType": "", "buffer": facts.content})
        tab.check("add-brands-and-facts")
        tab.press(tr("Score again"))
        wait_for_the_end(tab)
        expect(tab.page.locator("#all-brands .own")).to_contain_text(old.my_brand)
        expect(tab.page.locator("#fact-check .card").first).to_contain_text(tr("not traced"))
        expect(tab.page.locator("#additions, #verdict-counts")).to_have_count(0)

        tab.press(tr("Check the sentences"))
        expect(tab.page.locator("#fact-check")).to_contain_text(tr("someone else's page"))
        tab.page.locator("#all-brands summary").click()
        tab.check("brands-and-facts")


@pytest.mark.usefixtures("models")
def test_facts_and_sites_survive_a_correction_and_asking_again(site, visit, client):
    rival = Competitor(name="Tallyfern", domain="tallyfern.example", other_domains=["blog.example/tallyfern"])
    request = AnalyzeRequest(
        query="q",
        my_brand="Quilbill",
        my_domain="quillbill.example",
        other_domains=["blog.example/quillbill"],
        competitors=[rival],
        answers=[SuppliedAnswer(engine="pasted", content=ANSWER)],
        facts=[Document(name="trial", text=FACTS, published_date="2020-01-01")],
    )
    first = client.analyze(request)
    tab = visit(site, f"/analyses/{first.id}/correct")
    tab.fill(myBrand="Quillbill")
    tab.press("Score again")
    expect(tab.page.locator("#fact-check .card")).to_contain_text(FACTS)

    tab.follow("Ask again")
    tab.check("ask-again-with-facts")
    tab.press("Analyze")
    wait_for_the_end(tab)
    again = client.get_analysis_inputs(tab.page.url.rpartition("/")[2])
    assert (again.facts, again.other_domains, again.competitors) == (request.facts, request.other_domains, [rival])

    tab.follow("Correct site")
    tab.page.check("[name=removedFacts]")
    tab.fill(myDomain="quillbill.example")
    tab.press("Score again")
    wait_for_the_end(tab)
    expect(tab.page.locator("#fact-check")).to_have_count(0)
    assert not client.get_analysis(tab.page.url.rpartition("/")[2]).other_domains


def test_an_error_is_beside_its_input_and_no_engine_is_paid(site, visit, web):
    tab = visit(site, expects_refusals=True)
    tab.page.locator("#facts > summary").click()
    tab.fill(query="q", myBrand="Quillbill", myDomain="quillbill.example, 999.999.999.999")
    tab.press("Analyze")
    expect(tab.page.locator("[name=myDomain]")).to_have_attribute("aria-invalid", "true")

    tab.fill(myDomain="quillbill.example")
    tab.page.set_input_files("[name=factsFiles]", {"name": "a.pdf", "mimeType": "", "buffer": b"%PDF-1.7 broken"})
    tab.press("Analyze")
    expect(tab.page.locator("[name=factsFiles]")).to_have_attribute("aria-invalid", "true")
    assert not web.visits


@pytest.mark.usefixtures("models")
def test_the_estimate_names_the_llm_for_brands_and_for_facts(serve_site, visit, web):
    tab = visit(serve_site(CITEPROOF_FIND_BRANDS="on", **llm.llm_settings(web)))
    estimate = tab.page.locator("#estimate")
    expect(estimate).to_contain_text("to find its brands")
    tab.page.uncheck("[name=findBrands]")
    tab.page.uncheck("[name=verify]")
    expect(estimate).not_to_contain_text("LLM")
    tab.page.locator("#facts > summary").click()
    tab.fill(factsText=FACTS)
    expect(estimate).to_contain_text("for each sentence that it checks")
