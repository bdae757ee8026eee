"""Measure the local brand finder on the model-labelled cases.

    python -m benchmarks.brand_accuracy [development] [held-out]

The weights were fitted on the development cases, so only the held-out figures say what to expect of new answers.
scripts/fit_brands.py gives cross-validated figures for the development cases.
"""

import asyncio
import sys
from collections.abc import Sequence

from benchmarks.brand_scoring import LANGUAGES, Scores, load_cases
from citeproof_judgment.brands.brand import listed_brands
from citeproof_judgment.brands.by_model import LocalFinder
from citeproof_judgment.brands.layout import Layout
from citeproof_judgment.brands.weights import Weights
from citeproof_judgment.models.runner import ModelRunner
from citeproof_judgment.models.store import ModelStore

PARTS = ("development", "held-out")


async def measure(parts: Sequence[str]) -> None:
    models = ModelRunner(ModelStore())
    for part in parts:
        for language in LANGUAGES:
            scores = Scores()
            cases = load_cases(language, part)
            for case in cases:
                finder = LocalFinder(Layout(case.answer), case.query, models.read, Weights.load())
                brands = await finder.find(listed_brands(case.request()))
                scores.add(case, [brand.as_proto() for brand in brands])
            print(f"{language}-{part}, {len(cases)} answers: {scores}", flush=True)
    models.close()


if __name__ == "__main__":
    asyncio.run(measure(sys.argv[1:] or PARTS))
