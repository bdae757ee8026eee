"""Analyze's latency over that of asking the engines directly: python -m benchmarks.overhead [CALLERS SECONDS]"""

import asyncio
import statistics
import sys
import time
from collections.abc import Awaitable, Callable

import aiohttp
import grpc

from benchmarks import workload
from benchmarks.rig import rig
from citeproof.gateway.v1.gateway_pb2_grpc import GatewayServiceStub
from citeproof_gateway.launch.process import allow_many_sockets
from tests.support.fake_web import key_of
from tests.support.replies import BY_ENGINE

CALLS_EACH = 5


async def latencies(call: Callable[[], Awaitable[None]], callers: int, engine_seconds: float) -> list[float]:
    measured = []

    async def keep_calling(delay: float) -> None:
        await asyncio.sleep(delay)
        for _ in range(CALLS_EACH):
            started = time.perf_counter()
            await call()
            measured.append(time.perf_counter() - started)

    await call()
    await asyncio.gather(*(keep_calling(engine_seconds * number / callers) for number in range(callers)))
    return statistics.quantiles(measured, n=20, method="inclusive")


async def compare(address: str, origin: str, callers: int, engine_seconds: float) -> None:
    async with (
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session,
        grpc.aio.insecure_channel(address) as channel,
    ):
        stub, request = GatewayServiceStub(channel), workload.request()

        async def ask(engine: str) -> None:
            async with session.post(origin, headers={"authorization": key_of(engine)}) as response:
                await response.json(content_type=None)

        async def directly() -> None:
            await asyncio.gather(*map(ask, BY_ENGINE))

        async def through_citeproof() -> None:
            assert (await stub.Analyze(request)).analysis.summary.my_domain_cited_count == len(BY_ENGINE)

        bare = await latencies(directly, callers, engine_seconds)
        ours = await latencies(through_citeproof, callers, engine_seconds)
    median, p95 = ours[9] / bare[9], ours[18] / bare[18]
    print(f"{callers} callers, engines of {engine_seconds:g} s: median ×{median:.3f}, p95 ×{p95:.3f}")


def main() -> None:
    allow_many_sockets()
    for callers, engine_seconds in [(int(sys.argv[1]), float(sys.argv[2]))] if sys.argv[1:] else [(1, 1.0), (200, 5.0)]:
        with rig(engine_seconds) as (server, origin):
            asyncio.run(compare(server.address, origin, callers, engine_seconds))


if __name__ == "__main__":
    main()
