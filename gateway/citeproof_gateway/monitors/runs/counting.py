"""Updating a run's record as its analyses finish and its engines fail."""

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.gateway.v1.monitor_pb2 import RUN_STATUS_CANCELLED, Run
from citeproof_common.messages import add_messages, msg
from citeproof_gateway.monitors import findings
from citeproof_gateway.monitors.runs.work import Finished


def count_analysis(run: Run, finished: Finished) -> None:
    """Add a finished analysis to its run's counts and costs.

    One that was never asked, because the run was cancelled or met the daily limit, is not a failure.
    """
    is_cut_short = run.status == RUN_STATUS_CANCELLED or is_refused_by_limit(run)
    if finished["is_completed"]:
        run.done += 1
    elif finished["answers"] or not is_cut_short:
        run.failed += 1
    findings.note_lacking(
        run, brands=finished.get("lacks_brands", False), fact_checks=finished.get("lacks_fact_checks", False)
    )
    engines = {engine.engine: engine for engine in run.engines}
    for answer in finished["answers"]:
        engine = engines[answer["engine"]]
        engine.asked += 1
        if not answer["error_kind"]:
            engine.model = answer["model"]
        elif answer["error_kind"] != pb.ERROR_KIND_NOT_SHOWN:
            engine.failed += 1
            engine.last_failure = pb.ErrorKind.ValueType(answer["error_kind"])
        engine.highest_cost_usd = max(engine.highest_cost_usd, answer["cost_usd"])
        engine.cost_usd = round(engine.cost_usd + answer["cost_usd"], 8)
        run.cost_usd = round(run.cost_usd + answer["cost_usd"], 8)


def is_refused_by_limit(run: Run) -> bool:
    return any(engine.stopped_for == pb.ERROR_KIND_DAILY_LIMIT for engine in run.engines)


def stop_engine_if_refused(run: Run, name: str, error_kind: pb.ErrorKind.ValueType) -> None:
    """Stop asking an engine for the rest of a run, if it failed in a way that would only repeat."""
    warnings = {
        pb.ERROR_KIND_AUTH: msg("{engine} was asked no further: its key was refused.", engine=name),
        pb.ERROR_KIND_QUOTA: msg("{engine} was asked no further: its credit or quota is used up.", engine=name),
        pb.ERROR_KIND_DAILY_LIMIT: msg("{engine} was asked no further: the daily limit was reached.", engine=name),
        pb.ERROR_KIND_NOT_CONFIGURED: msg("{engine} was asked no further: it has no key.", engine=name),
    }
    for engine in run.engines:
        if engine.engine == name and error_kind in warnings and not engine.stopped_for:
            engine.stopped_for = error_kind
            add_messages(run, "warnings", [warnings[error_kind]])
