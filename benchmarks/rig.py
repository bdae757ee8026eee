"""A real server, and fake engines in a process of their own."""

import json
import multiprocessing
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks import workload
from tests.support import replies
from tests.support.fake_web import FakeWeb, Step
from tests.support.processes import Server


def _play_engines(pipe: Connection, seconds: float) -> None:
    web = FakeWeb(record=False)
    for engine, build in replies.BY_ENGINE.items():
        web.script(engine, Step(json.dumps(build(workload.claims()), ensure_ascii=False), delay=seconds))
    pipe.send((web.settings(), web.origin))
    pipe.recv()


@contextmanager
def rig(engine_seconds: float = 0, concurrency: int = 1000) -> Iterator[tuple[Server, str]]:
    """Yields the server and the engines' origin."""
    ours, theirs = multiprocessing.Pipe()
    engines = multiprocessing.get_context("spawn").Process(
        target=_play_engines, args=(theirs, engine_seconds), daemon=True
    )
    engines.start()
    settings, origin = ours.recv()
    with tempfile.TemporaryDirectory() as home:
        server = Server(Path(home), settings | {"CITEPROOF_ENGINE_CONCURRENCY": str(concurrency)})
        try:
            yield server.ready(), origin
        finally:
            server.kill()
            engines.kill()
