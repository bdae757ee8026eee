"""All brands and the fact check of an analysis, in a terminal, in MCP's result and in the downloadable report."""

from types import SimpleNamespace
from zoneinfo import ZoneInfo

import lxml.html
import pytest
from rich.console import Console

from citeproof.citation.v1.citation_pb2 import ScoreRequest, Targets
from citeproof.gateway.v1 import brand_pb2
from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof.judgment.v1.judgment_pb2 import Range
from citeproof_app.cli.analyze.display import report
from citeproof_app.mcp.analysis_results import analysis_result
from citeproof_app.web import templating
from citeproof_app.web.pages.analyses import template_values
from citeproof_citation.figures import score
from citeproof_common.text.statements import split_statements
from citeproof_provider.reading.pasted import read_pasted
from citeproof_views.analysis import all_brands
from citeproof_views.formats import ordinal
from tests.support.pasted import pasted_analysis

ANSWER = """Choose **Nuri**, which pays fast.[1] Garam is fine. Saesol <script>x</script> exists.

Avoid **Hanbit**, since it is slow. Hanbit makes you wait 90 days.[1]

[1] https://guide.example/p
"""
WRONG = pb.FactCheck(
    verdict=pb.VERDICT_CONTRADICTED,
    quote="The wait is <b>180</b> days.",
    document="terms.pdf",
    position="p. 2",
    origin=pb.ORIGIN_THIRD_PARTY,
    pages=[pb.SpreadingPage(url="https://guide.example/p", quote="Hanbit's wait is 90 days.")],
)


def place_of(words):
    return Range(start=ANSWER.index(words), end=ANSWER.index(words) + len(words))


def analysis_with(check=WRONG, *, finds_hanbit=True, has_failed=False):
    """Return the analysis of ANSWER, whose citations were not verified. Its last sentence has the fact `check`."""
    answer = read_pasted(ANSWER).finish()
    answer.engine = "pasted"
    request = ScoreRequest(targets=Targets(my_brand="Hanbit"), answers=[answer])
    statement = split_statements(answer.text, score(request).figures.results["pasted"].citations)[-1]
    statement.fact_check.CopyFrom(check)
    request.checked_facts["pasted"].statements.append(statement)

    found = request.found_brands["pasted"]
    found.has_failed = has_failed
    for name in ("Nuri", "Garam", "Saesol"):
        quote = place_of("Choose **Nuri**, which pays fast.[1]" if name == "Nuri" else name)
        found.brands.add(names=[name], mentions=[place_of(name)], stance=brand_pb2.STANCE_NEUTRAL, quote=quote)
    if finds_hanbit:
        found.brands.add(
            names=["Hanbit"],
            mentions=[place_of("Hanbit")],
            stance=brand_pb2.STANCE_WARNED,
            quote=place_of("Avoid **Hanbit**, since it is slow."),
            reasons_against=[place_of("it is slow")],
        )
    analysis = score(request).figures
    analysis.engines.append("pasted")
    analysis.my_brand = "Hanbit"
    analysis.fact_documents.append("terms.pdf")
    return analysis


def in_terminal(analysis):
    console = Console(width=200, color_system=None)
    with console.capture() as captured:
        console.print(report(analysis, full=True, narrow=False))
    return captured.get()


def in_mcp(analysis):
    return repr(analysis_result(analysis))


def report_page(analysis):
    reader = SimpleNamespace(language="en", time_zone=ZoneInfo("UTC"))
    html = templating.render("analysis_report.html", reader, {"style": "", **template_values(analysis)})
    return lxml.html.fromstring(html)


def in_report(analysis):
    return " ".join(report_page(analysis).text_content().split())


everywhere = pytest.mark.parametrize("show", [in_terminal, in_mcp, in_report])


@everywhere
def test_the_place_among_all_brands_and_the_answers_words(show):
    shown = show(analysis_with())
    for words in (
        "4th of 4 brands, warned against",
        "Avoid Hanbit, since it is slow.",
        "Choose Nuri, which pays fast.",
    ):
        assert words in shown


@everywhere
def test_a_wrong_fact_has_the_right_one_and_its_origin(show):
    shown = show(analysis_with())
    for words in (
        "Hanbit makes you wait 90 days.",
        "The wait is <b>180</b> days.",
        "terms.pdf, p. 2",
        "ask its owner to correct it",
        "guide.example/p",
        "wait is 90 days.",
    ):
        assert words in shown


@everywhere
def test_a_fact_check_alone_does_not_read_as_a_verification(show):
    shown = show(analysis_with())
    for words in ("unchecked", "unsupported", "Recall", "could not be checked"):
        assert words not in shown


@everywhere
def test_what_was_not_read_or_checked_is_no_good_news(show):
    shown = show(analysis_with(pb.FactCheck(verdict=pb.VERDICT_UNCHECKED), finds_hanbit=False))
    assert "4th of 4 brands, stance not read" in shown
    assert "No sentence was checked against terms.pdf." in shown
    assert "No checked sentence" not in shown
    assert "Wrong facts" not in shown


@everywhere
def test_an_untraced_wrong_fact_says_how_to_trace_it(show):
    shown = show(analysis_with(pb.FactCheck(verdict=pb.VERDICT_CONTRADICTED, quote="180 days.")))
    assert "Origin: not traced." in shown
    assert "verify" in shown or "Checking the sentences" in shown


@everywhere
def test_without_brands_no_figure_claims_to_cover_all_brands(show):
    for analysis in (pasted_analysis(ANSWER), analysis_with(has_failed=True)):
        assert "all brand" not in show(analysis).lower().replace("_", " ")


def test_the_report_marks_the_wrong_sentence_and_runs_nothing():
    page = report_page(analysis_with())
    [button] = page.xpath("//*[@class='prose']//button")
    assert button.text == "✗ wrong fact"
    assert "180" in page.get_element_by_id(button.get("popovertarget")).text_content()
    assert not page.xpath("//script | //blockquote/b")


@pytest.mark.parametrize("place", ["1st", "2nd", "3rd", "4th", "11th", "12th", "13th", "21st", "112th"])
def test_ordinals(place):
    assert ordinal(int(place[:-2])) == place


def test_every_brand_in_the_table_has_a_stance():
    def stances(analysis):
        return {row.name: [label.text for label, _ in row.stances] for row in all_brands.total_rows(analysis)}

    assert stances(analysis_with())["Garam"] == ["neutral"]
    assert stances(analysis_with(finds_hanbit=False))["Hanbit"] == ["stance not read"]
