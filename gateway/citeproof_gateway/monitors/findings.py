"""What a monitor asks a judge to find in its answers, and which of its runs and analyses lack that."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from citeproof.gateway.v1.judgment_pb2 import Document
from citeproof.gateway.v1.monitor_pb2 import Monitor, Run
from citeproof.persistence.v1.persistence_pb2 import Record
from citeproof_gateway.analyze.fact_sheets import document_of

_DIGEST_CHARACTERS = 16


class Findings(NamedTuple):
    """What answers have been read for, or are to be. A Run has the same two fields, which only this module writes."""

    has_brands: bool
    # Empty for no fact check.
    facts_digest: str

    def without(self, done: "Findings") -> "Findings":
        """Return what is left to do for answers that have `done`."""
        facts_digest = "" if self.facts_digest == done.facts_digest else self.facts_digest
        return Findings(self.has_brands and not done.has_brands, facts_digest)


_NOTHING = Findings(has_brands=False, facts_digest="")


def wanted_by(monitor: Monitor) -> Findings:
    return Findings(monitor.find_brands, _digest(monitor.facts, monitor.my_brand))


def runs_lacking(runs: Iterable[Run], monitor: Monitor) -> list[Run]:
    """Return the runs in which an answer lacks something that the monitor asks for."""
    wanted = wanted_by(monitor)
    return [run for run in runs if run.done and wanted.without(Findings(run.has_brands, run.facts_digest)) != _NOTHING]


def begin_run(run: Run, monitor: Monitor) -> None:
    """Note on a new run all that its monitor asks for. That holds until an answer lacks something."""
    run.has_brands, run.facts_digest = wanted_by(monitor)


def note_lacking(run: Run, *, brands: bool = False, fact_checks: bool = False) -> None:
    """Note that some of a run's answers lack their brands, or their fact checks."""
    if brands:
        run.has_brands = False
    if fact_checks:
        run.facts_digest = ""


def note_partly_rescored(run: Run) -> None:
    """Note that a run's answers may have changed, which makes its stored sums stale."""
    run.rescored_at.GetCurrentTime()


def note_rescored(run: Run, found: Findings) -> None:
    """Note that all of a run's answers now have `found`."""
    note_partly_rescored(run)
    run.has_brands = run.has_brands or found.has_brands
    run.facts_digest = found.facts_digest or run.facts_digest


def found_in(record: Record, engine: str) -> Findings:
    """Return what one engine's answer in an analysis has been read for, without a failure."""
    plan = record.plan
    has_brands = engine in plan.found_brands and not plan.found_brands[engine].has_failed
    if engine not in plan.checked_facts or plan.checked_facts[engine].has_failed:
        return Findings(has_brands, "")
    return Findings(has_brands, _digest(map(document_of, plan.facts), plan.checked_brand or record.analysis.my_brand))


def _digest(facts: Iterable[Document], brand: str) -> str:
    """Return a digest of what decides a fact check: the documents, their dates, and the brand that they are about."""
    sheets = sorted(f"{document.library_id} {document.published_date}" for document in facts)
    if not sheets:
        return ""
    return hashlib.sha256("\n".join([*sheets, brand]).encode()).hexdigest()[:_DIGEST_CHARACTERS]
