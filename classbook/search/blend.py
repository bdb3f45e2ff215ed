"""Turning several models' out-of-fold scores into one set of true probabilities."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from classbook.search.arrays.stored import TINY, Blend
from classbook.search.mixing import LEAST_SPREAD, Mix, fit_mix
from classbook.search.weights import Loss

ENOUGH_ROWS = 6000  # to fit a few dozen numbers; large classes are thinned to about this
LEAST_PER_CLASS = 20  # and never below this
SMOOTHED_ROWS = 50  # among which a pseudo-count of one mistake is shared
PENALTY = 0.01  # L2, on an inverse temperature: enough to settle it where the scores never vary
LEAST_INVERSE_TEMPERATURE = 1e-3  # above 0, so that even a doubted model breaks ties


def choose_blend(scores: Sequence[np.ndarray], y: np.ndarray, metric: str = "accuracy") -> Blend:
    """Return the blend of m models that best predicts y from their scores, each n x K."""
    rows, counts = _thin(y)
    scores, y = [each[rows] for each in scores], y[rows]
    inverse_temperatures, offsets, calibrated = _calibrate_each(scores, y, counts)
    weights = Loss(calibrated, y, counts, metric).best_weights()
    mixture = np.log(np.tensordot(weights, calibrated, 1) + TINY)
    return Blend(inverse_temperatures, offsets, weights, *_calibrate(mixture, y, counts))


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
    """Return each model's inverse temperature, offsets and probabilities."""
    fits = [_calibrate(each, y, counts) for each in scores]
    calibrated = [softmax(s * each + b, axis=1) for each, (s, b) in zip(scores, fits, strict=True)]
    return np.array([s for s, _ in fits]), np.array([b for _, b in fits]), np.array(calibrated)


def _calibrate(scores: np.ndarray, y: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the s and b for which softmax(s * scores + b) has the least log loss.

    Few rows cannot prove certainty, so the labels are smoothed by a pseudo-count of one mistake.
    """
    K = scores.shape[1]
    spread = (scores - scores.mean(axis=1, keepdims=True)).std()
    spread = spread if spread > LEAST_SPREAD else 1.0
    smoothed = np.arange(0, len(y), 1 + len(y) // SMOOTHED_ROWS)
    mix = fit_mix(
        np.vstack([scores, scores[smoothed]])[None],
        np.r_[y, (y[smoothed] + 1) % K],
        guess=Mix(np.array([1 / spread]), np.zeros(K)),
        penalty=np.array([PENALTY * spread**2]),
        row_weights=np.r_[counts, np.full(len(smoothed), 1 / len(smoothed))],
    )
    return max(float(mix.weights[0]), LEAST_INVERSE_TEMPERATURE), mix.bias


def _thin(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return evenly spaced rows of each class, and how many rows each stands for."""
    sizes = np.bincount(y)
    most = max(LEAST_PER_CLASS, ENOUGH_ROWS // len(sizes))
    strides = 1 + (sizes - 1) // most
    rows = np.concatenate([np.flatnonzero(y == k)[:: strides[k]] for k in np.flatnonzero(sizes)])
    return rows, sizes[y[rows]] / np.bincount(y[rows])[y[rows]]
