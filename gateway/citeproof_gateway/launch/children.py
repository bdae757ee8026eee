"""Running an internal service in a process of its own, so that a server can use more than one core.

The child takes no signals. It stops when its standard input closes, which happens in the right order when the parent
stops, and at once when the parent is killed.
"""

import asyncio
import json
import logging
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import cast

from citeproof._runtime.settings import Environment, StartupError
from citeproof._runtime.tasks import cancel_all
from citeproof_gateway.launch.catalog import Internal
from citeproof_gateway.launch.process import as_service, relax_collector, run
from citeproof_gateway.launch.stack import internal_service

_RESTART_SECONDS = 1
_log = logging.getLogger(__name__)


@asynccontextmanager
async def child_service(name: Internal, environment: Environment, address: str) -> AsyncIterator[str]:
    """Yields the bound address. A child that dies is started again."""
    own = {key: value for key, value in environment.items() if _holder_of(key) in (name, None)}
    if "OTEL_SERVICE_NAME" in own:
        own["OTEL_SERVICE_NAME"] += f"-{name}"
    process, address = await _start(name, own, address)

    async def keep_running() -> None:
        nonlocal process
        while True:
            _log.error("The %s service exited with status %s; starting it again", name, await process.wait())
            await asyncio.sleep(_RESTART_SECONDS)
            try:
                process, _ = await _start(name, own, address)
            except StartupError as error:
                _log.error("%s", error)

    keeper = asyncio.create_task(keep_running())
    try:
        yield address
    finally:
        await cancel_all([keeper])
        await _stop(process)


def _holder_of(setting: str) -> str | None:
    """The one service that may see a secret."""
    holders = {"CITEPROOF_DATABASE_URL": "persistence", "PGPASSWORD": "persistence", "CITEPROOF_TOKEN": "gateway"}
    return "provider" if setting.endswith("_API_KEY") else holders.get(setting)


async def _start(name: Internal, environment: dict[str, str], address: str) -> tuple[Process, str]:
    command = (sys.executable, "-P", "-m", __name__, name, address)
    process = await asyncio.create_subprocess_exec(*command, env=environment, stdin=PIPE, stdout=PIPE)
    try:
        assert process.stdout
        report = json.loads(await process.stdout.readline() or "{}")
        if "address" not in report:
            raise StartupError(report.get("error", f"the {name} service exited while starting"))
    except BaseException:
        await _stop(process)
        raise
    return process, report["address"]


async def _stop(process: Process) -> None:
    assert process.stdin
    process.stdin.close()
    await process.wait()


async def _serve_as_child(name: Internal, address: str) -> None:
    try:
        async with internal_service(name, dict(os.environ), address) as bound:
            relax_collector()
            print(json.dumps({"address": bound}), flush=True)
            await asyncio.to_thread(sys.stdin.buffer.read)
    except StartupError as error:
        print(json.dumps({"error": str(error)}), flush=True)


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with as_service(sys.argv[1], os.environ):
        run(_serve_as_child(cast("Internal", sys.argv[1]), sys.argv[2]))
