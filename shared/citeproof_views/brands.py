"""The one name of each stance, kind of brand, fact-check verdict and origin of a wrong fact."""

from citeproof.gateway.v1 import brand_pb2, judgment_pb2
from citeproof.gateway.v1.brand_pb2 import BrandKind, Stance
from citeproof.gateway.v1.judgment_pb2 import Origin, Verdict
from citeproof_common.messages import msg
from citeproof_views.i18n import translate

_STANCE_NAMES = {
    brand_pb2.STANCE_RECOMMENDED: msg("recommended"),
    brand_pb2.STANCE_NEUTRAL: msg("neutral"),
    brand_pb2.STANCE_WARNED: msg("warned against"),
    brand_pb2.STANCE_UNKNOWN: msg("unknown to the engine"),
}
# Every stance has a mark, so that no meaning rests on colour alone.
_STANCE_MARKS = {
    brand_pb2.STANCE_RECOMMENDED: "▲",
    brand_pb2.STANCE_NEUTRAL: "–",
    brand_pb2.STANCE_WARNED: "▼",
}
_KIND_NAMES = {
    brand_pb2.BRAND_KIND_MINE: msg("you"),
    brand_pb2.BRAND_KIND_RIVAL: msg("rival"),
}
_FACT_VERDICT_NAMES = {
    judgment_pb2.VERDICT_ENTAIL: msg("matches your facts"),
    judgment_pb2.VERDICT_PARTIAL: msg("partly matches your facts"),
    judgment_pb2.VERDICT_CONTRADICTED: msg("wrong fact"),
    judgment_pb2.VERDICT_NOT_FOUND: msg("not in your facts"),
}
_ORIGIN_NAMES = {
    judgment_pb2.ORIGIN_OWN_PAGE: msg("your own page"),
    judgment_pb2.ORIGIN_THIRD_PARTY: msg("someone else's page"),
    judgment_pb2.ORIGIN_ENGINE: msg("the engine itself"),
}
_ORIGIN_EXPLANATIONS = {
    judgment_pb2.ORIGIN_OWN_PAGE: msg("A page of yours that the engine cites says this, so correct that page."),
    judgment_pb2.ORIGIN_THIRD_PARTY: msg("A page that the engine cites says this, so ask its owner to correct it."),
    judgment_pb2.ORIGIN_ENGINE: msg("The pages that the engine cites for this were read, and none of them says it."),
}


def stance_name(stance: Stance.ValueType) -> str:
    """Return a stance's name in the current language, such as "warned against"."""
    return translate(_STANCE_NAMES.get(stance, msg("stance not read")))


def stance_mark(stance: Stance.ValueType) -> str:
    """Return a stance's one-character mark, such as "▼"."""
    return _STANCE_MARKS.get(stance, "?")


def kind_name(kind: BrandKind.ValueType) -> str:
    """Return whose a brand is: "you", "rival" or "not listed"."""
    return translate(_KIND_NAMES.get(kind, msg("not listed")))


def fact_verdict_name(verdict: Verdict.ValueType) -> str:
    """Return the name of a fact check's verdict, such as "wrong fact"."""
    return translate(_FACT_VERDICT_NAMES.get(verdict, msg("not checked against your facts")))


def origin_name(origin: Origin.ValueType) -> str:
    """Return where a wrong fact came from, such as "your own page"."""
    return translate(_ORIGIN_NAMES.get(origin, msg("not traced")))


def origin_explanation(origin: Origin.ValueType) -> str:
    """Return one sentence that says what an origin means."""
    untraced = msg("The sentence cites nothing, or a page that it cites was not read.")
    return translate(_ORIGIN_EXPLANATIONS.get(origin, untraced))
