"""The flags for several sites, all brands and the fact check."""

import json

import pytest

from citeproof import Document, InvalidArgument
from citeproof_app.cli import flags
from tests.support.processes import run_command

ANSWER = "Quillbill's free trial lasts 7 days ([Blog](https://blog.example/quillbill/trial)). Try **Tallyfern** too."
ANALYZE = ("analyze", "q", "--brand", "Quillbill", "--answer", "pasted=answer.md")
BY_DEFAULT = {"CITEPROOF_FIND_BRANDS": "on"}


@pytest.fixture
def home(tmp_path):
    (tmp_path / "answer.md").write_text(ANSWER)
    (tmp_path / "facts.txt").write_text("Quillbill's free trial lasts 30 days.")
    return tmp_path


@pytest.mark.parametrize(
    "domains",
    [
        pytest.param(["a.example", "b.example/x", "c.example"], id="repeated"),
        pytest.param(["a.example,b.example/x, c.example"], id="with commas"),
        pytest.param(["a.example", "b.example/x c.example", "a.example"], id="one is given twice"),
    ],
)
def test_the_first_domain_is_the_main_one(domains):
    fields = flags.own_brand(["A"], domains, None)
    assert (fields["my_domain"], fields["other_domains"]) == ("a.example", ["b.example/x", "c.example"])


def test_facts_are_files_addresses_or_ids_with_an_optional_date(home, monkeypatch):
    monkeypatch.chdir(home)
    (home / "2026=old.txt").write_text("Old.")
    url = "https://a.example/prices?plan=2026"
    assert flags.facts([f"2026.3.1={url}", url, "2026-03=abcdefghijklmnop", "2026=old.txt"]) == [
        Document(name=url, url=url, published_date="2026-03-01"),
        Document(name=url, url=url),
        Document(library_id="abcdefghijklmnop", published_date="2026-03"),
        Document(name="2026=old.txt", content=b"Old."),
    ]
    with pytest.raises(InvalidArgument, match="'03/01/2026' is not a date"):
        flags.facts(["03/01/2026=facts.txt"])


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        (["--domain", "a.example", "--domain", "not a site"], "--domain"),
        (["--facts", "abcdefghijklmnop"], "--facts"),
    ],
)
def test_an_error_names_the_flag(home, arguments, flag):
    done = run_command(home, *ANALYZE, *arguments)
    assert (done.returncode, done.stderr.startswith(f"citeproof: {flag}: ")) == (2, True)


def test_without_models_brands_are_off_and_offered(home):
    no_models = {"HF_HOME": str(home), "CITEPROOF_MODEL_DIR": str(home)}
    done = run_command(home, *ANALYZE, settings=BY_DEFAULT | no_models)
    assert (done.returncode, done.stderr) == (0, "")
    assert "--find-brands [--facts FILE]" in done.stdout


@pytest.mark.usefixtures("models")
def test_an_old_analysis_gains_brands_and_facts(home, serve):
    server = ("--server", serve().address, "--json")

    def analysis_of(*arguments, settings):
        done = run_command(home, *arguments, *server, settings=settings)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)["analysis"]

    once = (*ANALYZE, "--domain", "quillbill.example", "--domain", "blog.example/quillbill", "--request-id", "once")
    old = analysis_of(*once, settings={})
    assert (old["summary"]["citationRate"], old["summary"]["answersWithBrands"]) == (100, 0)
    assert analysis_of(*once, settings=BY_DEFAULT)["id"] == old["id"]
    assert not analysis_of("reanalyze", old["id"], "--no-find-brands", settings=BY_DEFAULT)["brands"]

    new = analysis_of("reanalyze", old["id"], "--facts", "2020=facts.txt", settings=BY_DEFAULT)
    assert new["summary"]["answersWithBrands"] == 1
    assert new["summary"]["factCounts"] == [{"verdict": "VERDICT_CONTRADICTED", "count": 1}]
