"""Services as context managers. They stop in reverse order, so the gateway finishes its work while the others run."""

import asyncio
import socket
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from pathlib import Path

from citeproof._runtime.serving import serving
from citeproof._runtime.settings import Environment
from citeproof_gateway.launch.catalog import Internal, address_setting, open_internal

Start = Callable[[Internal, Environment, str], AbstractAsyncContextManager[str]]
# Judgment needs the provider's address, which may be known only once that is bound.
_WAVES: tuple[tuple[Internal, ...], ...] = (("persistence", "provider", "citation"), ("judgment",))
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
    environment: Environment, address: str | None, start: Start, *, takes_over: bool = True
) -> AsyncIterator[str]:
    """The gateway, and by `start` each service whose address is not set. With no `address`, only this user's."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="citeproof-")))
        known = dict(environment)
        for wave in _WAVES:
            names = [name for name in wave if address_setting(name) not in environment]
            starting = (stack.enter_async_context(start(name, known, _private_address(folder, name))) for name in names)
            # Every start is awaited before any failure is raised, so that all that did start is stopped.
            for name, outcome in zip(names, await asyncio.gather(*starting, return_exceptions=True), strict=True):
                if isinstance(outcome, BaseException):
                    raise outcome
                known[address_setting(name)] = outcome
        listen = address or _private_address(folder, "gateway")
        yield await stack.enter_async_context(gateway_service(known, listen, takes_over=takes_over))


def _private_address(folder: Path, name: str) -> str:
    path = str(folder / name)
    usable = hasattr(socket, "AF_UNIX") and len(path) <= _LONGEST_SOCKET_PATH and path.isascii() and "%" not in path
    return f"unix:{path}" if usable else "127.0.0.1:0"
