"""The fitted regressions that find brands and read stance. scripts/fit_brands.py writes their file."""

from functools import cache, cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from citeproof_judgment.models.runtime import Floats

FILE = Path(__file__).with_name("weights.json")


class Regression(BaseModel):
    """A multinomial logistic regression, with a row of weights and a bias for each class."""

    weights: list[list[float]]
    biases: list[float]

    @cached_property
    def _matrix(self) -> Floats:
        return np.array(self.weights, dtype=np.float32).T

    def probabilities(self, inputs: Floats) -> Floats:
        """Return the probability of each class, for one row of inputs or for each of several."""
        return np.exp(log_softmax(inputs @ self._matrix + np.array(self.biases, dtype=np.float32)))


class Weights(BaseModel):
    # A word's `tagging.Tag`, from its vector.
    words: Regression
    # Whether an answer offers any brand, as a news summary does not, from the mean of its words' vectors.
    answers: Regression
    # Whether a candidate is a brand, from `selection.signals`.
    brands: Regression
    # A remark's `tones.Tone`, from its vector.
    tones: Regression
    # A brand's stance, from `stance.signals`.
    stances: Regression

    @staticmethod
    @cache
    def load() -> "Weights":
        return Weights.model_validate_json(FILE.read_bytes())


def log_softmax(logits: Floats) -> Floats:
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))
