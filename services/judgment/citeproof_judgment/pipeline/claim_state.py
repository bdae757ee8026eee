"""The state of one claim while it is judged: its features, and the evidence, rulings and problems found so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_common.messages import UserMessage
from citeproof_judgment.documents.document import Sentence
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.language.clauses import Clause
from citeproof_judgment.patents.wording import without_numerals
from citeproof_judgment.pipeline.index import Index
from citeproof_judgment.pipeline.scope import Scope, find_scope

Verdict: TypeAlias = pb.Verdict.ValueType
ENTAIL = pb.VERDICT_ENTAIL
PARTIAL = pb.VERDICT_PARTIAL
NOT_FOUND = pb.VERDICT_NOT_FOUND
CONTRADICTED = pb.VERDICT_CONTRADICTED
# The most that a ruling can score once code or a second reading has found it overstated.
MAX_OVERSTATED_SCORE = 0.3
# One source's support outweighs another's denial, which is then a caution.
_PRECEDENCE = (ENTAIL, CONTRADICTED, PARTIAL, NOT_FOUND)


@dataclass(frozen=True, eq=False)
class Source:
    """A document that the claim is judged against."""

    # Such as "D1".
    label: str
    index: Index


@dataclass(frozen=True)
class Feature:
    """A part of a claim that is true or false by itself."""

    # Such as "F1".
    id: str
    description: str
    # The description as a sentence that stands alone.
    reading: str


@dataclass(eq=False)
class Evidence:
    """A sentence that may bear on a feature."""

    # Such as "R0001".
    id: str
    feature: Feature
    source: Source
    # The sentence's number in the source.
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
    """What some evidence, read together, shows of a feature. The evidence has passed unless the status is NOT_FOUND."""

    feature: Feature
    status: Verdict
    evidence: list[Evidence]
    # How likely it is that the evidence supports all of the feature.
    likelihood: float
    # Whether the judge calls the wording explicit. None leaves that to code.
    is_explicit: bool | None = None
    # The evidence is the claim word for word, so nothing lowers the ruling.
    is_quotation: bool = False
    # Why evidence that looks right did not pass.
    doubt: UserMessage | None = None
    # The text that the evidence was compared with: the feature's reading, unless a range in it was narrowed.
    claimed: str = ""

    def __post_init__(self) -> None:
        self.claimed = self.claimed or self.feature.reading

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(evidence.source for evidence in self.evidence))

    @property
    def text(self) -> str:
        return " ".join(evidence.text for evidence in self.evidence)

    def passage(self, state: "ClaimState") -> str:
        """Return the evidence's text for comparing figures, which for a patent is without reference numerals."""
        return without_numerals(self.text, self.claimed) if state.is_patent else self.text


@dataclass(frozen=True)
class Problem:
    """A caution or a warning about a feature's evidence. Callers get it as a `Verification`."""

    feature: Feature
    source: Source
    status: pb.VerificationStatus.ValueType
    reason: UserMessage


@dataclass(kw_only=True)
class ClaimState:
    """A claim with its context, and what the steps have found about it."""

    claim: str
    sources: Sequence[Source]
    is_patent: bool = False
    # The claim is a sentence of a written answer, and does not stand alone.
    is_from_answer: bool = False
    is_table_row: bool = False
    # The claim is about the first of `brands`, and is judged for the fact check. The sources are the user's facts, or
    # else a page that the claim is traced to.
    is_fact_check: bool = False
    is_against_facts: bool = False
    # The subject that was filled in for the claim, and the claim's words before that.
    subject: str = ""
    as_written: str = ""
    brands: Brands = field(default_factory=Brands)
    # The request's other claims.
    others: Sequence[str] = ()
    # The claims that this one depends on, which say what "said frame" is.
    parents: Sequence[str] = ()
    # The claim's split, if a rule or a person made it beforehand.
    given: Sequence[Clause] = ()

    # The steps fill in the rest.
    features: list[Feature] = field(default_factory=list)
    rulings: list[Ruling] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # How likely it is that the whole claim is supported, if a judge has read it as a whole.
    likelihood: float | None = None
    # The names of the models that judged, as an ordered set.
    models: dict[str, None] = field(default_factory=dict)
    _evidence: dict[tuple[str, str, int], Evidence] = field(default_factory=dict)
    _scopes: dict[Source, Scope] = field(default_factory=dict)

    def fresh_copy(self) -> "ClaimState":
        """Return a state with the same claim and context, in which nothing has been found yet."""
        return replace(self, features=[], rulings=[], problems=[], likelihood=None, models={}, _evidence={})

    def scope(self, source: Source) -> Scope:
        """Return which of a source's sentences can speak for or against a statement."""
        if source not in self._scopes:
            self._scopes[source] = find_scope(source.index, self.claim, self.subject, self.brands)
        return self._scopes[source]

    def set_features(self, clauses: Iterable[Clause]) -> None:
        """Replace the features, and forget the evidence for the old ones."""
        self.features = [Feature(f"F{number}", clause.text, clause.reading) for number, clause in enumerate(clauses, 1)]
        self._evidence.clear()

    def add_evidence(self, feature: Feature, source: Source, number: int, relevance: float) -> Evidence:
        """Record a sentence as evidence for a feature and return it. A sentence found again keeps its first record."""
        evidence = Evidence(f"R{len(self._evidence) + 1:04}", feature, source, number, relevance)
        return self._evidence.setdefault((feature.id, source.label, number), evidence)

    def evidence(self, feature: Feature | None = None) -> list[Evidence]:
        """Return the evidence for one feature or for all, the most relevant first."""
        wanted = [evidence for evidence in self._evidence.values() if feature is None or evidence.feature == feature]
        return sorted(wanted, key=lambda evidence: -evidence.relevance)

    def passed_rulings(self, feature: Feature | None = None, source: Source | None = None) -> list[Ruling]:
        """Return the rulings that are not NOT_FOUND, the most decisive first.

        With `source`, only the rulings that rest on that source alone are returned.
        """
        rulings = [ruling for ruling in self.rulings if ruling.status != NOT_FOUND]
        if feature is not None:
            rulings = [ruling for ruling in rulings if ruling.feature == feature]
        if source is not None:
            rulings = [ruling for ruling in rulings if ruling.sources == [source]]
        return sorted(rulings, key=lambda ruling: (_PRECEDENCE.index(ruling.status), -ruling.likelihood))

    def passed_evidence(self, feature: Feature) -> list[Evidence]:
        """Return the evidence of a feature's passed rulings, without repeats."""
        return list(dict.fromkeys(evidence for ruling in self.passed_rulings(feature) for evidence in ruling.evidence))

    def withdraw_rulings(self, feature: Feature, source: Source) -> None:
        """Remove a feature's rulings that rest on this source alone."""
        self.rulings = [ruling for ruling in self.rulings if ruling.feature != feature or ruling.sources != [source]]

    def status(self, feature: Feature, source: Source | None = None) -> Verdict:
        """Return what all the sources, or one source alone, show of a feature."""
        rulings = self.passed_rulings(feature, source)
        return rulings[0].status if rulings else NOT_FOUND

    def open_sources(self, feature: Feature) -> list[Source]:
        """Return the sources that are still worth searching for a feature.

        Any one source settles a statement, but a patent claim gets a verdict for each reference.
        """
        if self.is_patent:
            return [source for source in self.sources if self.status(feature, source) != ENTAIL]
        return [] if self.status(feature) == ENTAIL else list(self.sources)

    def unsettled_features(self) -> list[Feature]:
        """Return the features for which some source is still worth searching."""
        return [feature for feature in self.features if self.open_sources(feature)]

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.status(feature) for feature in self.features)

    @property
    def score(self) -> float:
        """How likely the claim is to be supported: by a reading of the whole, or else by its weakest feature."""
        if self.likelihood is not None:
            return self.likelihood
        return min(self._best_likelihood(feature) for feature in self.features)

    def _best_likelihood(self, feature: Feature) -> float:
        return max((ruling.likelihood for ruling in self.rulings if ruling.feature == feature), default=0)

    def lower(self, ruling: Ruling, reason: UserMessage, likelihood: float) -> None:
        """Lower an overstated ruling to PARTIAL, cap its likelihood, and add a caution."""
        if ruling.is_quotation:
            return
        ruling.status = PARTIAL
        ruling.likelihood = min(ruling.likelihood, likelihood)
        if self.likelihood is not None:
            self.likelihood = min(self.likelihood, likelihood)
        self.caution(ruling.feature, ruling.sources[0], reason)

    def caution(self, feature: Feature, source: Source, reason: UserMessage) -> None:
        self.problems.append(Problem(feature, source, pb.VERIFICATION_STATUS_CAUTION, reason))

    def warn(self, feature: Feature, source: Source, reason: UserMessage) -> None:
        self.problems.append(Problem(feature, source, pb.VERIFICATION_STATUS_WARNING, reason))


def label_sources(indexes: Iterable[Index]) -> list[Source]:
    """Return the indexes as sources "D1", "D2" and so on."""
    return [Source(f"D{number}", index) for number, index in enumerate(indexes, 1)]


def verdict_of(statuses: Iterable[Verdict]) -> Verdict:
    """Return a claim's verdict from the statuses of its features."""
    distinct = set(statuses)
    if CONTRADICTED in distinct:
        return CONTRADICTED
    return distinct.pop() if len(distinct) == 1 else PARTIAL


def verdict_word(verdict: Verdict) -> str:
    """Return a verdict's name without its prefix, such as "ENTAIL"."""
    return pb.Verdict.Name(verdict).removeprefix("VERDICT_")
