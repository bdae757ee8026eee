"""Pin what the built-in examples show in the command line, the web app, the MCP tools and the exports.

Each job has one test, so that its example runs once however the tests are spread over workers.
After an intended change, rewrite the expected files with `UPDATE_SNAPSHOTS=1 pytest tests/snapshots`.
"""

from urllib.parse import urlencode

import pytest

from tests.snapshots.comparing import assert_unchanged
from tests.snapshots.product import LANGUAGES, Product
from tests.support.processes import ROOT

pytestmark = pytest.mark.usefixtures("models")

TERMS = "The waiting period is 180 days. The plan covers dental care. Claims are paid within two weeks."
CLAIMS = ["The plan covers dental care.", "The waiting period is 90 days.", "Members get a free bicycle."]
MONITOR_TABLES = (
    "figures",
    "changes",
    "sources",
    "gaps",
    "passed_over",
    "searches",
    "claims",
    "also_named",
    "reasons",
    "wrong_facts",
)


@pytest.fixture
def product(tmp_path):
    running = Product(tmp_path)
    try:
        running.server.ready()
        yield running
    finally:
        running.server.kill()


def example_file(name):
    """Return the path of one of the examples' files, whichever package holds them."""
    [path] = ROOT.glob(f"*/*/examples/*/{name}")
    return str(path)


def test_analysis(product):
    outputs = {"cli-demo": product.run("demo"), "cli-list": product.run_standalone("list")}
    english, korean = list(product.client.list_analyses())[:2]
    outputs["cli-show-english"] = product.run("show", english.id)
    outputs["cli-show-korean-full"] = product.run("show", korean.id, "--full")
    outputs |= product.pages(
        home="/",
        list="/analyses",
        english=f"/analyses/{english.id}",
        korean=f"/analyses/{korean.id}",
        report=f"/analyses/{korean.id}/report",
    )

    (product.home / "terms.txt").write_text(TERMS, encoding="utf-8")
    outputs["cli-verify"] = product.run("verify", *CLAIMS, "--source", "terms.txt")
    analyze = {
        "query": "best invoicing tool",
        "domain": "quillbill.example",
        "brand": "Quillbill",
        "competitors": ["Tallyfern=tallyfern.example"],
        "answers": {"pasted": "Try [Tallyfern](https://tallyfern.example) or [Quillbill](https://quillbill.example)."},
    }
    outputs["mcp"] = product.call_tools(("analyze", analyze), ("verify", {"claims": CLAIMS, "texts": [TERMS]}))
    assert_unchanged("analysis", outputs)


def test_monitor(product):
    """Reports are by run, because the weeks and months that the 30 days fall into depend on today's date."""
    outputs = {"cli-example": product.run("monitor", "example")}
    [monitor] = product.client.list_monitors()
    report = ("monitor", "report", monitor.id)
    outputs["cli-list"] = product.run("monitor", "list")
    outputs["cli-show"] = product.run("monitor", "show", monitor.id)
    outputs["cli-brands"] = product.run("monitor", "brands", monitor.id)
    outputs["cli-wrong-facts"] = product.run("monitor", "wrong-facts", monitor.id)
    outputs["cli-report-full"] = product.run(*report, "--full")
    outputs["cli-report-ko"] = product.run(*report, "--language", "ko")
    # A run shuffles its queries, so ask for a fixed set of answers: the last run's nine for one query.
    query, last_run = "is Quillbill worth it", next(product.client.list_runs(monitor.id)).created_at.ToJsonString()
    outputs["cli-answers"] = product.run("monitor", "answers", monitor.id, "--query", query, "--limit", "9")
    scope = urlencode({"query": query, "first": last_run, "last": last_run})
    outputs |= product.pages(
        list="/monitors", report=f"/monitors/{monitor.id}", answers=f"/monitors/{monitor.id}/answers?{scope}"
    )
    tabs = ("trends", "breakdown", "brands", "facts", "improve", "sources", "runs")
    outputs |= product.pages(**{f"report-{tab}": f"/monitors/{monitor.id}?tab={tab}" for tab in tabs})
    outputs["mcp"] = product.call_tools(("report", {}), ("report", {"monitor": monitor.id}))

    transcripts = [product.run(*report, "--out", "report.json")]
    outputs["export-json"] = product.file("report.json")
    for language in LANGUAGES:
        export = (*report, "--language", language)
        transcripts.append(product.run(*export, "--out", f"{language}.xlsx"))
        outputs[f"export-xlsx-{language}"] = product.file(f"{language}.xlsx")
        for table in MONITOR_TABLES:
            name = f"{table}-{language}.csv"
            transcripts.append(product.run(*export, "--table", table, "--out", name))
            outputs[f"export-csv-{table}-{language}"] = product.file(name)
        name = f"evidence-{language}.md"
        transcripts.append(product.run("monitor", "wrong-facts", monitor.id, "--language", language, "--out", name))
        outputs[f"export-evidence-{language}"] = product.file(name)
    outputs["cli-export"] = "\n".join(transcripts)
    assert_unchanged("monitor", outputs)


def test_chart(product):
    outputs = {"cli-example": product.run("chart", "example")}
    [chart] = product.client.list_charts()
    outputs["cli-list"] = product.run("chart", "list")
    outputs["cli-show"] = product.run("chart", "show", chart.id)
    outputs["cli-show-full"] = product.run("chart", "show", chart.id, "--full")
    outputs |= product.pages(list="/charts", chart=f"/charts/{chart.id}", cell=f"/charts/{chart.id}/claims/1/F3/D1")

    transcripts = []
    for language in LANGUAGES:
        names = {kind: f"{language}.{kind}" for kind in ("xlsx", "docx", "html", "md", "json")}
        export = ("chart", "export", chart.id, "--language", language)
        transcripts.append(product.run(*export, *names.values()))
        names["office-action"] = f"office-action-{language}.docx"
        transcripts.append(product.run(*export, names["office-action"], "--office-action"))
        outputs |= {f"export-{kind}-{language}": product.file(name) for kind, name in names.items()}
    outputs["cli-export"] = "\n".join(transcripts)

    arguments = {
        "claims": "1. A planter comprising a reservoir below a pot.",
        "references": [example_file("wick-planter.txt")],
    }
    outputs["mcp"] = product.call_tools(("chart", arguments))
    assert_unchanged("chart", outputs)


def test_research_and_library(product):
    """`research example` stores nothing, so its question is asked again of the same papers for the other views."""
    outputs = {"cli-example": product.run_standalone("research", "example", "--out", "example")}
    saved = sorted((product.home / "example").rglob("*.md"))
    outputs["saved-files"] = "\n".join(f"[{path.relative_to(product.home)}]\n{product.file(path)}" for path in saved)

    papers = [example_file(name) for name in ("ferry-queues.md", "moss-roofs.md", "white-roofs.md")]
    for paper in papers:
        product.run("library", "add", paper)
    outputs["cli-library-list"] = product.run("library", "list")
    outputs["cli-library-search"] = product.run("library", "search", "moss", "cooling")
    [document] = [document for document in product.client.list_documents() if "moss" in document.name]

    question = "Explain the papers on the cooling effect of moss roofs"
    outputs["mcp"] = product.call_tools(("research", {"question": question}))
    [research] = product.client.list_research()
    outputs["cli-list"] = product.run("research", "list")
    outputs["cli-show-full"] = product.run("research", "show", research.id, "--full")
    outputs |= product.pages(
        list="/research",
        research=f"/research/{research.id}",
        source=f"/research/{research.id}/sources/1",
        library="/library?q=moss+cooling",
        document=f"/library/{document.id}",
    )
    assert_unchanged("research", outputs)
