"""Fit the local fact judge's rules to the development cases, and score the rules by cross-validation.

usage: python scripts/fit_facts.py [--cache FILE] [--write] [--misses]

A label is for a whole statement, and does not say which clause or which fact decides it. So each round of fitting
takes the comparison that the last round's rule liked best to be the deciding one.
"""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from calibrate import CachedModels
from citeproof.judgment.v1.judgment_pb2 import JudgeAnswerRequest
from citeproof_common.text.statements import read_sentences
from citeproof_judgment.answer_reading import read_statements
from citeproof_judgment.documents.files import read_text
from citeproof_judgment.facts.claims import BrandClaim, claims_of
from citeproof_judgment.facts.editions import edition_index
from citeproof_judgment.facts.subjects import titles_above
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.local.calibration import Rule
from citeproof_judgment.local.facts.judge import RULES_FILE, FactJudge, FactRules, PanelRules
from citeproof_judgment.local.facts.signals import Comparison
from citeproof_judgment.models.runner import ModelRunner
from citeproof_judgment.models.store import ModelStore
from citeproof_judgment.pipeline.claim_state import verdict_of, verdict_word
from citeproof_judgment.pipeline.index import Index
from citeproof_judgment.pipeline.judge import SearchResult
from citeproof_judgment.pipeline.search import match_statement
from fit_regression import fit

CASES = Path(__file__).parents[1] / "benchmarks" / "fact_cases" / "development.jsonl"
_FOLDS = 5
_ROUNDS = 3
_RIDGE = 4
# The rules that choose the deciding comparisons for the first round.
_FIRST_WRONG = Rule(bias=0, weights={"denial": 1, "support_if_corrected": 1, "relevance_behind": -10})
_FIRST_RIGHT = Rule(bias=0, weights={"first_support": 1, "second_support": 1, "relevance_behind": -10})


@dataclass
class Row:
    """One labelled statement."""

    fold: int
    panel: str
    labels: list[str]
    # The comparisons of each of its claims.
    claims: dict[str, list[Comparison]]


async def compare(claim: BrandClaim, index: Index, brands: Brands, judge: FactJudge) -> tuple[str, list[Comparison]]:
    state = claim.state([index], brands, is_against_facts=True)
    state.set_features(state.given)
    [feature] = state.features
    [source] = state.sources
    matches = await match_statement(state, source, feature.reading, judge.embed, everywhere=False)
    return await judge.compare(state, feature, [SearchResult(feature, source, [], matches)])


async def rows_of(case: dict[str, Any], fold: int, judge: FactJudge) -> list[Row]:
    """Return a row for each of a case's statements about the brand."""
    brands = Brands([[name] for name in (case["myBrand"], *case["competitors"])])
    sheet = Index(read_text(case["facts"]))
    index = edition_index(sheet, [True] * len(sheet), case["myBrand"])
    sentences = read_sentences(case["answer"], [])
    titles = titles_above(sentences)
    request = JudgeAnswerRequest(answer=case["answer"], question=case["query"])
    rows = []
    for statement, reading in read_statements(request, sentences, brands, []):
        labels: list[str] = next(
            (label["verdicts"] for label in case["statements"] if label["has"] in statement.text), []
        )
        claims = claims_of(statement, reading, titles[statement.start], brands, [index])
        if labels and claims:
            row = Row(fold, "", labels, {})
            for claim in claims:
                row.panel, row.claims[claim.clause.reading] = await compare(claim, index, brands, judge)
            rows.append(row)
    return rows


def fit_rule(bags: Sequence[list[Comparison]], others: Sequence[Comparison], rule: Rule) -> Rule:
    """Fit a rule that holds for at least one comparison of each bag, and for none of the others."""
    names = list(others[0].signals)
    for _ in range(_ROUNDS):
        chosen = [max(bag, key=lambda comparison: rule.likelihood(comparison.signals)) for bag in bags if bag]
        inputs = np.array([[row.signals[name] for name in names] for row in (*chosen, *others)], dtype=np.float32)
        fitted = fit(inputs, [[1]] * len(chosen) + [[0]] * len(others), classes=2, ridge=_RIDGE)
        weights = np.subtract(fitted.weights[1], fitted.weights[0]).round(4).tolist()
        rule = Rule(bias=round(fitted.biases[1] - fitted.biases[0], 4), weights=dict(zip(names, weights, strict=True)))
    return rule


def fit_panel(rows: Sequence[Row]) -> PanelRules:
    def alone(row: Row) -> list[Comparison]:
        return [comparison for claim in row.claims.values() for comparison in claim if len(comparison.facts) == 1]

    wrong = [alone(row) for row in rows if row.labels == ["CONTRADICTED"]]
    not_wrong = [comparison for row in rows if "CONTRADICTED" not in row.labels for comparison in alone(row)]
    right = [claim for row in rows if "ENTAIL" in row.labels for claim in row.claims.values()]
    # Of several claims in a wrong statement, it is not known which are right.
    lone_claims = [
        claim for row in rows if "ENTAIL" not in row.labels and len(row.claims) == 1 for claim in row.claims.values()
    ]
    not_right = [comparison for claim in lone_claims for comparison in claim]
    return PanelRules(right=fit_rule(right, not_right, _FIRST_RIGHT), wrong=fit_rule(wrong, not_wrong, _FIRST_WRONG))


def cross_validate(rows: Sequence[Row], *, with_misses: bool) -> None:
    outcomes: Counter[tuple[str, str]] = Counter()
    for fold in range(_FOLDS):
        rules = fit_panel([row for row in rows if row.fold != fold])
        for row in (row for row in rows if row.fold == fold):
            decisions = {claim: rules.decide(comparisons) for claim, comparisons in row.claims.items()}
            verdict = verdict_word(verdict_of(verdict for verdict, _, _ in decisions.values()))
            outcomes[row.labels[0], verdict] += 1
            if with_misses and verdict not in row.labels:
                for claim, (_, deciding, _) in decisions.items():
                    nearest = [deciding] if deciding else row.claims[claim][:1]
                    print(row.labels[0], verdict, claim, *(shown.facts[0].text for shown in nearest), sep=" | ")
    for label in ("CONTRADICTED", "ENTAIL", "NOT_FOUND"):
        print(f"  {label}:", {verdict: count for (wanted, verdict), count in outcomes.items() if wanted == label})


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", default=":memory:", help="a file that keeps the models' results")
    parser.add_argument("--write", action="store_true", help="write the rules")
    parser.add_argument("--misses", action="store_true", help="print each statement that is judged wrongly")
    arguments = parser.parse_args()
    runner = ModelRunner(ModelStore())
    judge = FactJudge(CachedModels(runner, arguments.cache))
    rows = []
    for number, line in enumerate(CASES.read_text(encoding="utf-8").splitlines()):
        rows += await rows_of(json.loads(line), number % _FOLDS, judge)
    runner.close()

    panels = {}
    for panel in sorted({row.panel for row in rows}):
        own_rows = [row for row in rows if row.panel == panel]
        print(f"{panel}, by label and cross-validated verdict:")
        cross_validate(own_rows, with_misses=arguments.misses)
        panels[panel] = fit_panel(own_rows)
    if arguments.write:
        RULES_FILE.write_text(FactRules(panels=panels).model_dump_json(indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
