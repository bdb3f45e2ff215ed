"""Turning several models' out-of-fold scores into one set of true probabilities."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize
from scipy.special import softmax

from classbook.search.arrays.stored import Blend
from classbook.search.weights import TINY, Loss

ENOUGH_ROWS = 10_000  # to fit a few dozen numbers; large classes are thinned to about this
LEAST_PER_CLASS = 20  # and never below this
SHARPNESS = (0.05, 150.0)  # its bounds; above 0, so that even a doubted model breaks ties


def choose_blend(scores: Sequence[np.ndarray], y: np.ndarray, metric: str = "accuracy") -> Blend:
    """Return the blend of m models that best predicts y from their scores, each n x K."""
    rows, counts = _thin(y)
    scores, y = [each[rows] for each in scores], y[rows]
    sharpness, offsets, calibrated = _calibrate_each(scores, y, counts)
    weights = Loss(calibrated, y, counts, metric).best_weights()
    mixture = np.log(np.tensordot(weights, calibrated, 1) + TINY)
    power, _ = _calibrate(mixture, y, counts, shift=False)
    return Blend(sharpness, offsets, weights, power)


def held_out_blend(
    scores: Sequence[np.ndarray], y: np.ndarray, fold: np.ndarray, metric: str = "accuracy"
) -> np.ndarray:
    """Return each row's probabilities from a blend chosen without its fold."""
    probabilities = np.full(scores[0].shape, 1 / scores[0].shape[1])
    for inside in (fold == number for number in np.unique(fold)):
        if not inside.all():
            blend = choose_blend([each[~inside] for each in scores], y[~inside], metric)
            probabilities[inside] = blend([each[inside] for each in scores])
    return probabilities


def blend_loss(scores: Sequence[np.ndarray], y: np.ndarray, metric: str) -> Loss:
    """Return the loss of any mixture of these models, once each is calibrated."""
    rows, counts = _thin(y)
    calibrated = _calibrate_each([each[rows] for each in scores], y[rows], counts)[2]
    return Loss(calibrated, y[rows], counts, metric)


def _calibrate_each(
    scores: Sequence[np.ndarray], y: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each model's sharpness, offsets and probabilities."""
    fits = [_calibrate(each, y, counts) for each in scores]
    calibrated = [softmax(s * each + b, axis=1) for each, (s, b) in zip(scores, fits, strict=True)]
    return np.array([s for s, _ in fits]), np.array([b for _, b in fits]), np.array(calibrated)


def _calibrate(
    scores: np.ndarray, y: np.ndarray, counts: np.ndarray, shift: bool = True
) -> tuple[float, np.ndarray]:
    """Return the s and b for which softmax(s * scores + b) has the least log loss.

    Few rows cannot prove certainty, so one row in n + 2 is taken to be wrong, and each offset
    has a standard normal prior.
    """
    K, doubt = scores.shape[1], 1 / (counts.sum() + 2)
    targets = counts * np.where(np.arange(K)[:, None] == y, 1 - doubt, doubt / max(1, K - 1))
    by_class = np.ascontiguousarray(scores.T - scores.mean(axis=1))  # NumPy sums rows fastest
    spread = by_class.std() or 1.0  # the optimiser works best on numbers near 1
    by_class /= spread

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        s, b = parameters[0], parameters[1:]
        logits = s * by_class + b[:, None]
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        total = odds.sum(axis=0)
        errors = odds * (counts / total) - targets
        value = counts @ np.log(total) - np.vdot(targets, logits) + b @ b / 2
        return value, np.append(np.vdot(errors, by_class), shift * (errors.sum(axis=1) + b))

    bounds = [np.multiply(SHARPNESS, spread), *[(None, None)] * K]
    start = np.append(1.0, np.zeros(K))
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x
    return float(best[0] / spread), best[1:]


def _thin(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return evenly spaced rows of each class, and how many rows each stands for."""
    sizes = np.bincount(y)
    most = max(LEAST_PER_CLASS, ENOUGH_ROWS // len(sizes))
    strides = 1 + (sizes - 1) // most
    rows = np.concatenate([np.flatnonzero(y == k)[:: strides[k]] for k in np.flatnonzero(sizes)])
    return rows, sizes[y[rows]] / np.bincount(y[rows])[y[rows]]
