"""Compare the time of a report over 200,000 answers with that of one over 20,000.

Daily runs of 200 queries and 4 engines are stored as a run stores them, but no engine is asked. Each answer cites
five pages, drawn from a long-tailed distribution, so that the number of different pages keeps growing.

With --brands, each answer also has made-up findings: unlisted brands, reasons and wrong facts, all with long tails.
"""

import asyncio
import json
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.request import urlopen

from benchmarks import workload
from citeproof import Analysis, Client, Document, GetReportRequest, Monitor
from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_COMPLETED
from citeproof.gateway.v1.brand_pb2 import STANCE_RECOMMENDED
from citeproof.gateway.v1.judgment_pb2 import VERDICT_CONTRADICTED, FactCheck
from citeproof.gateway.v1.monitor_pb2 import RUN_STATUS_COMPLETED, Run, RunEstimate
from citeproof.gateway.v1.report_pb2 import PERIOD_RUN, PERIOD_WEEK, Period
from citeproof.judgment.v1.judgment_pb2 import Range
from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof.persistence.v1.persistence_pb2_grpc import PersistenceServiceStub
from citeproof.provider.v1.provider_pb2 import RawAnswer
from citeproof_gateway.monitors.runs.planning import new_run_job
from citeproof_gateway.monitors.store import analysis_id
from tests.support import replies
from tests.support.processes import Server, free_address
from tests.support.services import running

QUERIES = 200
ENGINES = list(replies.BY_ENGINE)
SIZES = (20_000, 200_000)
ROUNDS = 11
WITH_BRANDS = "--brands" in sys.argv


def make_answer(chance: random.Random, query: int, engine: str, plan: pb.Plan) -> RawAnswer:
    pages = [int(chance.paretovariate(0.6)) for _ in range(5)]
    names = ["한빛화재", *(f"경쟁사{number}" for number in range(workload.COMPETITORS))]
    claims = [
        (f"{chance.choice(names)} 상품은 좋다.", f"https://site{(page + query) % 500}.example/{page}") for page in pages
    ]
    if WITH_BRANDS:
        claims[0] = (add_findings(chance, engine, plan) + claims[0][0], claims[0][1])
    return RawAnswer(engine=engine, bodies=[json.dumps(replies.BY_ENGINE[engine](claims)).encode()])


def add_findings(chance: random.Random, engine: str, plan: pb.Plan) -> str:
    """Add what a judge would find to the plan, and return the start of an answer that has it."""

    def word() -> str:
        number = int(chance.paretovariate(0.5))
        return chr(0xAC00 + number % 11_000) + chr(0xAC00 + number // 11_000 % 11_000)

    text = f"한빛화재 보험료는 {int(chance.paretovariate(1))}원이다. "
    checked = plan.checked_facts[engine]
    if chance.random() < 0.2:
        check = FactCheck(verdict=VERDICT_CONTRADICTED, quote="보험료는 2만 원이다.", wrong_words=text)
        checked.statements.add(start=0, end=len(text), text=text, fact_check=check)
    for _ in range(3):
        name, reason = f"{word()}손보", f"{word()} {word()} {word()} 좋다"
        mention = Range(start=len(text), end=len(text) + len(name))
        reasons = [Range(start=mention.end + 1, end=mention.end + 1 + len(reason))]
        brands = plan.found_brands[engine].brands
        brands.add(names=[name], mentions=[mention], stance=STANCE_RECOMMENDED, reasons_for=reasons)
        text += f"{name} {reason}. "
    return text


def make_record(chance: random.Random, run: Run, place: int, query: str) -> pb.Record:
    plan = pb.Plan()
    answers = [make_answer(chance, place, engine, plan) for engine in ENGINES]
    analysis = Analysis(query=query, run_id=run.id, status=ANALYSIS_STATUS_COMPLETED)
    key = pb.Key(workspace="default", id=analysis_id(run, place))
    return pb.Record(key=key, analysis=analysis, plan=plan, answers=answers)


def create_monitor(client: Client) -> Monitor:
    monitor = workload.monitor(QUERIES, ENGINES)
    if WITH_BRANDS:
        monitor.find_brands = True
        monitor.facts.add(library_id=client.add_document(Document(text="보험료는 2만 원이다.")).id)
    return client.create_monitor(monitor)


async def store_runs(home: str, monitor: Monitor, numbers: range) -> None:
    async with running("persistence", PersistenceServiceStub, {"CITEPROOF_HOME": home}) as store:
        for number in numbers:
            day = datetime.now(UTC) - timedelta(days=300 - number)
            chance = random.Random(number)
            job = new_run_job(monitor, number, day, RunEstimate())
            job.revision = 1
            run = job.record.run
            run.status = RUN_STATUS_COMPLETED
            run.done = run.total
            run.ended_at.FromDatetime(day)
            job.key.CopyFrom(pb.Key(workspace="default", id=run.id, kind=pb.KIND_RUN))
            await store.call(store.rpc.CreateJob, pb.CreateJobRequest(job=job))
            records = [make_record(chance, run, place, query.text) for place, query in enumerate(monitor.queries)]
            to_save = pb.SaveRunAnalysesRequest(records=records, generation=job.record.run_state.generation)
            await store.call(store.rpc.SaveRunAnalyses, to_save)


def report_seconds(client: Client, monitor: Monitor, answers: int, period: Period.ValueType = PERIOD_RUN) -> float:
    started = time.monotonic()
    assert client.get_report(GetReportRequest(monitor_id=monitor.id, period=period)).answers == answers
    return time.monotonic() - started


def compare_sizes(client: Client, monitors: dict[int, Monitor], period: Period.ValueType) -> str:
    """Time the two monitors' reports in turns, so that a change in the machine's speed affects both."""
    rounds = [[report_seconds(client, monitors[answers], answers, period) for answers in SIZES] for _ in range(ROUNDS)]
    small, large = (statistics.median(times) for times in zip(*rounds, strict=True))
    return f"{small:.3f} s and {large:.3f} s, ×{large / small:.2f}"


def main() -> None:
    monitors: dict[int, Monitor] = {}
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        http_address = free_address()
        server = Server(Path(home), {}, "--http", http_address)
        stack.callback(server.kill)
        client = stack.enter_context(Client(server.ready().address))
        for answers in SIZES:
            monitor = monitors[answers] = create_monitor(client)
            runs = answers // QUERIES // len(ENGINES)
            asyncio.run(store_runs(home, monitor, range(1, runs + 1)))
            # The first report also scores the stored answers.
            scoring = report_seconds(client, monitor, answers)
            with urlopen(f"http://{http_address}/monitors/{monitor.id}") as page:
                page_size = len(page.read()) / 1024
            print(f"{answers} answers: scored in {scoring:.0f} s; the page has {page_size:.0f} KiB", flush=True)
        print(f"A report by run: {compare_sizes(client, monitors, PERIOD_RUN)}")
        print(f"A report by week: {compare_sizes(client, monitors, PERIOD_WEEK)}")


if __name__ == "__main__":
    main()
