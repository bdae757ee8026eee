import shutil
import subprocess
import sysconfig

import pytest

from tests.support.processes import ROOT, isolated, require_program

NODE = ROOT / "examples" / "node"


def test_a_generated_node_client_calls_analyze_and_its_stream(serve, operate, tmp_path):
    require_program("protoc-gen-es", NODE / "node_modules" / ".bin")
    subprocess.run([require_program("npm"), "run", "--silent", "generate"], cwd=NODE, check=True)
    environment = isolated(tmp_path, {"CITEPROOF_TOKEN": operate("token", "create")})
    output = subprocess.check_output(["node", "client.js", f"http://{serve().address}"], cwd=NODE, env=environment)
    assert output.decode().splitlines() == [
        "citation rate 50%",
        "first cites hanbit.example",
        "second cites nuri.example",
        "finished: 암보험 추천해줘",
    ]


@pytest.mark.parametrize(
    ("proto", "old", "new", "is_break"),
    [
        pytest.param("gateway/v1/analysis", "string query = 3;", "string question = 3;", True, id="a public name"),
        pytest.param("provider/v1/provider", "bytes bodies = 2;", "bytes bodies = 22;", True, id="a stored number"),
        pytest.param("provider/v1/provider", "bytes bodies = 2;", "bytes parts = 2;", False, id="a private name"),
    ],
)
def test_what_counts_as_breaking(tmp_path, proto, old, new, is_break):
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    path = tmp_path / "protos" / "citeproof" / f"{proto}.proto"
    path.write_text(path.read_text().replace(old, new))
    environment = isolated(tmp_path, {})
    environment["PATH"] = f"{sysconfig.get_path('scripts')}:{environment['PATH']}"
    done = subprocess.run(
        [ROOT / "scripts" / "breaking.sh", tmp_path], env=environment, capture_output=True, check=False
    )
    assert (done.returncode != 0, path.name.encode() in done.stdout) == (is_break, is_break)
