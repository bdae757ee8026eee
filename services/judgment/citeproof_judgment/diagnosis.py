"""Reporting whether the local judge has its models, without asking the model hub."""

from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof_common.messages import msg, set_message
from citeproof_judgment.models.catalog import FOR_BRANDS, MODELS
from citeproof_judgment.models.store import ModelStore


def diagnose(store: ModelStore) -> pb.Finding:
    """Return the finding that `citeproof doctor` shows for the models."""
    finding = pb.Finding(subject="models", state=pb.FINDING_STATE_OK)
    missing = [model for model in MODELS if not store.has(model)]
    if not missing:
        set_message(finding, "detail", msg("The local judge has all its models."))
        return finding

    gigabytes = sum(model.download_bytes for model in missing) / 1e9
    detail = msg(
        "The local judge lacks {missing} of its {total} models ({size} GB).",
        missing=len(missing),
        total=len(MODELS),
        size=f"{gigabytes:.1f}",
    )
    if store.folder:
        finding.state = pb.FINDING_STATE_WARNING
        names = ", ".join(model.name for model in missing)
        remedy = msg("Put {models} in {folder}, or unset CITEPROOF_MODEL_DIR.", models=names, folder=store.folder)
    else:
        finding.state = pb.FINDING_STATE_OFF
        remedy = msg("Each model is fetched on first use. Run `citeproof models pull` to fetch them now.")
    set_message(finding, "detail", detail)
    set_message(finding, "remedy", remedy)
    return finding


def can_find_brands(store: ModelStore) -> bool:
    """Return whether brands can be found without a download."""
    return all(map(store.has, FOR_BRANDS))
