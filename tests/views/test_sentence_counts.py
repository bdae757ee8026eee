"""The command line and MCP count sentences as the API does, and show them in the answer's own words."""

import pytest
from rich.console import Console

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_app.cli.analyze.display import report
from citeproof_app.mcp.analysis_results import analysis_result
from citeproof_views.analysis import statements
from tests.support.pasted import pasted_analysis

CLAIMS = " ".join(f"Hanbit pays {number} claims a day.[1]" for number in range(12)) + "\n\n[1] https://a.example/p"


def printed(analysis):
    console = Console(width=140, color_system=None)
    with console.capture() as captured:
        console.print(report(analysis, full=True, narrow=False))
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def test_nothing_checked_is_no_percentage():
    analysis = pasted_analysis(CLAIMS, [pb.VERDICT_UNCITED, pb.VERDICT_UNCHECKED, pb.VERDICT_UNCHECKED])
    assert analysis.summary.HasField("citation_recall")
    shown = printed(analysis)
    assert "12 statements: 0 supported, 0 contradicted, 4 uncited, 8 unchecked" in shown
    assert "No sentence could be checked" in shown
    assert "0%" not in shown
    assert analysis_result(analysis)["sentences"] == {"entail": 0, "contradicted": 0, "uncited": 4, "unchecked": 8}


def test_mcp_keeps_not_found_apart_from_wrong_and_says_what_it_leaves_out():
    result = analysis_result(pasted_analysis(CLAIMS, [pb.VERDICT_NOT_FOUND, pb.VERDICT_PARTIAL]))
    counts = {name: count for name, count in result["sentences"].items() if count}
    assert counts == {"not_found": 6, "partial": 6}
    engine = result["engines"]["pasted"]
    assert (len(engine["unsupported"]), engine["unsupported_not_shown"]) == (5, 7)
    assert engine["unsupported"][0]["page"] == "https://a.example/p"


@pytest.mark.parametrize(
    ("verdicts", "cards"),
    [
        pytest.param([pb.VERDICT_NOT_FOUND], [["https://a.example/p", "https://b.example/p"]], id="same verdict"),
        pytest.param(
            [pb.VERDICT_NOT_FOUND, pb.VERDICT_CONTRADICTED],
            [["https://b.example/p"], ["https://a.example/p"]],
            id="only one page contradicts it",
        ),
    ],
)
def test_a_sentence_that_is_said_twice(verdicts, cards):
    text = "Hanbit pays late.[1](https://a.example/p) Hanbit pays late.[2](https://b.example/p)"
    assert [wrong.urls for wrong in statements.wrong_about_brand(pasted_analysis(text, verdicts))] == cards


def test_the_command_line_shows_no_markdown():
    text = (
        "## 추천\n\n3. **한빛화재(다이렉트)**는 쌉니다.[^1_2]\n   - 절차는 https://c.example/p에서 봅니다.\x1b[31m\n\n"
        "|상품|값|\n|-|-|\n|기본|3만 원|\n\n[^1_1]: https://a.example\n[^1_2]: https://b.example"
    )
    shown = printed(pasted_analysis(text, [pb.VERDICT_NOT_FOUND]))
    assert "pasted: 절차는 https://c.example/p에서 봅니다." in shown
    assert (
        "추천\n\n3. 한빛화재(다이렉트)는 쌉니다.[#1]\n  - 절차는 https://c.example/p[#2]에서 봅니다.\ufffd[31m\n\n"
        "상품 │ 값\n기본 │ 3만 원\n"
    ) in shown
