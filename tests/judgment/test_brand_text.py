"""The brand finder's rules that need no model: particles, spellings, and what each clause is about."""

import re

import pytest

from citeproof_judgment.brands.attribution import attribute
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.grouping import group_names
from citeproof_judgment.brands.layout import Layout, Span, plain
from citeproof_judgment.brands.mentions import add_mentions, mentions_by_segment
from citeproof_judgment.brands.names import Name
from citeproof_judgment.brands.particles import Stems


@pytest.mark.parametrize(
    ("text", "name"),
    [
        pytest.param("한빛화재는 빠릅니다.", "한빛화재", id="a particle"),
        pytest.param("한빛은행에서는 됩니다.", "한빛은행", id="two particles"),
        pytest.param("Notion은 편합니다.", "Notion", id="after Latin letters"),
        pytest.param("도그렐라는 비쌉니다.", "도그렐라", id="the usual particle"),
        pytest.param("도담이라는 업체입니다.", "도담", id="called"),
        pytest.param("플러스라는 업체입니다.", "플러스", id="called, after a vowel"),
        pytest.param("**서울안과** 추천", "서울안과", id="standing alone"),
        pytest.param("서울안과 추천. 서울안과는 큽니다.", "서울안과", id="shown by another use"),
        pytest.param("토스증권을, 또는", "토스증권", id="a particle before a comma"),
    ],
)
def test_a_name_ends_before_its_particles(text, name):
    layout = Layout(text)
    assert layout.text(Stems(layout).of(layout.words[0])) == name


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        pytest.param("<Acme/ Solo> and <Acme/ Duo>", ["Acme"], id="two products"),
        pytest.param("<Harlow Desk/>, or <Harlow/>", ["Harlow"], id="a short form"),
        pytest.param("<Blue Harbor/> and <Blue Ridge/>", ["Blue Harbor", "Blue Ridge"], id="an ordinary first word"),
        pytest.param("<Acme/ Solo> is new. <Solo/> is cheap.", ["Acme Solo"], id="a product alone"),
        pytest.param("<Solo/> by <Acme/>", ["Acme"], id="its maker"),
        pytest.param("<North Line/> (<NL/>)", ["North Line"], id="initials"),
        pytest.param("<모르벤/>(<Morven/>)", ["모르벤"], id="two scripts"),
        pytest.param("<다온손해보험/>과 <다온손보/>", ["다온손해보험"], id="a Korean abbreviation"),
        pytest.param("<한빛화재/>와 <한빛생명/>", ["한빛화재", "한빛생명"], id="two companies of a group"),
    ],
)
def test_spellings_of_one_brand_are_merged(marked, expected):
    """Each name is marked as <brand/ product>."""
    layout = Layout(re.sub("[</>]", "", marked))
    names = []
    for number, found in enumerate(re.finditer("<(.*?)/(.*?)>", marked)):
        start = found.start() - len("</>") * number
        head_end = start + len(found[1])
        names.append(Name(Span(start, head_end + len(found[2])), Span(start, head_end)))
    assert [brand.names[0] for brand in group_names(layout, names, [])] == expected


@pytest.mark.parametrize(
    ("answer", "about_acme"),
    [
        pytest.param("Acme is quick, but Orbis is slow.", ["Acme is quick"], id="clauses"),
        pytest.param("Orbis is old. Acme is new. It is quick.", ["Acme is new.", "It is quick."], id="a pronoun"),
        pytest.param("Acme는 빠르지만 Orbis는 느립니다. 비쌉니다.", ["Acme는 빠르지만"], id="no subject"),
        pytest.param("## Acme\nQuick.\n## Orbis\nSlow.", ["Acme", "Quick."], id="headings"),
        pytest.param("- Orbis\n  - Slow\n- Acme\n  - Quick", ["Acme", "Quick"], id="nested items"),
        pytest.param("| A | B |\n|-|-|\n| Acme | Quick |\n| Orbis | Slow |", ["Acme", "Quick"], id="rows"),
        pytest.param("| | Orbis | Acme |\n|-|-|-|\n| Speed | Slow | Quick |", ["Acme", "Quick"], id="columns"),
        pytest.param(
            "- Acme: It syncs with Orbis. Quick.", ["Acme: It syncs with Orbis.", "Quick."], id="a name in passing"
        ),
        pytest.param(
            "Try Acme or Orbis. The latter is slow. The former is quick.",
            ["Try Acme or Orbis.", "The former is quick."],
            id="the former",
        ),
    ],
)
def test_a_clause_goes_to_the_brand_that_it_is_about(answer, about_acme):
    layout = Layout(answer)
    acme, orbis = Brand(["Acme"]), Brand(["Orbis"])
    add_mentions(layout, [acme, orbis])
    remarks = attribute(layout, mentions_by_segment(layout, [acme, orbis]))[acme]
    assert [plain(layout.text(remark.span)) for remark in remarks] == about_acme
