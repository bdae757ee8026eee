"""Figures among all brands, and the origins of wrong facts, from what the judgment service found."""

import re

import pytest

from citeproof.citation.v1.citation_pb2 import ScoreRequest, Targets
from citeproof.gateway.v1 import brand_pb2 as brands
from citeproof.gateway.v1 import judgment_pb2 as verdicts
from citeproof.gateway.v1.analysis_pb2 import Competitor
from citeproof.judgment.v1.judgment_pb2 import CheckedFacts, FoundBrand, FoundBrands, JudgedAnswer, Range
from citeproof.provider.v1.provider_pb2 import Answer, Source
from citeproof_citation.brands.merging import merge_spellings
from citeproof_citation.figures import score
from citeproof_citation.rivals import distinct_rivals

TEXT = "Pick Copper Sky Solar or Voltanza. Copper Sky is quick. Avoid Heliora."
MINE, RIVAL, OTHER = brands.BRAND_KIND_MINE, brands.BRAND_KIND_RIVAL, brands.BRAND_KIND_OTHER


def found(text, *rows):
    """Return an answer's brands. Each row is a stance and the brand's spellings, the longest first."""
    return FoundBrands(
        brands=[
            FoundBrand(
                names=names,
                stance=stance,
                mentions=[Range(start=at.start(), end=at.end()) for at in re.finditer("|".join(names), text)],
            )
            for stance, *names in rows
        ]
    )


FOUND = found(
    TEXT,
    (brands.STANCE_RECOMMENDED, "Copper Sky Solar", "Copper Sky"),
    (brands.STANCE_NEUTRAL, "Voltanza"),
    (brands.STANCE_WARNED, "Heliora"),
)


def scored(texts, found_brands, **targets):
    answers = [Answer(engine=engine, text=text) for engine, text in texts.items()]
    return score(ScoreRequest(targets=Targets(**targets), answers=answers, found_brands=found_brands)).figures


def rows(result):
    return [(brand.name, brand.kind, brand.rank, brand.mention_count) for brand in result.brands]


def test_rank_and_share_among_all_brands_leave_the_listed_figures_alone():
    analysis = scored({"one": TEXT}, {"one": FOUND}, my_brand="Heliora")
    result = analysis.results["one"]
    assert rows(result) == [("Copper Sky Solar", OTHER, 1, 2), ("Voltanza", OTHER, 2, 1), ("Heliora", MINE, 3, 1)]
    assert (result.brand_rank, analysis.summary.share_of_voice) == (1, 100)
    assert (result.overall_rank, result.overall_share_of_voice) == (3, 25)
    assert (analysis.summary.brand_count, analysis.summary.brand_warned_against_by) == (3, ["one"])


def test_a_brand_that_is_listed_later_keeps_its_stance_and_its_short_form():
    rivals = [Competitor(name="copper sky solar")]
    first = scored({"one": TEXT}, {"one": FOUND}, my_brand="Heliora", competitors=rivals).results["one"].brands[0]
    assert (first.name, first.listed_as, first.kind) == ("Copper Sky Solar", "copper sky solar", RIVAL)
    assert (first.mention_count, first.stance) == (2, brands.STANCE_RECOMMENDED)


def test_a_listed_brand_that_was_missed_is_ranked_without_a_stance():
    missed = found(TEXT, (brands.STANCE_NEUTRAL, "Voltanza"))
    result = scored({"one": TEXT}, {"one": missed}, my_brand="Heliora").results["one"]
    assert (result.overall_rank, result.brands[1].stance) == (2, brands.STANCE_UNSPECIFIED)


def test_a_dismissed_name_is_in_no_figure():
    result = scored(
        {"one": TEXT}, {"one": FOUND}, my_brand="Heliora", dismissed_brands=["COPPER SKY SOLAR, Inc."]
    ).results
    assert (result["one"].overall_rank, result["one"].overall_share_of_voice) == (2, 50)


def test_an_answer_that_was_not_read_is_in_no_overall_figure():
    texts = {"one": TEXT, "two": "Heliora, Heliora.", "three": "VOLTANZA is fine."}
    found_brands = {
        "one": FOUND,
        "two": FoundBrands(has_failed=True),
        "three": found(texts["three"], (brands.STANCE_RECOMMENDED, "VOLTANZA")),
    }
    analysis = scored(texts, found_brands, my_brand="Heliora")
    assert (analysis.summary.answers_with_brands, analysis.summary.overall_share_of_voice) == (2, 20)
    assert not analysis.results["two"].HasField("overall_share_of_voice")
    assert (analysis.results["three"].overall_share_of_voice, analysis.results["three"].overall_rank) == (0, 0)
    others = [(list(brand.mentioned_by), list(brand.recommended_by)) for brand in analysis.other_brands]
    assert others == [(["one", "three"], ["three"]), (["one"], ["one"])]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        pytest.param([("Acme",), ("ACME, Inc.",)], ["Acme"], id="case and legal form"),
        pytest.param([("한빛 화재",), ("한빛화재",)], ["한빛화재"], id="Korean spacing"),
        pytest.param([("Copper Sky Solar",), ("Copper Sky",), ("Copper",)], ["Copper"], id="short forms"),
        pytest.param([("셀로아", "Celloa"), ("Celloa",)], ["셀로아"], id="a gloss"),
        pytest.param([("셀로아", "Celloa"), ("Celloa", "셀로아")], ["셀로아"], id="each glosses the other"),
        pytest.param(
            [("Copper Sky",), ("Copper Leaf",), ("Copper",)], ["Copper", "Copper Leaf", "Copper Sky"], id="ambiguous"
        ),
        pytest.param([("한빛화재", "한빛"), ("한빛생명", "한빛")], ["한빛생명", "한빛화재"], id="a shared short form"),
        pytest.param([("Plan",), ("Planwick",)], ["Plan", "Planwick"], id="part of a word"),
    ],
)
def test_merging_spellings(entries, expected):
    for order in (entries, entries[::-1]):
        assert sorted(brand.name for brand in merge_spellings(dict.fromkeys(order, 1))) == expected


def test_a_rival_given_twice_with_two_sites_is_one_rival_with_both():
    twice = [Competitor(name="Nuri", domain="nuri.example"), Competitor(name="NURI", domain="blog.naver.com/nuri")]
    [rival] = distinct_rivals(Targets(competitors=twice)).rivals
    assert (rival.domain, rival.other_domains) == ("nuri.example", ["blog.naver.com/nuri"])


def test_a_page_on_two_of_my_sites_is_one_citation():
    answer = Answer(engine="one", text="Words.", sources=[Source(url="https://help.hanbit.example/a", cited=True)])
    targets = Targets(my_domain="hanbit.example", other_domains=["help.hanbit.example", "www.hanbit.example"])
    assert score(ScoreRequest(targets=targets, answers=[answer])).figures.results["one"].my_domain_positions == [1]


WRONG = "Heliora costs $8."
URLS = ["https://news.example/a", "https://help.heliora-direct.example/b"]


def fact_check(check, verified=None, brand="Heliora"):
    """Return the result of an answer with one wrong statement, which cites a third party and then the user."""
    statement = verdicts.Statement(end=len(WRONG), text=WRONG, words=WRONG, citation_positions=[1, 2])
    checked = verdicts.Statement(fact_check=verdicts.FactCheck(verdict=verdicts.VERDICT_CONTRADICTED, **check))
    checked.MergeFrom(statement)
    request = ScoreRequest(
        targets=Targets(my_brand=brand, my_domain="heliora.example", other_domains=["heliora-direct.example"]),
        answers=[Answer(engine="one", text=WRONG, sources=[Source(url=url, cited=True) for url in URLS])],
        checked_facts={"one": CheckedFacts(statements=[checked])},
    )
    if verified:
        statement.MergeFrom(verdicts.Statement(**verified))
        request.judged["one"].CopyFrom(JudgedAnswer(statements=[statement]))
    return score(request).figures


def said_by(*urls):
    return {"origin": verdicts.ORIGIN_THIRD_PARTY, "pages": [verdicts.SpreadingPage(url=url) for url in urls]}


@pytest.mark.parametrize(
    ("check", "verified", "origin"),
    [
        pytest.param(said_by(URLS[0]), None, "THIRD_PARTY", id="someone else says it"),
        pytest.param(said_by(*URLS), None, "OWN_PAGE", id="my page outranks theirs"),
        pytest.param({}, None, "UNTRACED", id="no page was read"),
        pytest.param({}, {"verdict": "VERDICT_ENTAIL", "source_url": URLS[1]}, "OWN_PAGE", id="an earlier verdict"),
        pytest.param({}, {"verdict": "VERDICT_NOT_FOUND", "pages_read": 2}, "ENGINE", id="all were read earlier"),
        pytest.param({}, {"verdict": "VERDICT_NOT_FOUND", "pages_read": 1}, "UNTRACED", id="one was not read"),
        pytest.param(
            {}, {"verdict": "VERDICT_NOT_FOUND", "pages_read": 2, "score": 0.45}, "UNTRACED", id="nearly said"
        ),
        pytest.param({}, {"verdict": "VERDICT_PARTIAL", "pages_read": 2}, "UNTRACED", id="a part was supported"),
    ],
)
def test_origins(check, verified, origin):
    [statement] = fact_check(check, verified).results["one"].statements
    assert verdicts.Origin.Name(statement.fact_check.origin) == f"ORIGIN_{origin}"


def test_fact_checks_alone_are_no_verification():
    analysis = fact_check({})
    assert (analysis.results["one"].has_only_fact_checks, analysis.summary.statement_count) == (True, 0)
    assert not analysis.summary.HasField("citation_recall")
    assert [(count.verdict, count.count) for count in analysis.summary.fact_counts] == [
        (verdicts.VERDICT_CONTRADICTED, 1)
    ]


def test_a_fact_check_for_another_brand_is_not_shown():
    assert not fact_check({}, brand="Voltanza").results["one"].statements
