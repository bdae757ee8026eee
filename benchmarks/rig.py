"""A real server, and fake engines in a process of their own."""

import itertools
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

_SALT = "########"


def _play_engines(pipe: Connection, seconds: float, pages: str) -> None:
    web, claims, numbers = FakeWeb(record=False), workload.claims(), itertools.count()
    if pages:
        claims = [
            (text, f"{web.script(f'/{at % workload.PAGES}', 'A page.')}?v={_SALT}")
            for at, (text, _) in enumerate(claims)
        ]
    for engine, build in replies.BY_ENGINE.items():
        body = json.dumps(build(claims), ensure_ascii=False).replace(_SALT, "00000000" if pages == "same" else _SALT)

        def renewed(body: str = body) -> str:
            """Four answers in a row share their pages, as the engines of one analysis tend to."""
            return body.replace(_SALT, f"{next(numbers) // len(replies.BY_ENGINE):08}")

        web.script(engine, Step(renewed, delay=seconds))
    pipe.send((web.settings(), web.origin))
    pipe.recv()


@contextmanager
def rig(engine_seconds: float = 0, concurrency: int = 1000, pages: str = "") -> Iterator[tuple[Server, str]]:
    """Yields the server and the engines' origin. With `pages`, "same" or "new", cited pages can be opened."""
    ours, theirs = multiprocessing.Pipe()
    engines = multiprocessing.get_context("spawn").Process(
        target=_play_engines, args=(theirs, engine_seconds, pages), daemon=True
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
