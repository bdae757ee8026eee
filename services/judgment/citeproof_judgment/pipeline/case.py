"""One claim on its way through the steps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_judgment.documents.document import Sentence
from citeproof_judgment.language.clauses import Clause
from citeproof_judgment.pipeline.index import Index

Verdict: TypeAlias = pb.Verdict.ValueType
ENTAIL, PARTIAL, NOT_FOUND, CONTRADICTED = (
    pb.VERDICT_ENTAIL,
    pb.VERDICT_PARTIAL,
    pb.VERDICT_NOT_FOUND,
    pb.VERDICT_CONTRADICTED,
)
# One source's support outweighs another's denial, which is then a caution.
_PRECEDENCE = (ENTAIL, CONTRADICTED, PARTIAL, NOT_FOUND)


@dataclass(frozen=True, eq=False)
class Source:
    # "D1"
    label: str
    index: Index


@dataclass(frozen=True)
class Feature:
    # "F1"
    id: str
    description: str
    # The same, as a sentence that stands alone.
    reading: str


@dataclass(eq=False)
class Evidence:
    """A sentence that may bear on a feature."""

    id: str
    feature: Feature
    source: Source
    number: int
    relevance: float

    @property
    def text(self) -> str:
        return self.source.index.texts[self.number]

    @property
    def sentence(self) -> Sentence:
        return self.source.index.document.sentences[self.number]


@dataclass(kw_only=True, eq=False)
class Ruling:
    """What some evidence, read together, shows of a feature. Unless that is NOT_FOUND, the evidence has passed."""

    feature: Feature
    status: Verdict
    evidence: list[Evidence]
    # That the evidence supports all of the feature.
    likelihood: float
    # The judge calls the wording explicit. None leaves that to code.
    is_explicit: bool | None = None
    # Why evidence that looks right did not pass.
    doubt: str = ""

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(each.source for each in self.evidence))

    @property
    def text(self) -> str:
        return " ".join(each.text for each in self.evidence)


@dataclass(frozen=True)
class Problem:
    feature: Feature
    source: Source
    status: pb.VerificationStatus.ValueType
    reason: str


@dataclass(kw_only=True)
class Case:
    claim: str
    sources: Sequence[Source]
    is_patent: bool = False
    # The request's other claims.
    others: Sequence[str] = ()
    features: list[Feature] = field(default_factory=list)
    rulings: list[Ruling] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # That the claim as a whole is supported, where a judge has read it as a whole.
    likelihood: float | None = None
    # Step D has compared every sentence by meaning, so doing that again costs little.
    is_searched_throughout: bool = False
    models: dict[str, None] = field(default_factory=dict)
    _evidence: dict[tuple[str, str, int], Evidence] = field(default_factory=dict)

    def set_features(self, clauses: Iterable[Clause]) -> None:
        self.features = [Feature(f"F{number}", each.text, each.reading) for number, each in enumerate(clauses, 1)]
        self._evidence.clear()

    def note(self, feature: Feature, source: Source, number: int, relevance: float) -> Evidence:
        """A sentence is evidence once per feature, however often it is found."""
        fresh = Evidence(f"R{len(self._evidence) + 1:04}", feature, source, number, relevance)
        return self._evidence.setdefault((feature.id, source.label, number), fresh)

    def evidence(self, feature: Feature | None = None) -> list[Evidence]:
        """The most relevant first."""
        found = (each for each in self._evidence.values() if feature in (None, each.feature))
        return sorted(found, key=lambda each: -each.relevance)

    def passed(self, feature: Feature | None = None) -> list[Ruling]:
        """The weightiest first."""
        found = (each for each in self.rulings if each.status != NOT_FOUND and feature in (None, each.feature))
        return sorted(found, key=lambda each: (_PRECEDENCE.index(each.status), -each.likelihood))

    def status(self, feature: Feature) -> Verdict:
        return next((each.status for each in self.passed(feature)), NOT_FOUND)

    def short(self) -> list[Feature]:
        return [each for each in self.features if self.status(each) != ENTAIL]

    @property
    def verdict(self) -> Verdict:
        return verdict_of(map(self.status, self.features))

    @property
    def score(self) -> float:
        if self.likelihood is not None:
            return self.likelihood
        by_feature = ([each.likelihood for each in self.rulings if each.feature == one] for one in self.features)
        return min(max(likelihoods, default=0) for likelihoods in by_feature)

    def lower(self, ruling: Ruling, reason: str, likelihood: float) -> None:
        """For a match that is overstated: it supports a part at most."""
        ruling.status, ruling.likelihood = PARTIAL, min(ruling.likelihood, likelihood)
        self.likelihood = None if self.likelihood is None else min(self.likelihood, likelihood)
        self.caution(ruling.feature, ruling.sources[0], reason)

    def caution(self, feature: Feature, source: Source, reason: str) -> None:
        self.problems.append(Problem(feature, source, pb.VERIFICATION_STATUS_CAUTION, reason))

    def warn(self, feature: Feature, source: Source, reason: str) -> None:
        self.problems.append(Problem(feature, source, pb.VERIFICATION_STATUS_WARNING, reason))


def verdict_of(statuses: Iterable[Verdict]) -> Verdict:
    distinct = set(statuses)
    if CONTRADICTED in distinct:
        return CONTRADICTED
    return distinct.pop() if len(distinct) == 1 else PARTIAL


def word(verdict: Verdict) -> str:
    return pb.Verdict.Name(verdict).removeprefix("VERDICT_")
