"""The fact judge's part in each step."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_judgment.language.figures import find_figures
from citeproof_judgment.language.terms import language_of
from citeproof_judgment.local.calibration import Rule
from citeproof_judgment.local.facts.candidates import Candidate, find_candidates
from citeproof_judgment.local.facts.signals import Comparison, compare
from citeproof_judgment.local.panels import panel_for
from citeproof_judgment.local.rulings import ruling_on
from citeproof_judgment.local.scoring import Models
from citeproof_judgment.pipeline.claim_state import CONTRADICTED, ENTAIL, NOT_FOUND, ClaimState, Feature, Verdict
from citeproof_judgment.pipeline.contradictions import words_of
from citeproof_judgment.pipeline.judge import SearchResult
from citeproof_judgment.pipeline.quotations import pass_quotations

RULES_FILE = Path(__file__).with_name("rules.json")
# A false alarm, or a wrong fact that is called right, costs the user more than no verdict. So each takes more than
# even odds.
_WRONG_MARK = 0.6
_RIGHT_MARK = 0.65


class PanelRules(BaseModel):
    """That a fact shows a claim to be right, and that it shows it to be wrong."""

    right: Rule
    wrong: Rule

    def decide(self, comparisons: Sequence[Comparison]) -> tuple[Verdict, Comparison | None, float]:
        """Return the verdict, the comparison that decides it, and how likely the claim is to be right."""
        if not comparisons:
            return NOT_FOUND, None, 0
        best_for = max(comparisons, key=self._likelihood_of_right)
        best_against = max(comparisons, key=self._likelihood_of_wrong)
        right = self._likelihood_of_right(best_for)
        wrong = self._likelihood_of_wrong(best_against)
        if wrong >= max(_WRONG_MARK, right):
            return CONTRADICTED, best_against, 1 - wrong
        if right >= max(_RIGHT_MARK, wrong):
            return ENTAIL, best_for, right
        return NOT_FOUND, None, min(right, 1 - wrong)

    def _likelihood_of_right(self, comparison: Comparison) -> float:
        return self.right.likelihood(comparison.signals) if comparison.may_support else 0

    def _likelihood_of_wrong(self, comparison: Comparison) -> float:
        return self.wrong.likelihood(comparison.signals) if comparison.may_contradict else 0


class FactRules(BaseModel):
    """The fitted rules, by panel. scripts/fit_facts.py writes their file."""

    panels: dict[str, PanelRules]

    @staticmethod
    @cache
    def load() -> "FactRules":
        return FactRules.model_validate_json(RULES_FILE.read_bytes())


class FactJudge:
    """Judges one claim about the user's brand, which is the first of the claim's brands."""

    kind = pb.JUDGE_LOCAL

    def __init__(self, models: Models) -> None:
        self._models = models
        self.embed = models.embed

    async def split(self, state: ClaimState) -> None:
        return None

    async def queries(self, state: ClaimState, features: Sequence[Feature]) -> list[list[str]]:
        return [[] for _ in features]

    async def decide(self, state: ClaimState, searches: Sequence[SearchResult]) -> None:
        if pass_quotations(state):
            return
        for feature in state.features:
            panel_name, comparisons = await self.compare(state, feature, searches)
            verdict, deciding, likelihood = FactRules.load().panels[panel_name].decide(comparisons)
            places = [fact.place for fact in _needed(feature.reading, deciding.facts)] if deciding else []
            state.rulings.append(ruling_on(state, feature, verdict, places, likelihood))

    async def decide_again(self, state: ClaimState, searches: Sequence[SearchResult]) -> None:
        """Step C has compared the claim with all the facts that are near it."""

    async def review(self, state: ClaimState) -> None:
        """Only code checks the result."""

    async def decide_at_once(self, state: ClaimState, searches: Sequence[SearchResult]) -> None:
        await self.decide(state, searches)

    async def compare(
        self, state: ClaimState, feature: Feature, searches: Sequence[SearchResult]
    ) -> tuple[str, list[Comparison]]:
        """Return the name of the panel that read a feature, and its comparisons with the nearest facts."""
        found = [search.matches for search in searches if search.feature == feature]
        brand = state.brands.names[0][0]
        # The models read the claim better without the brand as its label, and every candidate is about the brand.
        claim = state.brands.respell(feature.reading, brand).removeprefix(f"{brand}: ")
        candidates = await find_candidates(state, claim, found, self.embed)
        panel = panel_for(claim, found)
        state.models.update(dict.fromkeys(f"{model.repository}@{model.short_revision}" for model in panel.models))
        return panel.name, await compare(claim, brand, candidates, panel, self._models)


def _needed(claim: str, facts: Sequence[Candidate]) -> list[Candidate]:
    """Return the first of some facts, and the others that add a word or a figure of the claim's."""

    def details(text: str) -> set[str]:
        return words_of(text) | {str(figure.value) for figure in find_figures(text)}

    if language_of(claim) != language_of(facts[0].text):  # no words can be compared
        return list(facts)
    needed: list[Candidate] = []
    missing = details(claim)
    for fact in facts:
        if not needed or missing & details(fact.text):
            needed.append(fact)
            missing -= details(fact.text)
    return needed
