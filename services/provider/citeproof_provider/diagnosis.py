"""What the provider can say of its own set-up without asking a vendor."""

from collections.abc import Collection, Mapping

from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof_provider.prices import Prices
from citeproof_provider.settings import Engine, Llm, ProviderSettings

_FETCH = {
    "public": (pb.FINDING_STATE_OK, "cited pages on public addresses are checked", ""),
    "off": (pb.FINDING_STATE_OFF, "no cited page is opened", "Unset CITEPROOF_FETCH to find dead links."),
    "loopback": (pb.FINDING_STATE_WARNING, "only 127.0.0.0/8 is opened", "Unset CITEPROOF_FETCH outside tests."),
}


def diagnose(
    engines: Mapping[str, Engine], llm: Llm | None, settings: ProviderSettings, prices: Prices
) -> list[pb.Finding]:
    state, detail, remedy = _FETCH[settings.fetch]
    source = f"{settings.prices} over the bundled table" if settings.prices else "the bundled table"
    return [
        *(_diagnose_engine(engine, prices) for engine in engines.values()),
        _diagnose_llm(llm),
        pb.Finding(subject="pages", state=state, detail=detail, remedy=remedy),
        pb.Finding(subject="prices", state=pb.FINDING_STATE_OK, detail=f"{source}, as of {prices.as_of}"),
    ]


def diagnose_research(easy: Llm | None, hard: Llm | None, indexes: Collection[str]) -> list[pb.Finding]:
    writers = pb.Finding(subject="writers", state=pb.FINDING_STATE_OFF, detail="research quotes its sources")
    if easy and hard:
        writers.state, writers.detail = (
            pb.FINDING_STATE_OK,
            f"{easy.model} for the easy levels, {hard.model} for the hard ones (not tried)",
        )
    else:
        writers.remedy = (
            "Set CITEPROOF_LLM_MODEL, or CITEPROOF_EASY_MODEL and _HARD_MODEL, to have four levels written."
        )
    state = pb.FINDING_STATE_OK if indexes else pb.FINDING_STATE_OFF
    return [
        writers,
        pb.Finding(subject="papers", state=state, detail=f"research searches {', '.join(['the library', *indexes])}"),
    ]


def _diagnose_llm(llm: Llm | None) -> pb.Finding:
    if llm is None:
        remedy = "Set CITEPROOF_LLM_MODEL to have an LLM judge."
        return pb.Finding(subject="llm", state=pb.FINDING_STATE_OFF, detail="the local judge is used", remedy=remedy)
    detail = f"{llm.model} at {llm.base_url} (not tried) judges all but patent claims"
    return pb.Finding(subject="llm", state=pb.FINDING_STATE_OK, detail=detail)


def _diagnose_engine(engine: Engine, prices: Prices) -> pb.Finding:
    vendor = engine.vendor
    if not engine.key:
        detail, remedy = f"no key; model {engine.model}", f"Set {' or '.join(vendor.key_names)} to ask it."
        return pb.Finding(subject=vendor.name, state=pb.FINDING_STATE_OFF, detail=detail, remedy=remedy)
    finding = pb.Finding(
        subject=vendor.name,
        state=pb.FINDING_STATE_OK,
        detail=f"{engine.key_name} is set (not tried); model {engine.model}",
    )
    if engine.base_url != vendor.base_url:
        finding.detail += f" at {engine.base_url}"
    if not vendor.asked_by_default:
        finding.detail += "; asked only when named"
    if prices.of_model(engine.model) is None:
        finding.state = pb.FINDING_STATE_WARNING
        finding.remedy = "The model has no known price. Check its name, or add it in a CITEPROOF_PRICES file."
    return finding
