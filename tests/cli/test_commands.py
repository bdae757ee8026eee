import json
import signal
import socket
import subprocess
import threading

import pytest
from rich.cells import cell_len

from tests.support import replies
from tests.support.fake_web import Step, key_of
from tests.support.processes import COMMAND, eventually, free_address, isolated, run_command
from tests.support.replies import script_engines

PASTED = (
    "한빛화재는 진단비가 높다[1]. 누리생명은 싸다[2].\n\n[1] https://hanbit.example/암\n[2] https://nuri.example/\n"
)
MINE = ["--domain", "hanbit.example", "--brand", "한빛화재", "--competitor", "누리생명=nuri.example"]


def analysis_of(done):
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["analysis"]


def test_from_a_live_analysis_to_its_deletion(web, tmp_path):
    script_engines(
        web, [("누리생명이 싸다.", "https://nuri.example/"), ("한빛화재는 빠르다.", "https://hanbit.example/")]
    )
    done = run_command(tmp_path, "analyze", "암보험 추천해줘", *MINE, settings=web.settings())
    assert "hanbit.example is cited by 4 of 4 engines, at position 2.0" in done.stdout
    assert sorted(line.split()[1] for line in done.stderr.splitlines()) == sorted(replies.BY_ENGINE)
    rivals = [
        line for line in done.stdout.splitlines() if line.startswith(("Listed brands ", "한빛화재 (you)", "누리생명"))
    ]
    assert (len(rivals), len({cell_len(line.rstrip()) for line in rivals})) == (3, 1)

    analysis_id = run_command(tmp_path, "list").stdout.splitlines()[2].split()[0]
    assert run_command(tmp_path, "show", analysis_id).stdout == done.stdout
    assert "searched a search" in run_command(tmp_path, "show", analysis_id, "--full").stdout
    again = analysis_of(run_command(tmp_path, "reanalyze", analysis_id, "--domain", "nuri.example", "--json"))
    assert (again["myBrand"], again["summary"]["avgCitationPosition"]) == ("한빛화재", 1)
    assert run_command(tmp_path, "delete", analysis_id).returncode == 0
    gone = run_command(tmp_path, "show", analysis_id)
    assert (gone.returncode, gone.stderr) == (2, f"citeproof: No analysis has the id '{analysis_id}'.\n")


def test_answer_files_read_alike(tmp_path):
    arguments = ["--answer", "stdin=-"]
    for encoding in ("utf-8-sig", "utf-16", "cp949"):
        (tmp_path / encoding).write_bytes(PASTED.replace("\n", "\r\n").encode(encoding))
        arguments += ["--answer", f"{encoding}={encoding}"]
    done = run_command(tmp_path, "analyze", "q", *MINE, *arguments, "--json", stdin=PASTED.encode())
    [note] = done.stderr.splitlines()
    assert "cp949: The text is not in Unicode, and was read as CP949" in note
    results = json.loads(done.stdout)["analysis"]["results"]
    readings = [
        (result["answer"], result["myDomainPositions"], result["brandMentionCount"]) for result in results.values()
    ]
    assert readings == [(PASTED, [1], 1)] * 4


def test_keys_can_come_from_a_dotenv_saved_on_windows(web, tmp_path):
    script_engines(web)
    (tmp_path / ".env").write_text(
        f"# 키 설정\r\nANTHROPIC_API_KEY={key_of('claude')}\r\nCITEPROOF_LOCALE=ja-JP\r\n", "utf-16"
    )
    analysis = analysis_of(run_command(tmp_path, "analyze", "암보험", "--json", settings=web.settings([])))
    assert (analysis["engines"], analysis["locale"]) == (["claude"], {"country": "JP", "language": "ja"})


def test_when_every_engine_fails_the_exit_code_says_so(web, tmp_path):
    web.script("claude", Step(status=401))
    done = run_command(tmp_path, "analyze", "q", settings=web.settings(["claude"]))
    assert (done.returncode, "Check ANTHROPIC_API_KEY" in " ".join(done.stdout.split())) == (1, True)


def test_others_text_stays_text(tmp_path):
    hostile = "[red]x[/bold] :smile: \x1b]0;title\x07\x9b2J\u202e"
    body = replies.responses(hostile, [replies.annotation("https://a.example/%1B[2J", title=hostile)], model=hostile)
    shown = run_command(
        tmp_path, "analyze", hostile, "--answer", "[b]=-", "--full", stdin=json.dumps(body).encode()
    ).stdout
    listed = [run_command(tmp_path, "list", *flag).stdout for flag in ([], ["--json"])]
    for output in (shown, *listed):
        assert "[red]x[/bold] :smile:" in output
        assert not set(output) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["analyze", "q", "--engine", "chatgtp"], {}, "Did you mean chatgpt"),
        (["analyze", " "], {}, "QUERY: The question is empty."),
        (["analyze", "q", "--domain", "a b"], {}, "--domain: 'a b' is not a domain"),
        (
            ["analyze", "q", "--answer", "claude=cut.json", "--engine", "gemini"],
            {},
            "starts as JSON but is truncated",
        ),
        (["analyze", "q", "--answer", "claude=missing.md"], {}, "missing.md: No such file"),
        (["analyze", "q", "--brand", "A", "--brand", "B"], {}, "can be given once"),
        (["analyze", "q", "--answer", "cut.json"], {}, "is not ENGINE=FILE"),
        (["analyze", "q"], {"CITEPROOF_ENGINE_TIMEOUT": "5"}, "Did you mean CITEPROOF_ENGINE_TIMEOUT_S"),
        (
            ["analyze", "q"],
            {"CITEPROOF_FETCH": "maybe"},
            "CITEPROOF_FETCH: Choose one of 'public', 'off', 'loopback'.",
        ),
        (["analyze", "q"], {"CITEPROOF_PRICES": "cut.json"}, "cut.json is not TOML"),
        (["analyze", "q"], {"OPENAI_API_KEY": "sk-두 개"}, "OPENAI_API_KEY: The value holds a space"),
        (["analyze", "q"], {"CITEPROOF_HOME": "cut.json"}, "Its folder is a file"),
        (["serve", "--listen", "127.0.0.1:0"], {"CITEPROOF_HOME": "damaged"}, "file is not a database"),
        (["serve", "--listen", "8080"], {}, "must be HOST:PORT"),
        (["list"], {"CITEPROOF_DATABASE_URL": "postgresql://me:hunter2@CLOSED/db"}, "Connection refused"),
        (["list"], {"CITEPROOF_DATABASE_URL": "mysql://me:hunter2@CLOSED/db"}, "must be like postgresql://"),
    ],
)
def test_bad_input_gets_one_line_and_costs_nothing(web, tmp_path, arguments, settings, cause):
    (tmp_path / "cut.json").write_bytes(
        json.dumps(replies.claude([("암보험은 한빛", None)]), ensure_ascii=False)
        .encode()
        .partition("빛".encode())[0][:-1]
    )
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / "citeproof.db").write_text("not a database " * 100)
    settings = {name: value.replace("CLOSED", free_address()) for name, value in settings.items()}
    done = run_command(tmp_path, *arguments, settings=web.settings() | settings)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), dict(web.visits)) == (2, "", 1, {}), done.stderr
    assert cause in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize("flag", ["--listen", "--http"])
def test_a_port_in_use_is_named(tmp_path, flag):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        taken = f"127.0.0.1:{holder.getsockname()[1]}"
        done = run_command(tmp_path, "serve", "--listen", "127.0.0.1:0", flag, taken)
    assert (done.returncode, done.stderr) == (
        2,
        f"citeproof: Can't listen on {taken}. The port is in use. Choose another.\n",
    )


def test_a_server_that_is_not_there_is_named(tmp_path):
    address = free_address()
    done = run_command(tmp_path, "list", "--server", address)
    assert (done.returncode, done.stderr) == (
        1,
        f"citeproof: Can't reach the gateway at {address}. Check that it is running.\n",
    )


def test_ctrl_c_still_stores_what_was_paid_for(web, tmp_path):
    gate = threading.Event()
    script_engines(web, held=["claude"], gate=gate)
    environment = isolated(tmp_path, web.settings(["gemini", "claude"]) | {"CITEPROOF_ENGINE_TIMEOUT_S": "30"})
    with subprocess.Popen(
        [*COMMAND, "analyze", "q"], env=environment, cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as command:
        assert "gemini" in command.stderr.readline()
        command.send_signal(signal.SIGINT)
        analysis_id = eventually(lambda: command.stderr.readline().partition("citeproof show ")[2].strip())
        gate.set()
        assert command.wait(60) == 130
        assert "Traceback" not in command.stderr.read()
    analysis = analysis_of(run_command(tmp_path, "show", analysis_id, "--json"))
    assert analysis["summary"]["successfulLlms"] == 2, analysis


def test_doctor_reports_keys_models_and_a_database_that_cannot_be_opened(web, tmp_path):
    settings = web.settings(["claude"]) | {"CITEPROOF_CLAUDE_MODEL": "claude-typo"}
    healthy = run_command(tmp_path, "doctor", settings=settings)
    assert healthy.returncode == 0
    assert all(words in healthy.stdout for words in ("Set OPENAI_API_KEY", "no known price", "SQLite", "asks claude"))
    (tmp_path / "file").touch()
    broken = run_command(tmp_path, "doctor", "--json", settings=settings | {"CITEPROOF_HOME": "file"})
    findings = {finding["subject"]: finding["detail"] for finding in json.loads(broken.stdout)["findings"]}
    assert broken.returncode == 1
    assert "claude-typo" in findings["claude"]
    assert "CITEPROOF_HOME" in findings["persistence"]
    assert key_of("claude") not in healthy.stdout + broken.stdout
    assert not web.visits


def test_the_demo_is_live_only_with_keys(web, tmp_path):
    script_engines(web)
    made_up = run_command(tmp_path, "demo", settings=web.settings([])).stdout
    assert (made_up.count("Made-up example"), dict(web.visits)) == (2, {})
    assert "Live: asking claude" in run_command(tmp_path, "demo", settings=web.settings(["claude"])).stdout
    assert len(web.visits["claude"]) == 1
