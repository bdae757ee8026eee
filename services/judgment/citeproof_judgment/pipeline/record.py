"""A finished case, as callers get it."""

from collections.abc import Iterator, Sequence

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_judgment.pipeline.case import ENTAIL, NOT_FOUND, PARTIAL, Case, Evidence, Feature, Ruling
from citeproof_judgment.pipeline.checks import is_close

_CANDIDATES_SHOWN = 3


def judgment_of(case: Case, judge: pb.Judge.ValueType, steps: Sequence[pb.Step]) -> pb.Judgment:
    return pb.Judgment(
        verdict=case.verdict,
        score=round(case.score, 4),
        judge=judge,
        features=[
            pb.Feature(id=each.id, description=each.description, status=case.status(each)) for each in case.features
        ],
        evidence=[each for feature in case.features for each in _evidence_of(case, feature)],
        verifications=[
            pb.Verification(feature=each.feature.id, document=each.source.label, status=each.status, reason=each.reason)
            for each in dict.fromkeys(case.problems)
        ],
        steps=steps,
        models=case.models,
    )


def _evidence_of(case: Case, feature: Feature) -> Iterator[pb.Evidence]:
    passed: dict[Evidence, Ruling] = {}
    for ruling in case.passed(feature):
        for each in ruling.evidence:
            passed.setdefault(each, ruling)
    # The cells of one row of a table are quoted as that row, once.
    rows = {(each.source, each.sentence.start): each for each in reversed(passed)}
    yield from (_shown(each, ruling) for each, ruling in passed.items() if each in rows.values())
    places = {(each.source, each.sentence.position) for each in passed}
    best = set[object]()
    for each in case.evidence(feature):
        place = (each.source, each.sentence.position)
        if place not in best and len(best) < _CANDIDATES_SHOWN:
            best.add(place)
            if place not in places:
                yield _shown(each, None)


def _shown(evidence: Evidence, ruling: Ruling | None) -> pb.Evidence:
    sentence, support = evidence.sentence, ruling.status if ruling else NOT_FOUND
    is_explicit = ruling.is_explicit if ruling else None
    if is_explicit is None:
        is_explicit = is_close(evidence.feature.reading, evidence.text)
    return pb.Evidence(
        id=evidence.id,
        feature=evidence.feature.id,
        document=evidence.source.label,
        match_type=pb.MATCH_TYPE_EXPLICIT if is_explicit else pb.MATCH_TYPE_EQUIVALENT,
        content=evidence.source.index.document.text[sentence.start : sentence.end],
        position=sentence.position,
        start=sentence.start,
        end=sentence.end,
        score=round(evidence.relevance, 4),
        decision=pb.DECISION_PASS if ruling else pb.DECISION_FAIL,
        support=PARTIAL if ruling and support == ENTAIL and len(ruling.evidence) > 1 else support,
    )
