"""Fitting a multinomial logistic regression, for scripts/fit_brands.py."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from citeproof_judgment.brands.weights import Regression, log_softmax
from citeproof_judgment.models.runtime import Floats

_MAX_STEPS = 70
_REMEMBERED_STEPS = 10
_TOLERANCE = 1e-5
_DIGITS = 5


def fit(inputs: Floats, allowed: Sequence[Sequence[int]], classes: int, ridge: float) -> Regression:
    """Fit a ridge regression. `allowed` lists the classes that are right for each row of `inputs`."""
    means = inputs.mean(axis=0)
    scales = np.maximum(inputs.std(axis=0), 0.05)
    rows = np.column_stack(
        [(inputs - means) / scales, np.full(len(inputs), 10, np.float32)]
    )  # a bias, hardly penalised
    barred = np.full((len(rows), classes), -1e4, np.float32)
    for row, right in enumerate(allowed):
        barred[row, list(right)] = 0

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(classes, -1)
        logs = log_softmax(rows @ weights.T)
        errors = np.exp(logs) - np.exp(log_softmax(logs + barred))
        loss = -np.logaddexp.reduce(logs + barred, axis=1).sum(dtype=np.float64) + ridge / 2 * (flat @ flat)
        return float(loss), (errors.T @ rows + ridge * weights).ravel()

    fitted = _minimize(loss_and_gradient, np.zeros(classes * rows.shape[1], np.float32)).reshape(classes, -1)
    # The regression takes its inputs as they are, so the standardisation is folded into its weights and biases.
    weights = (fitted[:, :-1] / scales).astype(np.float64).round(_DIGITS)
    biases = (10 * fitted[:, -1] - weights @ means).round(_DIGITS)
    return Regression(weights=weights.tolist(), biases=biases.tolist())


def _minimize(function: Callable[[Floats], tuple[float, Floats]], point: Floats) -> Floats:
    """Return the point at which a function is lowest, by L-BFGS with a backtracking line search."""
    loss, gradient = function(point)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_REMEMBERED_STEPS)
    for _ in range(_MAX_STEPS):
        step = -_newton_direction(gradient, history)
        new_loss, new_gradient = function(point + step)
        while new_loss > loss and np.abs(step).max() > _TOLERANCE:
            step /= 2
            new_loss, new_gradient = function(point + step)
        if loss - new_loss < _TOLERANCE * loss:
            break
        if step @ (new_gradient - gradient) > 0:
            history.append((step, new_gradient - gradient))
        point, loss, gradient = point + step, new_loss, new_gradient
    return point


def _newton_direction(gradient: Floats, history: Sequence[tuple[Floats, Floats]]) -> Floats:
    """Estimate the inverse Hessian times the gradient, from earlier steps and their changes of gradient."""
    if not history:
        return np.asarray(gradient / np.linalg.norm(gradient))
    direction = gradient.copy()
    shares = []
    for step, change in reversed(history):
        shares.append(step @ direction / (step @ change))
        direction -= shares[-1] * change
    step, change = history[-1]
    direction *= step @ change / (change @ change)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += step * (share - change @ direction / (step @ change))
    return direction
