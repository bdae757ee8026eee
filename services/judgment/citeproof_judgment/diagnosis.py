"""Whether the local judge is ready, without asking the hub."""

from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof_judgment.models.catalog import MODELS
from citeproof_judgment.models.store import Store


def diagnose(store: Store) -> pb.Finding:
    finding = pb.Finding(subject="models", state=pb.FINDING_STATE_OK, detail="the local judge has all its models")
    if missing := [model for model in MODELS if not store.is_here(model)]:
        size = sum(model.download_bytes for model in missing) / 1e9
        finding.state = pb.FINDING_STATE_WARNING if store.folder else pb.FINDING_STATE_OFF
        finding.detail = f"the local judge lacks {len(missing)} of its {len(MODELS)} models ({size:.1f} GB)"
        finding.remedy = (
            f"Put {', '.join(model.name for model in missing)} in {store.folder}, or unset CITEPROOF_MODEL_DIR."
            if store.folder
            else "Each is fetched on first use; `citeproof models pull` does that now."
        )
    return finding
