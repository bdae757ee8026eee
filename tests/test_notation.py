"""Brands and rivals as people type them."""

import pytest

from citeproof import Competitor, InvalidArgument
from citeproof_app.notation import arguments
from citeproof_app.notation.fields import Ambiguous, Fields, fields_of, read_rival
from citeproof_app.notation.pasted import spread

NURI = Competitor(name="누리생명", domain="nuri.example")
GARAM = Competitor(name="가람손해보험", domain="garam.example")


def rival(name="", domain="", *aliases):
    return Competitor(name=name, domain=domain, aliases=aliases)


def in_row(*fields):
    return [read_rival(row) for row in spread(Fields(*fields))]


@pytest.mark.parametrize(
    "typed",
    [
        "누리생명=nuri.example",
        "누리생명 nuri.example",
        "누리생명\tnuri.example",
        "\t누리생명\t\tnuri.example\t\r\n",
        "누리생명: nuri.example",
        "누리생명:nuri.example",
        "누리생명, nuri.example",
        "누리생명,nuri.example,",
        "누리생명;nuri.example",
        "누리생명 - nuri.example",
        "누리생명 → nuri.example",
        "누리생명 -> nuri.example",
        "누리생명 / nuri.example",
        "누리생명/nuri.example",
        "| 누리생명 | nuri.example |",
        "누리생명 (nuri.example)",
        "누리생명(nuri.example)",
        "누리생명 <nuri.example>",
        "[누리생명](nuri.example)",
        "누리생명 nuri.example.",
        "누리생명：nuri.example",
        "누리생명＝nuri.example",
        "누리생명（nuri.example）",
        "누리생명\u3000ｎｕｒｉ．ｅｘａｍｐｌｅ",
        "\ufeff누리생명\u00a0nuri.example\u200b",
        "nuri.example 누리생명",
        "nuri.example\t누리생명",
        "nuri.example: 누리생명",
        "nuri.example (누리생명)",
        "nuri.example=누리생명",
        '"누리생명" nuri.example',
        '"누리생명","nuri.example"',
        '"누리생명"="nuri.example"',
        '"누리생명 nuri.example',
        '누리생명 nuri.example"',
        "“누리생명” nuri.example",
        "'누리생명', 'nuri.example'",
        "'누리생명 nuri.example'",
        '"누리생명=nuri.example"',
        "'누리생명=nuri.example'",
        "- 누리생명 nuri.example",
        "1\t누리생명\tnuri.example",
    ],
)
def test_a_name_and_a_site_however_they_are_joined(typed):
    assert arguments.rivals([typed]) == [NURI]


@pytest.mark.parametrize(
    "name",
    [
        "Acme, Inc.",
        "Bain & Company, Inc.",
        "Samsung Electronics Co., Ltd.",
        "Samsung Co.,Ltd",
        "Wells Fargo Bank, N.A.",
        "Amazon.com, Inc.",
        "monday.com Ltd.",
        "Trip.com Group",
        "Johnson & Johnson",
        "J.P. Morgan",
        "J.Crew",
        "Dr.Martens",
        "Node.js",
        "Re:Work",
        "AC/DC",
        "Novo Nordisk A/S",
        "10,000 Coffees",
        "7-Eleven",
        "1. FC Köln",
        "Yahoo!",
        "Lands' End",
        "Dunkin'",
        'Toys "R" Us',
        "(주)한빛",
        "한빛(주)",
        "ルイ・ヴィトン",
        "Brand",
    ],
)
def test_a_real_name_stays_whole(name):
    assert arguments.rivals([name]) == [rival(name)]
    assert arguments.own_brand(Fields(name)) == rival(name)
    for typed in (f"{name}=a.example", f"{name} a.example", f"{name} (a.example)", f"a.example\t{name}"):
        assert arguments.rivals([typed]) == [rival(name, "a.example")]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("누리생명, Nuri=nuri.example/a?b=c", rival("누리생명", "nuri.example/a?b=c", "Nuri")),
        ("누리생명、누리 =", rival("누리생명", "", "누리")),
        ("Procter/Gamble=pg.example", rival("Procter/Gamble", "pg.example")),
        ("누리생명\tnuri.example\t35%", rival("누리생명", "nuri.example")),
        ("=nuri.example", rival("", "nuri.example")),
        ("Nuri=https://a.example/x,y", rival("Nuri", "https://a.example/x,y")),
        ("Acme (UK)=acme.example", rival("Acme (UK)", "acme.example")),
        ("Booking.com", rival("Booking.com", "Booking.com")),
        ("monday.com", rival("monday.com", "monday.com")),
        ("monday.com=monday.com", rival("monday.com", "monday.com")),
        ("Monday.com monday.com", rival("Monday.com", "monday.com")),
        ("Booking.com (booking.com)", rival("Booking.com", "booking.com")),
        ("Booking.com: https://www.booking.com", rival("Booking.com", "https://www.booking.com")),
        ("booking.com\tBooking.com", rival("Booking.com", "booking.com")),
        ("https://www.booking.com\tBooking.com", rival("Booking.com", "https://www.booking.com")),
        ("누리생명 Nuri.example", rival("누리생명", "Nuri.example")),
        ("Nuri.example 누리생명", rival("누리생명", "Nuri.example")),
        ("누리생명 누리.한국", rival("누리생명", "누리.한국")),
        ("https://blog.naver.com/nuri?x=1", rival("", "https://blog.naver.com/nuri?x=1")),
        ("https://a.example/?q=x+y&a[]=1", rival("", "https://a.example/?q=x+y&a[]=1")),
        ("누리 https://blog.naver.com/nuri?x=1", rival("누리", "https://blog.naver.com/nuri?x=1")),
        ("Nuri (https://a.example/Nuri_(insurer))", rival("Nuri", "https://a.example/Nuri_(insurer)")),
        ('"Dewey, Howe"', rival("Dewey, Howe")),
        ('"Dewey, Howe"\tdewey.example', rival("Dewey, Howe", "dewey.example")),
        ('"Dewey, Howe", Dewey = dewey.example', rival("Dewey, Howe", "dewey.example", "Dewey")),
        ('"E=MC2"', rival("E=MC2")),
        ("누리생명\tnuri.example\t누리, Nuri", rival("누리생명", "nuri.example", "누리", "Nuri")),
    ],
)
def test_other_ways_to_write_a_rival(typed, expected):
    assert arguments.rivals([typed]) == [expected]


@pytest.mark.parametrize(
    "typed",
    [
        *(
            f"누리생명{separator}가람손해보험"
            for separator in (", ", ",", "，", "、", "; ", "/", " / ", "·", "\t", "|")
        ),
        "Geico/Allstate",
        "Geico · Allstate",
        "Expedia, Booking.com",
        "Acme, Inc., Globex, Inc.",
        "Acme, Costco",
        "Acme, Co-op",
        '"Geico" "Allstate"',
        "누리생명(Nuri)",
        "누리생명, 가람손해보험 garam.example",
    ],
)
def test_what_may_be_several_rivals_is_refused_with_a_way_to_write_one(typed):
    with pytest.raises(InvalidArgument, match=r"looks like several names\. Give each rival separately") as refusal:
        arguments.rivals([typed])
    example = str(refusal.value).partition("or write '")[2].partition("' for one")[0]
    [one] = arguments.rivals([example])
    assert len(one.aliases) == 1


@pytest.mark.parametrize(
    "typed",
    [
        "nuri.example, garam.example",
        "nuri.example\tgaram.example",
        "누리생명 nuri.example 가람손해보험 garam.example",
        "누리생명=nuri.example, 가람손해보험=garam.example",
    ],
)
def test_sites_that_may_be_of_several_rivals_are_refused(typed):
    with pytest.raises(InvalidArgument, match=r"'nuri.example' and 'garam.example' are two sites"):
        arguments.rivals([typed])


@pytest.mark.parametrize(
    "pasted",
    [
        "누리생명 = nuri.example\n\n가람손해보험: garam.example\n",
        "누리생명\tnuri.example\r\n가람손해보험\tgaram.example\r\n",
        "nuri.example\t누리생명\ngaram.example\t가람손해보험",
        "경쟁사\t도메인\n누리생명\tnuri.example\n가람손해보험\tgaram.example",
        "No\tWebsite URL\tNotes\tCompany name\n1\tnuri.example\tcheap\t누리생명\n2\tgaram.example\t\t가람손해보험",
        "name,site\n누리생명,nuri.example\n가람손해보험,garam.example",
        "Competitors:\n1. 누리생명 (nuri.example)\n2. 가람손해보험 (garam.example)",
        "| Name | Site |\n|---|---|\n| 누리생명 | nuri.example |\n| 가람손해보험 | garam.example |",
        '"누리생명\tnuri.example\n가람손해보험\tgaram.example',
    ],
)
def test_a_paste_is_spread_from_the_field_of_the_name_or_the_site(pasted):
    assert in_row(pasted) == [NURI, GARAM]
    assert in_row("", pasted) == [NURI, GARAM]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        pytest.param(("", " ", "\n"), [], id="blank"),
        pytest.param(("nuri.example", "누리생명"), [NURI], id="swapped"),
        pytest.param(("", "누리생명 nuri.example"), [NURI], id="both in the site's field"),
        pytest.param(("누리생명", '"nuri.example",'), [NURI], id="stray marks around the site"),
        pytest.param(("누리생명\n가람손해보험", "nuri.example\ngaram.example"), [NURI, GARAM], id="two columns"),
        pytest.param(("monday.com", "monday.com/crm"), [rival("monday.com", "monday.com/crm")], id="named as a site"),
        pytest.param(("A", "", "B; C、D\nE / F"), [rival("A", "", *"BCDEF")], id="other names"),
        pytest.param(
            ('Name\tOther names\nNuri\t"누리\n누리생명"',),
            [rival("Nuri", "", "누리", "누리생명")],
            id="lines in a cell",
        ),
    ],
)
def test_a_rows_fields(fields, expected):
    assert in_row(*fields) == expected


@pytest.mark.parametrize(
    ("fields", "at_fault"),
    [
        (("누리생명, 누리", "nuri.example"), "name"),
        (("누리생명\n가람손해보험", "nuri.example"), "name"),
        (("누리생명 garam.example", "nuri.example"), "name"),
        (("", "nuri.example garam.example"), "site"),
        (("누리생명", "nuri.example 가람 garam.example"), "site"),
        (("누리생명", "nuri.example", "누리\tgaram.example\n가람"), "other_names"),
    ],
)
def test_an_ambiguous_row_names_the_field_at_fault(fields, at_fault):
    with pytest.raises(Ambiguous) as refusal:
        in_row(*fields)
    assert refusal.value.field == at_fault


@pytest.mark.parametrize("name", ["Dewey, Howe", "A / B", "Acme (UK)", "monday.com CRM", "E=MC2", "Acme, Inc."])
def test_a_stored_name_is_shown_so_that_it_reads_back(name):
    stored = rival(name, "a.example", name, "Other")
    assert in_row(*fields_of(stored)) == [stored]


@pytest.mark.parametrize(
    "fields",
    [
        ("누리생명=nuri.example,blog.naver.com/nuri",),
        ("누리생명 = nuri.example; blog.naver.com/nuri; nuri.example",),
        ("누리생명 (nuri.example, blog.naver.com/nuri)",),
        ("누리생명\tnuri.example\tblog.naver.com/nuri",),
        ('Name\tSites\n누리생명\t"nuri.example\nblog.naver.com/nuri"',),
        ("누리생명", "nuri.example blog.naver.com/nuri"),
        ("누리생명", "nuri.example\nblog.naver.com/nuri"),
    ],
)
def test_a_rival_may_have_several_sites(fields):
    expected = Competitor(name="누리생명", domain="nuri.example", other_domains=["blog.naver.com/nuri"])
    assert in_row(*fields) == [expected]
    assert in_row(*fields_of(expected)) == [expected]


def test_the_first_of_the_users_sites_is_the_main_one():
    mine = arguments.own_brand(Fields(site="Nuri.example, https://a.example/x,y, blog.nuri.example"))
    assert mine == Competitor(domain="Nuri.example", other_domains=["https://a.example/x,y", "blog.nuri.example"])


def test_the_users_brand():
    assert arguments.own_brand(Fields("누리생명 (nuri.example)")) == NURI
    assert arguments.own_brand(Fields("Monday.com")) == rival("Monday.com")
    with pytest.raises(InvalidArgument, match="Give '한빛화재' as the brand, and the rest as its other names"):
        arguments.own_brand(Fields("한빛화재, 한빛"))
    assert arguments.own_brand_from_list("한빛화재, 한빛", "a.example") == rival("한빛화재", "a.example", "한빛")


def test_a_table_with_no_sites_gives_only_its_column_of_names():
    pasted = "순위\t경쟁사\t점유율\n1\t누리생명\t30%\n2\t가람손해보험\t20%"
    assert arguments.rivals([pasted]) == [rival("누리생명"), rival("가람손해보험")]
