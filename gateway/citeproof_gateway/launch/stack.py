"""Services as context managers. They stop in reverse order, so the gateway finishes its work while the others run."""

import socket
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from citeproof._runtime.serving import serving
from citeproof._runtime.settings import Environment, StartupError
from citeproof_gateway.launch.catalog import INTERNAL, Internal, address_setting, open_internal

_LONGEST_SOCKET_PATH = 100


@asynccontextmanager
async def internal_service(name: Internal, environment: Environment, address: str) -> AsyncIterator[str]:
    async with open_internal(name, environment) as service, serving(service, address) as bound:
        yield bound


@asynccontextmanager
async def gateway_service(environment: Environment, address: str, *, takes_over: bool = True) -> AsyncIterator[str]:
    from citeproof_gateway.service import open_service

    async with open_service(environment, takes_over=takes_over) as service, serving(service, address) as bound:
        yield bound


@asynccontextmanager
async def all_services(
    environment: Environment, address: str | None, *, takes_over: bool = True, failures: dict[str, str] | None = None
) -> AsyncIterator[str]:
    """The gateway, and each service whose address is not set. With no `address`, only this user can reach it.

    Given `failures`, a service that can't start is noted there and the rest still run.
    """
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="citeproof-")))
        environment = dict(environment)
        for name in INTERNAL:
            if address_setting(name) in environment:
                continue
            private = _private_address(folder, name)
            try:
                private = await stack.enter_async_context(internal_service(name, environment, private))
            except StartupError as error:
                if failures is None:
                    raise
                failures[name] = str(error)
            environment[address_setting(name)] = private
        listen = address or _private_address(folder, "gateway")
        yield await stack.enter_async_context(gateway_service(environment, listen, takes_over=takes_over))


def _private_address(folder: Path, name: str) -> str:
    path = str(folder / name)
    usable = hasattr(socket, "AF_UNIX") and len(path) <= _LONGEST_SOCKET_PATH and path.isascii() and "%" not in path
    return f"unix:{path}" if usable else "127.0.0.1:0"
