import json
import subprocess
from importlib.resources import files

import mcp
import pytest

from tests.support import replies, sources
from tests.support.processes import COMMAND, isolated, run_command

EXAMPLES = files("citeproof_app.examples")


@pytest.mark.usefixtures("models")
async def test_the_official_client_lists_and_calls_every_tool(web, tmp_path):
    replies.script_engines(web)
    run_command(tmp_path, "monitor", "example")
    environment = isolated(tmp_path, web.settings() | {"CITEPROOF_RESEARCH_SOURCES": "none"})
    command = mcp.StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=environment, cwd=tmp_path)
    async with mcp.Client(command) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            assert len(result.content[0].text) < 8000
            return json.loads(result.content[0].text)

        spends = {tool.name: "SPENDS MONEY" in tool.description for tool in (await client.list_tools()).tools}
        assert spends == {
            "analyze": True,
            "history": False,
            "verify": True,
            "report": False,
            "chart": False,
            "research": True,
        }
        asked = {"query": "q", "domain": "hanbit.example", "engines": ["claude"], "request_id": "once"}
        analysis = await call("analyze", **asked)
        assert (analysis["engines"]["claude"]["cites_domain"], await call("analyze", **asked)) == (True, analysis)
        assert len(web.visits["claude"]) == 1
        [found] = (await call("history", search="Q", domain="WWW.hanbit.example", first_day="2020-01-01"))["analyses"]
        assert (found["id"], found["cited_by"]) == (analysis["id"], "1 of 1")
        assert await call("history", last_day="2020-01-01") == {
            "analyses": [],
            "note": "No analysis matches these filters.",
        }
        assert "last_day: " in (await client.call_tool("history", {"last_day": "May"})).content[0].text
        checked = await call(
            "analyze",
            query="ferry",
            brand="Tidewell",
            answers={"pasted": "Tidewell's crossing takes 30 minutes."},
            find_brands=True,
            facts_text="Tidewell's crossing takes 90 minutes.",
        )
        assert checked["all_brands"][0]["kind"] == "mine"
        assert checked["fact_check"]["wrong_facts"][0]["facts_say"] == "Tidewell's crossing takes 90 minutes."
        assert "is not a URL" in (await client.call_tool("analyze", {"query": "q", "facts": [".env"]})).content[0].text
        [claim] = (await call("verify", claims=["The crossing takes 90 minutes."], texts=[sources.FERRY]))["claims"]
        assert (claim["verdict"], claim["evidence"][0]["source"]) == ("entail", "text 1")
        [monitor] = (await call("report"))["monitors"]
        report = await call("report", monitor=monitor["id"])
        assert any(change["is_real"] for change in report["changes"])
        assert report["also_named"][0]["name"]
        assert report["wrong_facts"][0]["facts_say"]
        assert report["what_changed"][0].startswith("Your citation rate rose from")
        claims, reference = (
            "1. A planter comprising a reservoir below a pot.",
            str(EXAMPLES / "charts/wick-planter.txt"),
        )
        assert "[0002]" in str((await call("chart", claims=claims, references=[reference]))["claim 1"])
        papers = [str(EXAMPLES / "library/moss-roofs.md")]
        assert "[1]" in (await call("research", question="How much do moss roofs cool?", papers=papers))["answer"]
        (tmp_path / "secret.key").write_text("The key is this.")
        for source in ("missing.pdf", "secret.key", "-", "~no-such-user/a.pdf"):
            refused = await client.call_tool("verify", {"claims": ["c"], "sources": [source]})
            assert (refused.is_error, f"{source} is no" in refused.content[0].text) == (True, True)


def test_sigterm_ends_the_server_while_the_assistant_is_still_connected(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "mcp"], env=isolated(tmp_path, {}), cwd=tmp_path, **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert (server.wait(60), server.stderr.read()) == (130, b"")
