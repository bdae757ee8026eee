"""The fitted rules that turn signals into likelihoods. scripts/calibrate.py writes their file."""

import math
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from citeproof_judgment.local.reading import Reading

FILE = Path(__file__).with_name("calibration.json")


class Rule(BaseModel):
    """A logistic regression, fitted as if half of all claims were supported."""

    bias: float
    weights: dict[str, float]
    # Weights for the model's inner state, where they help.
    state_weights: list[float] = []

    def likelihood(self, reading: Reading) -> float:
        log_odds = (
            self.bias
            - reading.odds_against
            + sum(weight * reading.signals[name] for name, weight in self.weights.items())
        )
        if self.state_weights:
            log_odds += float(reading.state @ self.state_weights)
        return (1 + math.tanh(log_odds / 2)) / 2


class Calibration(BaseModel):
    # By panel: that a passage supports all of a text.
    supported: dict[str, Rule]
    # That it supports a part of a text that it does not wholly support.
    partly: Rule

    @staticmethod
    @cache
    def load() -> "Calibration":
        return Calibration.model_validate_json(FILE.read_bytes())
