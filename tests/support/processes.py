"""The product as users run it: in processes of its own."""

import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from citeproof import Client

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "citeproof_app"]


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return f"127.0.0.1:{holder.getsockname()[1]}"


def eventually(check, seconds=40):
    """Call `check` until it gives a true result, and return that result."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"the condition did not hold within {seconds} s"
        time.sleep(0.05)
    return result


def skip_or_fail(reason):
    """Skip the test, or fail it where TESTS_MAY_NOT_SKIP is set."""
    if os.environ.get("TESTS_MAY_NOT_SKIP"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_program(name, *more_folders):
    """Return a program's path, or end the test if the program is not installed."""
    path = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), *map(str, more_folders)]))
    if path is None:
        skip_or_fail(f"{name} is not installed")
    return path


def grpcurl_lines(*, plaintext):
    """Return the docs' grpcurl commands for a plaintext server, or else those for the compose file's server."""
    pages = (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    lines = [line for page in pages for line in re.findall(r"\bgrpcurl -.*", page.read_text(encoding="utf-8"))]
    return [line for line in lines if ("-plaintext" in line) == plaintext]


def isolated(home, settings):
    """Return an environment that holds none of the developer's own keys, settings, proxies or language."""
    kept = {name: value for name, value in os.environ.items() if not _is_developers_setting(name)}
    return {
        **kept,
        "LANGUAGE": "en",
        "CITEPROOF_HOME": str(home),
        "CITEPROOF_FETCH": "off",
        "CITEPROOF_FIND_BRANDS": "off",
        **_no_indexes(settings),
        **settings,
    }


def _is_developers_setting(name):
    return name.startswith(("CITEPROOF_", "OTEL_")) or name.upper().endswith(("_API_KEY", "_PROXY"))


def _no_indexes(settings):
    """Turn off arXiv and OpenAlex unless they are faked. They need no key, so the real ones would be asked."""
    return {} if "CITEPROOF_ARXIV_BASE_URL" in settings else {"CITEPROOF_RESEARCH_SOURCES": "none"}


def run_command(home, *arguments, settings=None, stdin=b""):
    command = [*COMMAND, *arguments]
    environment = isolated(home, settings or {})
    done = subprocess.run(
        command, env=environment, cwd=home, input=stdin, capture_output=True, timeout=120, check=False
    )
    return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())


@contextmanager
def full_disk(*servers):
    """Make every write to a file fail in the servers and their children, as on a full disk."""
    parents = [psutil.Process(server.process.pid) for server in servers]
    processes = [process for parent in parents for process in (parent, *parent.children())]
    for process in processes:
        process.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    try:
        yield
    finally:
        for process in processes:
            process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))


class Server:
    """`citeproof serve`, in a process group of its own."""

    def __init__(self, home, settings, *arguments, address=None, module="citeproof_app"):
        self.address = address or free_address()
        self.log = home / f"{self.address.rpartition(':')[2]}.log"
        command = [sys.executable, "-m", module, "serve", "--http", "off", *arguments, "--listen", self.address]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, env=isolated(home, settings), cwd=home, stdout=log, stderr=log, start_new_session=True
            )
        self.client = Client(self.address, timeout=90)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def ready(self):
        eventually(lambda: self.health("liveness") == "SERVING" or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def health(self, name=""):
        with grpc.insecure_channel(
            self.address, [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        ) as channel:
            try:
                reply = health_pb2_grpc.HealthStub(channel).Check(
                    health_pb2.HealthCheckRequest(service=name), timeout=2
                )
            except grpc.RpcError:
                return None
        return health_pb2.HealthCheckResponse.ServingStatus.Name(reply.status)

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        if self.process.returncode is None:
            self.signal(signal.SIGKILL)
        self.process.wait()
        self.client.close()
