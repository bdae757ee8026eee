"""`GET /healthz`, for probes that do not speak gRPC."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from citeproof._runtime.serving import check_free
from citeproof._runtime.settings import split_address


@asynccontextmanager
async def serving_http(address: str) -> AsyncIterator[None]:
    async def healthz(request: web.Request) -> web.Response:
        return web.json_response({"status": "SERVING"})

    application = web.Application()
    application.router.add_get("/healthz", healthz)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    try:
        check_free(address)
        await web.TCPSite(runner, *split_address(address)).start()
        yield
    finally:
        await runner.cleanup()
