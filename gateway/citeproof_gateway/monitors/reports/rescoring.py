"""Scoring one of a monitor's analyses as its report does: for the site, the brand and the rivals as they are now."""

from google.protobuf.field_mask_pb2 import FieldMask

from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_PROCESSING, Analysis
from citeproof.persistence.v1.persistence_pb2 import KIND_MONITOR, KIND_RUN, Key
from citeproof_gateway.analyze.progress import load_record, request_to_score, targets_of
from citeproof_gateway.monitors.store import MonitorStore

_UNSCORED_FIELDS = FieldMask(
    paths=["id", "status", "query", "created_at", "completed_at", "locale", "engines", "run_id"]
)


async def score_for_monitor(store: MonitorStore, analysis: Analysis) -> Analysis:
    """Return an analysis scored for its monitor. One that is unfinished, or in no monitor, is returned as it is."""
    if not analysis.run_id or analysis.status == ANALYSIS_STATUS_PROCESSING:
        return analysis
    run = (await store.record(KIND_RUN, analysis.run_id)).run
    monitor = (await store.record(KIND_MONITOR, run.monitor_id)).monitor
    record = await load_record(Key(workspace=store.workspace, id=analysis.id), store.peers, with_answers=True)
    if not monitor.facts:
        record.plan.ClearField("facts")
        record.plan.ClearField("checked_facts")
    [sample] = await store.samples([record])
    answers = {answer.engine: answer for answer in sample.answered.answers}
    targets = targets_of(monitor)
    request = request_to_score([answers[engine] for engine in analysis.engines if engine in answers], record.plan)
    request.targets.CopyFrom(targets)
    scored = (await store.peers.citation.call(store.peers.citation.rpc.Score, request)).figures
    _UNSCORED_FIELDS.MergeMessage(analysis, scored)
    scored.my_domain = targets.my_domain
    scored.other_domains.extend(targets.other_domains)
    scored.fact_documents.extend(sheet.source.name for sheet in record.plan.facts)
    scored.my_brand = targets.my_brand
    scored.brand_aliases.extend(targets.brand_aliases)
    scored.competitors.extend(targets.competitors)
    scored.scored_for_monitor = monitor.id
    return scored
