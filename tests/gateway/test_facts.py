"""The fact check and `find_brands`, through the gateway and with the real models."""

from datetime import UTC, datetime, timedelta

import pytest

from citeproof import AnalyzeRequest, Competitor, Document, InvalidArgument, ReanalyzeRequest, SuppliedAnswer
from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_COMPLETED
from citeproof.gateway.v1.gateway_pb2 import SuppliedSource
from citeproof.gateway.v1.judgment_pb2 import Origin
from citeproof_judgment.models.runner import ModelRunner
from tests.support.judgments import name
from tests.support.processes import free_address
from tests.support.replies import script_engines, times_asked

pytestmark = pytest.mark.usefixtures("models")

FACTS = """# Prices

| Plan | Monthly price | Seats |
|---|---|---|
| Solo | $12 | 1 |
| Crew | $30 | 5 |

## Terms

The free trial lasts 14 days. We do not offer phone support.
"""
OWN_URL = "https://help.quillbill-docs.example/trial"
BLOG_URL = "https://blog.example/review"
TOMORROW = (datetime.now(UTC) + timedelta(days=2)).date().isoformat()


def analyze(client, answer, facts=(FACTS,), pages=None, **fields):
    request = AnalyzeRequest(
        query="Which invoicing tool is best?",
        my_brand=fields.pop("my_brand", "Quillbill"),
        my_domain="quillbill.example",
        other_domains=["quillbill-docs.example"],
        competitors=[Competitor(name="Inkledger")],
        answers=[SuppliedAnswer(engine="pasted", content=answer)],
        facts=[Document(name="Facts", text=sheet) if isinstance(sheet, str) else sheet for sheet in facts],
        sources=[SuppliedSource(url=url, text=text) for url, text in (pages or {}).items()],
        skip_url_checks=True,
        **fields,
    )
    return client.analyze(request)


def checks(analysis):
    return [statement.fact_check for statement in analysis.results["pasted"].statements if statement.fact_check.verdict]


def verdicts(analysis):
    return [name(check.verdict) for check in checks(analysis)]


def origins(analysis):
    return [Origin.Name(check.origin).removeprefix("ORIGIN_") for check in checks(analysis)]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        pytest.param("Quillbill's Solo plan runs $8 a month.", ["CONTRADICTED"], id="a paraphrased price"),
        pytest.param("Quillbill's Solo plan costs $30 a month.", ["CONTRADICTED"], id="another plan's price"),
        pytest.param("Quillbill's Crew plan costs $30 a month.", ["ENTAIL"], id="the right price"),
        pytest.param("Quillbill offers phone support.", ["CONTRADICTED"], id="a feature that it lacks"),
        pytest.param("Quillbill was founded in Lisbon.", ["NOT_FOUND"], id="the facts are silent"),
        pytest.param("Avoid Quillbill.", ["NOT_FOUND"], id="an opinion"),
        pytest.param("Quillbill's Enterprise plan costs $199 a month.", ["NOT_FOUND"], id="a plan that the facts lack"),
        pytest.param("Inkledger's free trial lasts 30 days.", [], id="a rival"),
        pytest.param(
            "Quillbill's free trial lasts 14 days, while Inkledger's free trial lasts 30 days.",
            ["ENTAIL"],
            id="a rival's clause",
        ),
        pytest.param(
            "1. **Quillbill**\n   - The free trial lasts 30 days.\n2. **Tallymoor**\n   - The free trial lasts 7 days.",
            ["CONTRADICTED"],
            id="under my heading and under an unlisted brand's",
        ),
    ],
)
def test_verdicts_against_a_sheet_that_never_names_the_brand(client, answer, expected):
    analysis = analyze(client, answer)
    assert verdicts(analysis) == expected
    assert all(part in FACTS for check in checks(analysis) for part in check.quote.split(" … "))


def test_a_wrong_clause_comes_with_the_right_fact_and_its_position(client):
    [check] = checks(analyze(client, "Quillbill's Solo plan costs $12 a month, and its free trial lasts 30 days."))
    assert (check.quote, check.document, check.position) == ("The free trial lasts 14 days.", "Facts", "Terms")
    assert "30 days" in check.wrong_words
    assert "$12" not in check.wrong_words


def test_korean(client):
    sheet = "보장 안내\n- 면책 기간: 90일\n- 가입 나이: 만 15세부터 65세까지\n- 해외 치료비는 보장하지 않습니다."
    answer = "## 한빛화재\n\n- 면책 기간은 30일입니다.\n- 해외 치료비도 보장합니다.\n\n"
    answer += "## 누리생명\n\n- 면책 기간은 60일입니다."
    assert verdicts(analyze(client, answer, [sheet], my_brand="한빛화재")) == ["CONTRADICTED", "CONTRADICTED"]


def test_a_spreadsheet_of_two_columns(client):
    sheet = Document(name="prices.csv", content=b"Plan,Monthly price\r\nSolo,$12\r\nCrew,$30\r\n")
    answer = "Quillbill's Solo plan costs $99 per month. Quillbill's Crew plan costs $30 per month."
    assert [(name(check.verdict), check.quote) for check in checks(analyze(client, answer, [sheet]))] == [
        ("CONTRADICTED", "Plan | Monthly price … Solo | $12"),
        ("ENTAIL", "Plan | Monthly price … Crew | $30"),
    ]


def test_a_spreadsheet_with_a_column_of_dates(client):
    rows = f"Plan,Monthly price,Valid from\nSolo,$8,2019-01-01\nSolo,$12,2020-01-01\nSolo,$15,{TOMORROW}\n"
    answer = " ".join(f"Quillbill's Solo plan costs ${price} per month." for price in (8, 12, 15))
    analysis = analyze(client, answer, [Document(name="prices.csv", content=rows.encode())])
    assert verdicts(analysis) == ["CONTRADICTED", "ENTAIL", "CONTRADICTED"]


def test_one_products_facts_say_nothing_of_another(client):
    rows = '한빛화재 암보험 상품 요약\n\n항목,내용\n면책 기간,180일\n월 보험료,"32,000원"\n'
    answer = "한빛화재 암보험의 면책 기간은 90일입니다. 한빛화재 운전자보험의 월 보험료는 10,000원입니다.\n\n"
    answer += "## 한빛화재 치아보험\n\n- 면책 기간은 90일입니다."
    analysis = analyze(client, answer, [Document(name="요약.csv", content=rows.encode("cp949"))], my_brand="한빛화재")
    assert verdicts(analysis) == ["CONTRADICTED", "NOT_FOUND", "NOT_FOUND"]


WRONG_TRIAL = "Quillbill's free trial lasts 30 days."
CITING_BOTH = f"{WRONG_TRIAL} ([a]({BLOG_URL})) ([b]({OWN_URL}))"
SAYS_IT = "# Quillbill\n\nNew accounts get a free trial of 30 days."
SILENT = "# Quillbill\n\nInvoices can be sent as PDF files."


@pytest.mark.parametrize(
    ("answer", "pages", "origin", "urls"),
    [
        pytest.param(CITING_BOTH, {BLOG_URL: SAYS_IT, OWN_URL: SAYS_IT}, "OWN_PAGE", [OWN_URL, BLOG_URL], id="both"),
        pytest.param(CITING_BOTH, {BLOG_URL: SAYS_IT, OWN_URL: SILENT}, "THIRD_PARTY", [BLOG_URL], id="theirs"),
        pytest.param(CITING_BOTH, {BLOG_URL: SILENT, OWN_URL: SILENT}, "ENGINE", [], id="neither"),
        pytest.param(CITING_BOTH, {BLOG_URL: SILENT}, "UNTRACED", [], id="one page unread"),
        pytest.param(
            f"{WRONG_TRIAL} ([a]({BLOG_URL}))",
            {BLOG_URL: "# Two tools\n\nQuillbill sends PDF files.\n\nTallymoor's free trial lasts 30 days."},
            "ENGINE",
            [],
            id="the page says it of another brand",
        ),
        pytest.param(
            f"{WRONG_TRIAL} Inkledger sends PDF files. ([a]({BLOG_URL}))",
            {BLOG_URL: SILENT},
            "UNTRACED",
            [],
            id="a neighbour's page is silent",
        ),
    ],
)
def test_origins(client, answer, pages, origin, urls):
    analysis = analyze(client, answer, pages=pages, verify=True)
    assert origins(analysis) == [origin]
    assert [(page.url, page.quote) for page in checks(analysis)[0].pages] == [
        (url, "New accounts get a free trial of 30 days.") for url in urls
    ]


def test_pages_are_read_only_with_verify(client):
    analysis = analyze(client, CITING_BOTH, pages={BLOG_URL: SAYS_IT, OWN_URL: SILENT})
    assert origins(analysis) == ["UNTRACED"]
    assert origins(client.reanalyze(ReanalyzeRequest(id=analysis.id, verify=True))) == ["THIRD_PARTY"]


OLD_PRICE = "Quillbill costs $8 per month."
NEW_PRICE = "Quillbill costs $12 per month."


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        pytest.param([OLD_PRICE, Document(text=NEW_PRICE, published_date=TOMORROW)], "ENTAIL", id="not yet"),
        pytest.param([OLD_PRICE, Document(text=NEW_PRICE, published_date="2020-03")], "CONTRADICTED", id="overruled"),
        pytest.param([OLD_PRICE, Document(text="It has an app.", published_date="2020")], "ENTAIL", id="not overruled"),
        pytest.param([Document(text=NEW_PRICE, published_date=TOMORROW)], "NOT_FOUND", id="no facts yet"),
        pytest.param([f"{OLD_PRICE} From {TOMORROW}, {NEW_PRICE}"], "ENTAIL", id="a dated sentence, not yet"),
        pytest.param([f"{OLD_PRICE} From 1 March 2020, {NEW_PRICE}"], "CONTRADICTED", id="a dated sentence"),
    ],
)
def test_facts_apply_from_their_date(client, facts, expected):
    assert verdicts(analyze(client, OLD_PRICE, facts)) == [expected]


def test_an_old_analysis_gains_brands_and_facts_and_keeps_them(client, web):
    answer = f"I recommend **Tallymoor**, which is excellent.\n\n{WRONG_TRIAL}"
    old = analyze(client, answer, facts=[])
    facts = [Document(library_id=client.add_document(Document(name="Terms", text=FACTS)).id)]
    gained = client.reanalyze(ReanalyzeRequest(id=old.id, facts=facts, find_brands=True, in_place=True))
    assert (verdicts(gained), list(gained.fact_documents)) == (["CONTRADICTED"], ["Terms"])
    assert [brand.name for brand in gained.other_brands] == ["Tallymoor"]
    inputs = client.get_analysis_inputs(old.id)
    assert (inputs.find_brands, inputs.facts[0].library_id) == (True, facts[0].library_id)

    kept = client.reanalyze(ReanalyzeRequest(id=old.id, competitors=[Competitor(name="Tallymoor")]))
    assert (verdicts(kept), list(kept.other_brands), kept.summary.overall_rank) == (["CONTRADICTED"], [], 2)
    assert verdicts(client.reanalyze(ReanalyzeRequest(id=old.id, my_brand="Tallymoor"))) == []
    assert verdicts(client.reanalyze(ReanalyzeRequest(id=old.id, replace_mask={"paths": ["facts"]}))) == []
    assert not any(web.visits.values())


def test_a_sentence_that_was_judged_before_costs_no_model_pass(client, monkeypatch):
    sentence = "Quillbill gives you a 45-day trial."
    first = analyze(client, sentence)
    for method in ("infer", "embed", "rank", "read"):
        monkeypatch.setattr(ModelRunner, method, None)
    again = analyze(client, f"{sentence} ([a]({BLOG_URL}))")
    assert (checks(again), verdicts(again)) == (checks(first), ["CONTRADICTED"])


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        pytest.param({"facts": [Document(name="a.pdf", content=b"%PDF-1.7 torn")]}, "facts[0]", "a.pdf", id="damaged"),
        pytest.param({"facts": [Document(text=FACTS), Document(text=" - ")]}, "facts[1]", "D2", id="no words"),
        pytest.param({"facts": [Document(library_id="missing")]}, "facts[0].libraryId", "missing", id="no such id"),
        pytest.param({"facts": [Document(url="https://quillbill.example/p")]}, "facts[0]", "quillbill", id="unopened"),
        pytest.param(
            {"facts": [Document(text=FACTS, published_date="3/4/2031")]}, "facts[0].publishedDate", "date", id="date"
        ),
        pytest.param({"facts": [Document(text=FACTS)], "my_brand": ""}, "myBrand", "brand", id="no brand"),
        pytest.param({"my_domain": "a.example", "other_domains": ["no site"]}, "otherDomains[0]", "domain", id="site"),
        pytest.param({"other_domains": ["a.example"]}, "myDomain", "main site", id="no main site"),
    ],
)
def test_bad_input_is_refused_before_any_engine_is_paid(client, web, fields, field, cause):
    script_engines(web)
    with pytest.raises(InvalidArgument, match=cause) as refusal:
        client.analyze(AnalyzeRequest(query="q", **{"my_brand": "Quillbill"} | fields))
    assert (refusal.value.field, times_asked(web)) == (field, [0, 0, 0, 0])


def test_with_judgment_down_the_analysis_returns_with_warnings(serve):
    server = serve(CITEPROOF_JUDGMENT_ADDRESS=free_address())
    analysis = analyze(server.client, WRONG_TRIAL, find_brands=True)
    result = analysis.results["pasted"]
    assert (analysis.status, result.brand_mentioned, result.has_brands) == (ANALYSIS_STATUS_COMPLETED, True, False)
    assert sum("judgment service" in warning for warning in result.warnings) == 2

    server.kill()
    retried = serve().client.reanalyze(ReanalyzeRequest(id=analysis.id, find_brands=True))
    assert (verdicts(retried), list(retried.results["pasted"].warnings)) == (["CONTRADICTED"], [])
