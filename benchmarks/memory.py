"""The server's resident memory over many analyses: python -m benchmarks.memory [ANALYSES]"""

import sys
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks import workload
from benchmarks.rig import rig

CALLERS, STEPS = 8, 10
FLAT = 1.05


def resident_mib(pid: int) -> float:
    parent = psutil.Process(pid)
    return sum(each.memory_info().rss for each in (parent, *parent.children())) / 2**20


def main(analyses: int) -> None:
    with rig() as (server, _), ThreadPoolExecutor(CALLERS) as pool:

        def analyse(number: int) -> int:
            # Each has its own id, brands, words and URLs, so that any cache without a bound would grow.
            request = workload.request(salt=str(number))
            request.request_id = str(number)
            request.engines.extend(["perplexity", "chatgpt", "gemini", "claude"])
            request.answers.add(engine="pasted", content=" ".join(map(" ".join, workload.claims(salt=str(number)))))
            return int(server.client.analyze(request).summary.successful_llms)

        sizes, step = [], analyses // STEPS
        for first in range(0, step * STEPS, step):
            assert set(pool.map(analyse, range(first, first + step))) == {5}
            sizes.append(resident_mib(server.process.pid))
            print(f"after {first + step:,}: {sizes[-1]:.0f} MiB", flush=True)
    growth = sizes[-1] / sizes[1]
    print(f"at the end, {growth:.3f} times the size after the first fifth")
    sys.exit("Not flat." if growth > FLAT else 0)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
