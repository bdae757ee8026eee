"""FindBrands over gRPC, with the real model and a scripted LLM. All answers are made up."""

import re

import pytest
import pytest_asyncio

from citeproof.gateway.v1.brand_pb2 import Stance
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LLM, JUDGE_LOCAL
from citeproof.judgment.v1.judgment_pb2 import FindBrandsRequest, Range, Terms
from citeproof.judgment.v1.judgment_pb2_grpc import JudgmentServiceStub
from citeproof_app.launch.stack import internal_service, internal_services
from citeproof_common.runtime.peer import Peer
from citeproof_judgment.brands.finding import MAX_CHARACTERS
from citeproof_judgment.models.runner import ModelRunner
from tests.support.llm import PATH, asked, llm_settings, said

pytestmark = pytest.mark.asyncio(loop_scope="module")

INSURERS = """Here are the main pet insurers:

1. **Pawsure** is the best choice for most owners. It pays claims within two days.[1]
2. **Tailwind Mutual** sells three plans in Ohio.
3. **Furlong** is not recommended. Its support is slow, and it denies many claims.[2]

I couldn't find any information about Barkwell. According to Pet Owner Weekly, premiums rose in Texas.

[1] Insurance Digest https://digest.example/pets
[2] Claims Watch https://watch.example/furlong"""
INSURERS_KO = """펫보험은 **누리화재**를 가장 추천합니다. 보험금 지급이 빠릅니다.

가람손해보험(Garam)은 세 가지 상품을 판매합니다.

다온생명은 피하시는 것이 좋습니다. 고객센터 연결이 어렵습니다.

별하보험에 대한 정보는 찾지 못했습니다. 분쟁은 금융감독원에 신청하세요."""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def judgment(fake_web, tmp_path_factory, models):
    settings = fake_web.settings() | llm_settings(fake_web) | {"CITEPROOF_HOME": str(tmp_path_factory.mktemp("home"))}
    async with internal_services(settings, internal_service) as with_addresses:
        peer = Peer("judgment", with_addresses, JudgmentServiceStub)
        yield peer
        await peer.close()


async def find(judgment, answer, *listed, question="best pet insurance", judge=JUDGE_LOCAL):
    request = FindBrandsRequest(terms=Terms(judge=judge, workspace="default"), answer=answer, question=question)
    for name in listed:
        places = re.finditer(re.escape(name), answer)
        request.listed.add(names=[name], mentions=[Range(start=place.start(), end=place.end()) for place in places])
    return (await judgment.call(judgment.rpc.FindBrands, request, 600)).found


def stances(found):
    return [(brand.names[0], Stance.Name(brand.stance).removeprefix("STANCE_")) for brand in found.brands]


def texts(answer, ranges):
    return [answer[place.start : place.end] for place in ranges]


def item(*names, stance="NEUTRAL", quote="", reasons_for=(), reasons_against=()):
    reasons = {"reasons_for": reasons_for, "reasons_against": reasons_against}
    return {"names": names, "stance": stance, "quote": quote, **reasons}


async def test_english_brands_with_their_stances_quotes_and_reasons(judgment):
    found = await find(judgment, INSURERS, "Barkwell", "Absent")
    assert stances(found) == [
        ("Pawsure", "RECOMMENDED"),
        ("Tailwind Mutual", "NEUTRAL"),
        ("Furlong", "WARNED"),
        ("Barkwell", "UNKNOWN"),
    ]
    pawsure, _, furlong, _ = found.brands
    assert "is not recommended" in texts(INSURERS, [furlong.quote])[0]
    assert texts(INSURERS, pawsure.reasons_for) == ["It pays claims within two days"]
    assert texts(INSURERS, furlong.reasons_against)[0] == "Its support is slow"
    assert (list(found.warnings), found.HasField("cost_usd")) == ([], False)


@pytest.mark.parametrize(
    ("answer", "brand", "reason"),
    [
        pytest.param("Avoid Furlong because it is expensive.", "Furlong", "it is expensive", id="English"),
        pytest.param("다온생명은 고객 응대가 느려서 추천하지 않습니다.", "다온생명", "고객 응대가 느려서", id="Korean"),
    ],
)
async def test_a_reason_in_the_same_clause_as_its_verdict(judgment, answer, brand, reason):
    [found] = (await find(judgment, answer, brand)).brands
    assert texts(answer, found.reasons_against) == [reason]


async def test_korean_brands_have_no_particles_and_own_the_sentences_without_a_subject(judgment):
    found = await find(judgment, INSURERS_KO, "별하보험", question="펫보험 추천")
    assert stances(found) == [
        ("누리화재", "RECOMMENDED"),
        ("가람손해보험", "NEUTRAL"),
        ("다온생명", "WARNED"),
        ("별하보험", "UNKNOWN"),
    ]
    assert texts(INSURERS_KO, found.brands[1].mentions) == ["가람손해보험", "Garam"]
    assert texts(INSURERS_KO, found.brands[2].reasons_against) == ["고객센터 연결이 어렵습니다"]


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param("", id="empty"),
        pytest.param("[1] ** | -", id="only marks"),
        pytest.param("```python\nPawsure()\n```", id="only code"),
        pytest.param("**Lisbon** is sunny.\n\n- **Wind Speed:** 9 km/h\n- **Air Quality:** Good", id="labels"),
        pytest.param("**대기 기간**과 **자기부담금**을 확인하세요. 한국소비자원 자료입니다.", id="Korean labels"),
    ],
)
async def test_an_answer_without_brands_has_none(judgment, answer):
    assert not (await find(judgment, answer)).brands


async def test_a_brands_plans_are_not_brands_but_an_alternative_is(judgment):
    answer = """Marlowick has three plans:

- **Acorn** costs $5 a month.
- **Oak** costs $12 and adds reports.
- **Canopy** costs $30.

A cheaper alternative is Tessaro, which charges $4."""
    found = await find(judgment, answer, "Marlowick", question="How much is Marlowick?")
    assert [brand.names[0] for brand in found.brands] == ["Marlowick", "Tessaro"]


@pytest.mark.parametrize(
    ("heading", "is_warning"),
    [
        pytest.param("A made-up example: no engine wrote it, and these companies do not exist", False, id="disclaimer"),
        pytest.param("Ones to avoid", True, id="warning"),
    ],
)
async def test_only_a_heading_that_warns_counts_against_the_brands_under_it(judgment, heading, is_warning):
    answer = f"# {heading}\n\n- Quillbill joins invoices and time tracking.\n- Ledgermoss handles tax in 40 countries."
    found = await find(judgment, answer, question="invoicing software")
    warned = [(name, stance == "WARNED") for name, stance in stances(found)]
    assert warned == [("Quillbill", is_warning), ("Ledgermoss", is_warning)]


async def test_plain_facts_do_not_water_down_a_warning(judgment):
    answer = "한빛화재는 2001년에 설립됐습니다.\n\n한빛화재는 추천하지 않습니다."
    assert stances(await find(judgment, answer, "한빛화재", question="암보험")) == [("한빛화재", "WARNED")]


async def test_a_huge_answer_is_read_in_part_and_keeps_its_listed_brands(judgment):
    answer = "Avoid Furlong.\n" + "\n" * MAX_CHARACTERS + "Pawsure is the best. " * 50_000
    found = await find(judgment, answer, "Furlong", "Pawsure")
    assert stances(found) == [("Furlong", "WARNED"), ("Pawsure", "NEUTRAL")]
    assert len(found.brands[1].mentions) == 50_000
    assert list(found.warnings) == ["Only the first 30,000 characters of the answer were read for brands and stance."]


async def test_only_what_the_llm_found_in_the_prose_is_kept(judgment, web):
    reply = [
        item("pawsure", "Pawsure Gold", stance="recommended", quote="Pawsure is the best choice for most owners."),
        item("Furlong", stance="WARNED", quote="Furlong is a fraud.", reasons_against=["support is slow", "it lies"]),
        item("Furlong", stance="RECOMMENDED"),
        item("Invented"),
        item("Insurance Digest"),
        item("Tail"),
    ]
    web.script(PATH, said({"brands": reply}))
    found = await find(judgment, INSURERS, "Barkwell", judge=JUDGE_LLM)
    # The LLM left Barkwell out, so the local model read its stance.
    assert stances(found) == [("Pawsure", "RECOMMENDED"), ("Furlong", "WARNED"), ("Barkwell", "UNKNOWN")]
    pawsure, furlong, _ = found.brands
    assert list(pawsure.names) == ["Pawsure"]
    assert texts(INSURERS, [pawsure.quote, furlong.quote]) == [
        "**Pawsure** is the best choice for most owners.",
        "**Furlong** is not recommended.",
    ]
    assert texts(INSURERS, furlong.reasons_against) == ["support is slow"]
    assert found.cost_usd > 0
    [(system, user)] = asked(web)
    assert ("Pawsure" in system["content"], "Pawsure" in user["content"]) == (False, True)


async def test_the_llms_names_lose_their_particles_and_join_a_listed_brand(judgment, web):
    reply = [item("다온생명은", stance="WARNED"), item("Garam", "가람손해보험", stance="RECOMMENDED")]
    web.script(PATH, said({"brands": reply}))
    found = await find(judgment, INSURERS_KO, "가람손해보험", judge=JUDGE_LLM)
    assert stances(found) == [("가람손해보험", "RECOMMENDED"), ("다온생명", "WARNED")]
    assert len(found.brands[0].mentions) == 2


async def test_the_local_model_takes_over_when_the_llm_fails(judgment, web):
    web.script(PATH, said("Trust me."))
    found = await find(judgment, INSURERS, judge=JUDGE_LLM)
    assert ("Furlong", "WARNED") in stances(found)
    [warning] = found.warnings
    assert warning.endswith("The local judge was used in its place.")
    assert found.cost_usd > 0


async def test_without_the_local_model_a_failed_llm_finds_nothing_and_its_cost_counts(judgment, web, monkeypatch):
    monkeypatch.setattr(ModelRunner, "can_find_brands", lambda _: False)
    web.script(PATH, said("Trust me."))
    found = await find(judgment, INSURERS, judge=JUDGE_LLM)
    assert (found.has_failed, list(found.brands)) == (True, [])
    [warning] = found.warnings
    assert "citeproof models pull" in warning
    assert found.cost_usd > 0
