import pytest

from citeproof_judgment.local.facts.matters import is_other_matter


@pytest.mark.parametrize(
    ("claim", "fact", "expected"),
    [
        pytest.param("It has an iPhone app.", "It has no Android app.", True, id="another name before a noun"),
        pytest.param("It has an Android app.", "It has no Android app.", False, id="the same name"),
        pytest.param("It provides support.", "We offer no support.", False, id="another verb"),
        pytest.param("보장 기간은 30년입니다.", "납입 기간은 20년입니다.", True, id="another Korean noun"),
        pytest.param("암보험 납입 기간은 10년입니다.", "납입 기간: 20년", False, id="a longer Korean phrase"),
        pytest.param("2005년에 설립되었습니다.", "1998년에 설립되었습니다.", False, id="a Korean unit"),
        pytest.param("Savers earn 4%.", "Accounts earn 3%.", False, id="a capital that opens a sentence"),
        pytest.param("It costs $144 per year.", "It costs $12 per month.", True, id="another period"),
        pytest.param("It costs $8 a month.", "Monthly price, Solo: $12/mo", False, id="the same period"),
        pytest.param("It is $8 a month, paid annually.", "Annual billing: $10/month", False, id="both periods"),
        pytest.param("연 36만 원입니다.", "월 보험료: 3만 원", True, id="another period in Korean"),
    ],
)
def test_other_matters(claim, fact, expected):
    assert is_other_matter(claim, fact) == expected
