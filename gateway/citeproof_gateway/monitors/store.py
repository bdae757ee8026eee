"""Reading and writing what persistence holds of monitors: their records, runs, analyses and parts."""

from collections.abc import AsyncIterator, Iterable, Sequence
from itertools import count

from citeproof.citation.v1.citation_pb2 import Sample
from citeproof.gateway.v1.analysis_pb2 import Locale
from citeproof.gateway.v1.monitor_pb2 import Monitor, Run
from citeproof.persistence.v1 import persistence_pb2 as pb
from citeproof.provider.v1.provider_pb2 import ReadAnswersRequest
from citeproof_common.text.locales import locale_name
from citeproof_gateway.analyze.progress import request_to_score
from citeproof_gateway.peers import Peers

PLAN_PART = "plan"
_ANALYSES_AT_ONCE = 50


def analysis_id(run: Run, number: int) -> str:
    return f"{run.id}-{number}"


def question_at(planned: Monitor, number: int) -> tuple[str, Locale | None]:
    """Return the query and locale of a run's numbered analysis. Every query is asked once before any is asked again."""
    round_number, query_index = divmod(number, len(planned.queries))
    locale = planned.locales[round_number % len(planned.locales)] if planned.locales else None
    return planned.queries[query_index].text, locale


class MonitorStore:
    """One workspace's stored monitors. A part is a named blob that is stored, and deleted, with a monitor or a run."""

    def __init__(self, peers: Peers, workspace: str) -> None:
        self.peers = peers
        self.workspace = workspace
        self._call = peers.store.call
        self._rpc = peers.store.rpc

    async def record(self, kind: pb.Kind.ValueType, job_id: str) -> pb.JobRecord:
        request = pb.GetJobRequest(key=pb.Key(workspace=self.workspace, id=job_id, kind=kind))
        return (await self._call(self._rpc.GetJob, request)).job.record

    async def create(self, job: pb.Job) -> None:
        """Store a job that is already finished, and so needs no owner."""
        job.revision = 1
        await self._call(self._rpc.CreateJob, pb.CreateJobRequest(job=job))

    async def monitors(self) -> AsyncIterator[Monitor]:
        """Yield all the monitors, newest first, without their queries."""
        async for record in self._records(pb.KIND_MONITOR):
            yield record.monitor

    async def runs(self, monitor_id: str) -> AsyncIterator[Run]:
        """Yield all of a monitor's runs, newest first."""
        async for record in self._records(pb.KIND_RUN, monitor_id):
            yield record.run

    async def _records(self, kind: pb.Kind.ValueType, monitor_id: str = "") -> AsyncIterator[pb.JobRecord]:
        request = pb.ListJobsRequest(workspace=self.workspace, kind=kind, session_id=monitor_id, page_size=100)
        while True:
            page = await self._call(self._rpc.ListJobs, request)
            for record in page.records:
                yield record
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def last_runs(self, monitor_id: str, count: int) -> list[Run]:
        request = pb.ListJobsRequest(workspace=self.workspace, kind=pb.KIND_RUN, session_id=monitor_id, page_size=count)
        return [record.run for record in (await self._call(self._rpc.ListJobs, request)).records]

    async def last_run(self, monitor_id: str) -> Run | None:
        return next(iter(await self.last_runs(monitor_id, 1)), None)

    async def plan(self, run_id: str) -> pb.RunPlan:
        """Return a run's plan, which holds the monitor as it was when the run began."""
        [content] = await self.parts([pb.JobPart(job_id=run_id, name=PLAN_PART)])
        return pb.RunPlan.FromString(content)

    async def parts(self, wanted: Iterable[pb.JobPart]) -> Sequence[bytes]:
        """Return each part's content, in order. A part that is missing gives empty bytes."""
        request = pb.GetJobPartsRequest(workspace=self.workspace, wanted=wanted)
        return (await self._call(self._rpc.GetJobParts, request)).contents

    async def save_parts(self, parts: Iterable[pb.JobPart]) -> None:
        await self._call(self._rpc.SaveJobParts, pb.SaveJobPartsRequest(workspace=self.workspace, parts=parts))

    async def analyses(self, run: Run, numbers: Iterable[int], *, with_results: bool = False) -> Sequence[pb.Record]:
        """Return those of a run's numbered analyses that are stored."""
        ids = [analysis_id(run, number) for number in numbers]
        request = pb.GetRunAnalysesRequest(workspace=self.workspace, ids=ids, with_results=with_results)
        return (await self._call(self._rpc.GetRunAnalyses, request)).records

    async def analyses_in_batches(self, run: Run) -> AsyncIterator[Sequence[pb.Record]]:
        """Yield all of a run's stored analyses, some at a time."""
        for first in count(0, _ANALYSES_AT_ONCE):
            if records := await self.analyses(run, range(first, first + _ANALYSES_AT_ONCE)):
                yield records
            elif first >= sum(engine.asked for engine in run.engines):
                return

    async def replace_plans(self, records: Iterable[pb.Record]) -> None:
        await self._call(self._rpc.ReplaceRunPlans, pb.ReplaceRunPlansRequest(records=records))

    async def save_analyses(self, records: Iterable[pb.Record], generation: int, call_id: str = "") -> None:
        """Store analyses, unless their run is no longer in this generation. `call_id` is that of any new answers."""
        request = pb.SaveRunAnalysesRequest(records=records, generation=generation, call_id=call_id)
        await self._call(self._rpc.SaveRunAnalyses, request)

    async def samples(self, records: Sequence[pb.Record], run_number: int = 0) -> list[Sample]:
        """Parse the analyses' raw answers again, so that they can be scored for any brand."""
        provider = self.peers.provider
        request = ReadAnswersRequest(raws=[raw for record in records for raw in record.answers])
        parsed = iter((await provider.call(provider.rpc.ReadAnswers, request)).answers)
        samples = []
        for record in records:
            answers = [next(parsed) for _ in record.answers]
            sample = Sample(
                analysis_id=record.key.id,
                query=record.analysis.query,
                locale=locale_name(record.analysis.locale),
                answered=request_to_score(answers, record.plan),
                asked_at=record.analysis.created_at,
                run_number=run_number,
            )
            samples.append(sample)
        return samples
