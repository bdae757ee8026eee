"""A cache of the summed answers of runs, so that a report does not score its whole history again.

Sums are kept for blocks of 1, 2, 4… runs, so any stretch of history is a few of them: runs 1 to 13 are the blocks
1–8, 9–12 and 13. The citation service does the adding, and calls a sum a `Tally`.
"""

import asyncio
import hashlib
from collections.abc import Mapping, Sequence

from citeproof.citation.v1.citation_pb2 import AddUpRequest, Cell, Tally, Targets
from citeproof.gateway.v1.monitor_pb2 import Run
from citeproof.persistence.v1.persistence_pb2 import JobPart
from citeproof.provider.v1.provider_pb2 import PlanQuestionRequest, Question
from citeproof_common.runtime.tasks import SharedTasks
from citeproof_common.text.locales import locale_name
from citeproof_gateway.monitors.store import MonitorStore, analysis_id, question_at

# Raise this when the citation service counts or packs in another way. History is then scored again.
_FORMAT = b"4"
_SUMS_AT_ONCE = 16
_RUNS_AT_ONCE = 2
Block = Sequence[Run]
# The fields of a Tally besides its counts. Each is stored apart, and is read only when it is needed.
LISTS = ("details", "also_named", "reasons", "wrong_facts")


def blocks_of(runs: Sequence[Run]) -> list[Block]:
    """Split ordered runs into blocks. A block starts after a multiple of its size, so all reports share them."""
    blocks = []
    first = 0
    while first < len(runs):
        size = 1
        while _is_block(runs, first, 2 * size):
            size *= 2
        blocks.append(runs[first : first + size])
        first += size
    return blocks


def _is_block(runs: Sequence[Run], first: int, size: int) -> bool:
    """Return whether `size` runs from an index are aligned, and none between them has been deleted."""
    last = first + size - 1
    is_aligned = (runs[first].number - 1) % size == 0
    return is_aligned and last < len(runs) and runs[last].number - runs[first].number == size - 1


class BlockSums:
    """A block's sum is stored as a part of its first run, and so is deleted with that run."""

    def __init__(self) -> None:
        self._computing: SharedTasks[Tally] = SharedTasks()
        self._run_slots = asyncio.Semaphore(_RUNS_AT_ONCE)

    async def close(self) -> None:
        await self._computing.close()

    async def get(
        self, store: MonitorStore, targets: Targets, blocks: Sequence[Block], lists: Sequence[str] = ()
    ) -> list[Tally]:
        """Return each block's counts and `lists`. A missing sum is computed, even if the caller gives up."""
        fields = ("counts", *lists)
        stored = iter(await store.parts(part for block in blocks for part in _parts(block, fields, targets)))
        sums = [Tally(**{field: next(stored) for field in fields}) for _ in blocks]
        missing = [index for index, tally in enumerate(sums) if not tally.counts]
        tasks = {index: self._start_computing(store, targets, blocks[index]) for index in missing}
        for index, task in tasks.items():
            computed = await asyncio.shield(task)
            sums[index] = Tally(**{field: getattr(computed, field) for field in fields})
        return sums

    def _start_computing(self, store: MonitorStore, targets: Targets, block: Block) -> asyncio.Task[Tally]:
        """Return the task that computes a block's sum. Callers that want the same one share it."""
        key = (block[0].id, len(block), _version(targets, block))
        return self._computing.start(key, lambda: self._compute(store, targets, block))

    async def _compute(self, store: MonitorStore, targets: Targets, block: Block) -> Tally:
        if len(block) == 1:
            async with self._run_slots:
                tally = await _sum_run(store, targets, block[0])
        else:
            half = len(block) // 2
            halves = await self.get(store, targets, [block[:half], block[half:]], LISTS)
            tally = await _add_up(store, AddUpRequest(targets=targets, tallies=halves))
        fields = [field.name for field, _ in tally.ListFields()]
        parts = _parts(block, fields, targets)
        for part, field in zip(parts, fields, strict=True):
            part.content = getattr(tally, field)
        await store.save_parts(parts)
        return tally


async def _sum_run(store: MonitorStore, targets: Targets, run: Run) -> Tally:
    """Score one run's analyses a batch at a time, and return their sum with the cells that the run planned."""
    sums: list[Tally] = []
    locales_by_id: dict[str, str] = {}
    async for records in store.analyses_in_batches(run):
        samples = await store.samples(records, run.number)
        locales_by_id |= {sample.analysis_id: sample.locale for sample in samples}
        sums.append(await _add_up(store, AddUpRequest(targets=targets, samples=samples)))
        if len(sums) == _SUMS_AT_ONCE:
            sums = [await _add_up(store, AddUpRequest(targets=targets, tallies=sums))]
    planned = await _planned_cells(store, run, locales_by_id)
    return await _add_up(store, AddUpRequest(targets=targets, tallies=sums, planned=planned))


async def _planned_cells(store: MonitorStore, run: Run, locales_by_id: Mapping[str, str]) -> list[Cell]:
    """Return the cells that a run planned to ask. `locales_by_id` has the locale of each analysis that it stored."""
    monitor = (await store.plan(run.id)).monitor
    cells = []
    for number in range(len(monitor.queries) * max(len(monitor.locales), 1)):
        query, given_locale = question_at(monitor, number)
        locale = locales_by_id.get(analysis_id(run, number))
        if locale is None:  # the provider chooses the locale, and may infer it from the query
            request = PlanQuestionRequest(question=Question(query=query, locale=given_locale), has_answers=True)
            plan = await store.peers.provider.call(store.peers.provider.rpc.PlanQuestion, request)
            locale = locale_name(plan.question.locale)
        cells += [Cell(query=query, locale=locale, engine=engine.engine) for engine in run.engines]
    return cells


async def _add_up(store: MonitorStore, request: AddUpRequest) -> Tally:
    return (await store.peers.citation.call(store.peers.citation.rpc.AddUp, request)).tally


def _parts(block: Block, fields: Sequence[str], targets: Targets) -> list[JobPart]:
    """Return the empty parts that hold some fields of a block's sum."""
    version = _version(targets, block)
    return [JobPart(job_id=block[0].id, name=f"{field}/{len(block)}", version=version) for field in fields]


def _version(targets: Targets, block: Block) -> str:
    """Return a version that changes with the brand and the rivals, and when one of the block's runs is rescored."""
    rescored = " ".join(str(run.rescored_at.ToMicroseconds()) for run in block if run.HasField("rescored_at"))
    return hashlib.sha256(_FORMAT + targets.SerializeToString(deterministic=True) + rescored.encode()).hexdigest()
