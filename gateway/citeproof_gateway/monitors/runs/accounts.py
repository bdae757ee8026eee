"""What a finished analysis, or a refusal, does to its run's record."""

from typing import cast

from citeproof.gateway.v1 import analysis_pb2 as kinds
from citeproof.gateway.v1.monitor_pb2 import RUN_STATUS_CANCELLED, Run
from citeproof_gateway.monitors.runs.work import Finished

_LASTING = {
    kinds.ERROR_KIND_AUTH: "its key was refused",
    kinds.ERROR_KIND_QUOTA: "its credit or quota is used up",
    kinds.ERROR_KIND_NOT_CONFIGURED: "it has no key",
}


def count(run: Run, finished: Finished) -> None:
    if finished["is_completed"]:
        run.done += 1
    elif finished["answers"] or run.status != RUN_STATUS_CANCELLED:
        run.failed += 1
    engines = {each.engine: each for each in run.engines}
    for answer in finished["answers"]:
        engine, cost = engines[answer["engine"]], answer["cost_usd"]
        engine.asked += 1
        engine.failed += answer["error_kind"] not in (0, kinds.ERROR_KIND_NOT_SHOWN)
        engine.model = engine.model if answer["error_kind"] else answer["model"]
        engine.cost_usd, engine.highest_cost_usd = round(engine.cost_usd + cost, 8), max(engine.highest_cost_usd, cost)
        run.cost_usd = round(run.cost_usd + cost, 8)


def note_outcome(run: Run, name: str, error_kind: int) -> None:
    kind = cast("kinds.ErrorKind.ValueType", error_kind)
    for engine in run.engines:
        if engine.engine == name and kind in _LASTING and not engine.stopped_for:
            engine.stopped_for = kind
            run.warnings.append(f"{name} was asked no further: {_LASTING[kind]}.")
