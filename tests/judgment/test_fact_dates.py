import pytest

from citeproof_judgment.documents.files import read_text
from citeproof_judgment.facts.dating import start_dates
from citeproof_judgment.facts.editions import edition_index
from citeproof_judgment.pipeline.index import Index

TABLE = "| Plan | Price | Valid from |\n|---|---|---|\n| Solo | $8 | 2030-01-01 |\n| Solo | $12 | 2031-03-01 |\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("Solo costs $8. From 1 March 2031, it costs $12.", "2031-03-01", id="a sentence"),
        pytest.param("From 1 March 2031, Solo costs $8. Crew costs $12.", "", id="the sentence after one"),
        pytest.param("솔로는 2031년 3월 1일부터 $12입니다.", "2031-03-01", id="Korean"),
        pytest.param("# Prices as of March 2031\n\n## Solo\n\nIt costs $12.", "2031-03", id="a heading"),
        pytest.param("## From March 2031\n\nSolo costs $8.\n\n## Crew\n\nIt costs $12.", "", id="the next section"),
        pytest.param("Our prices.\nEffective date: 2031-03-01\n\nSolo costs $12.", "2031-03-01", id="a dateline"),
        pytest.param("요금표\n\n시행일: 2031. 3. 1.\n\n## 솔로\n\n월 $12입니다.", "2031-03-01", id="a Korean dateline"),
        pytest.param(TABLE, "2031-03-01", id="a table's column"),
        pytest.param("We opened on 1 March 2031 with $12.", "", id="a date that is the fact"),
        pytest.param("Solo costs $12 from 1 March 2031.", "2031-03-01", id="at a sentence's end"),
        pytest.param("Customers from March 2031 pay $12.", "", id="the customers' date"),
        pytest.param("From 1 March 2031 to 30 June 2031, it costs $12.", "", id="a range"),
        pytest.param("2031년 3월 1일부터 6월 30일까지 $12입니다.", "", id="a Korean range"),
        pytest.param("From 1 March, a day costs $12.", "", id="no year"),
    ],
)
def test_the_date_from_which_a_price_applies(text, expected):
    index = Index(read_text(text))
    dates = {date for date, sentence in zip(start_dates(index), index.texts, strict=True) if "$12" in sentence}
    assert dates == {expected}


def test_an_edition_keeps_its_tables_titles_and_its_positions():
    index = Index(read_text(f"# Terms\n\nFrom 2030-01-01, it is free.\n\n# Prices\n\n{TABLE}"))
    edition = edition_index(index, [date == "2031-03-01" for date in start_dates(index)], "Quillbill")
    priced = [
        (sentence.reading, sentence.position) for sentence in edition.document.sentences if "$" in sentence.reading
    ]
    assert priced == [("Price, Solo: $12", "Prices")]
    assert "free" not in edition.document.text
