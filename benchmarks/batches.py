"""A monitor's run beside plain Analyze calls with the same settings, and its memory as it goes.

usage: python -m benchmarks.batches [ANALYSES]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks import workload
from benchmarks.rig import rig

ENGINE_SECONDS, CONCURRENCY = 5, 50
# Twice the turns, so that none is ever free.
CALLERS, PLAIN_CALLS = 2 * CONCURRENCY, 1000


def main(analyses: int = 10_000) -> None:
    with rig(ENGINE_SECONDS, CONCURRENCY) as (server, _):
        client, request, process = server.client, workload.request(), psutil.Process(server.process.pid)
        request.engines.append("claude")
        started = time.monotonic()
        with ThreadPoolExecutor(CALLERS) as callers:
            assert all(each.summary.successful_llms for each in callers.map(client.analyze, [request] * PLAIN_CALLS))
        plain = PLAIN_CALLS / (time.monotonic() - started)
        monitor = client.create_monitor(workload.monitor(analyses // 10, ["claude"], samples=10))
        started, memory, run = time.monotonic(), [], client.run_monitor(monitor.id)
        while not (run := client.get_run(run.id)).HasField("ended_at"):
            if run.done >= (len(memory) + 1) * analyses // 10:
                memory.append(sum(each.memory_info().rss for each in (process, *process.children())) // 2**20)
            time.sleep(1)
        batch = run.done / (time.monotonic() - started)
    print(f"plain {plain:.2f} a second; a run of {run.done}, with its report, {batch:.2f}: ×{batch / plain:.2f}")
    print(f"MiB after each tenth: {memory}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
