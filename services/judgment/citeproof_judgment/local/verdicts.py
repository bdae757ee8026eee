"""From a reading to a likelihood and a ruling."""

from citeproof_judgment.language.subjects import named_subject
from citeproof_judgment.language.terms import language_of, names, terms
from citeproof_judgment.local.calibration import Calibration
from citeproof_judgment.local.reading import ENGLISH, Reading
from citeproof_judgment.pipeline.case import CONTRADICTED, ENTAIL, NOT_FOUND, OVERSTATED, PARTIAL, Case, Feature, Ruling

# Above even odds, since passing a wrong claim costs more than doubting a right one.
PASS_MARK = 0.55
_PARTIAL_MARK = 0.5
# Relevance. The models find entailment and contradiction in unrelated text, so they are not shown it.
GATE = 0.25
_GATE_TO_DENY, _GATE_TO_DENY_ALONE, _NEARLY_QUOTED = 0.4, 0.55, 0.7
# Log-odds, of contradiction and of entailment.
_DENIES, _DOUBTS = 2, -2
# The rule for partial support is fitted to English. Elsewhere the models have to lean that way too.
_LEAST_PARTIAL_ELSEWHERE = 0.1


class Verdicts:
    def __init__(self, rules: Calibration) -> None:
        self._rules = rules

    def likelihood(self, reading: Reading) -> float:
        """No likeness of wording outweighs a model that denies a text, or doubts one that is nearly a quotation."""
        likelihood, signals = self._rules.supported[reading.panel.name].likelihood(reading), reading.signals
        is_altered = signals["relevance"] >= _NEARLY_QUOTED and signals["entailment"] < _DOUBTS
        is_denied = signals["contradiction"] > max(signals["entailment"], 0)
        is_vetoed = is_altered or is_denied or reading.doubt or reading.rival
        return min(likelihood, OVERSTATED) if is_vetoed else likelihood

    def rule(self, case: Case, feature: Feature, reading: Reading, denial: Reading | None = None) -> Ruling:
        """`denial` is the reading of a sentence that contradicts the feature."""
        likelihood, status, places = self.likelihood(reading), NOT_FOUND, reading.telling()
        if likelihood >= PASS_MARK:
            status = ENTAIL
        elif against := [reading.rival] if reading.rival else denial and not denial.doubt and denial.telling():
            status, places, likelihood = CONTRADICTED, against, min(likelihood, OVERSTATED)
        elif self._supports_a_part(feature, reading, likelihood):
            status = PARTIAL
        evidence = [case.note(feature, each.source, number, float(each.rank[number])) for each, number in places]
        return Ruling(feature=feature, status=status, evidence=evidence, likelihood=likelihood, doubt=reading.doubt)

    def _supports_a_part(self, feature: Feature, reading: Reading, likelihood: float) -> bool:
        if reading.doubt or not bears_on(feature, reading):
            return False
        leans = reading.signals["contradiction"] < 0 and likelihood >= _LEAST_PARTIAL_ELSEWHERE
        return (leans or reading.panel is ENGLISH) and self._rules.partly.likelihood(reading) >= _PARTIAL_MARK


def denies(feature: Feature, reading: Reading, *, alone: bool = False) -> bool:
    """A sentence that is read `alone` may be about something else, so it has to be nearer."""
    is_near = reading.signals["relevance"] >= (_GATE_TO_DENY_ALONE if alone else _GATE_TO_DENY)
    return is_near and reading.signals["contradiction"] > _DENIES and bears_on(feature, reading)


def bears_on(feature: Feature, reading: Reading) -> bool:
    """To speak of the same company is neither to support nor to deny a part of what is said of it."""
    passage = " ".join(text for each in reading.excerpts for text in each.texts)
    if language_of(passage) != language_of(feature.reading):
        return True
    named = names(feature.reading).keys() | set(terms(named_subject(feature.reading)))
    return bool((set(terms(feature.reading)) - named) & set(terms(passage)))
