"""Turning several sets of held-out scores into one set of true probabilities.

The model is P(k | row) = softmax_k(bias_k + sum_m weight_m score_mk), with no weight below 0:
a score that misleads on held-out rows does so by chance, and should count for nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

# An L2 penalty holds each class's bias near its initial guess. It grows with the number of
# classes, because each then has fewer rows, and its bias is more easily fitted to noise.
BIAS_PENALTY = 2.0
BIAS_PENALTY_PER_CLASS = 1 / 3
# `log_lift` adds this many imaginary rows to each category, divided among the classes by their
# priors. For two equally common classes, that is add-one smoothing.
PSEUDO_COUNT = 2.0
# With these, the solver ends within about 1e-5 of the best probabilities.
SOLVER_OPTIONS = {"ftol": 1e-13, "gtol": 1e-5, "maxcor": 30}
# Scores closer than this are equal but for floating-point error. A weight large enough to
# magnify such a spread would only fit that error.
MIN_SPREAD = 1e-6


@dataclass
class Mix:
    """A weight for each of M members, and a bias for each of K classes."""

    weights: np.ndarray
    bias: np.ndarray

    def __call__(self, scores: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
        return softmax(self.logits(np.asarray(scores)), axis=1)

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """Return n x K log probabilities, up to a constant per row, for M x n x K scores."""
        return np.einsum("m,mnk->nk", self.weights, scores) + self.bias

    def losses(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each row's log loss."""
        return -log_softmax(self.logits(scores), axis=1)[np.arange(len(y)), y]


def log_lift(own: np.ndarray, total: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return ln P(class | value) / P(class), where `own` of a value's rows are in the class."""
    return np.log((own / prior + PSEUDO_COUNT) / (total + PSEUDO_COUNT))


def fit_mix(
    scores: np.ndarray,
    y: np.ndarray,
    guess: Mix,
    penalty: np.ndarray,
    row_weights: np.ndarray | None = None,
) -> Mix:
    """Minimise the log loss of M x n x K scores, plus an L2 penalty.

    The penalty is the sum of penalty_m (weight_m - guess_m)^2 / 2. The minimum is unique, so the
    order of the rows and of the classes does not matter. With no rows, it is the guess.
    """
    M, n, K = scores.shape
    counts = np.ones(n) if row_weights is None else row_weights
    # With a line for each class, a sum over the classes adds whole lines. NumPy does that many
    # times as fast as it sums each row's few numbers.
    by_class = np.ascontiguousarray(scores.transpose(0, 2, 1))
    by_member = by_class.reshape(M, K * n)
    true_cells = y * n + np.arange(n)
    # The solver's parameters are the K biases, and then the M weights.
    centre = np.r_[guess.bias, guess.weights]
    penalties = np.r_[np.full(K, max(BIAS_PENALTY, BIAS_PENALTY_PER_CLASS * K)), penalty]

    def log_probabilities(point: np.ndarray) -> np.ndarray:
        logits = (point[K:] @ by_member).reshape(K, n) + point[:K, None]
        return log_softmax(logits, axis=0)

    # Each parameter is scaled by the root of its curvature (diagonal preconditioning), so that
    # the solver needs far fewer steps.
    curvatures = _curvatures(np.exp(log_probabilities(centre)), by_class, counts)
    units = 1 / np.sqrt(curvatures + penalties)

    def cost_and_gradient(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        point = scaled * units
        log_p = log_probabilities(point)
        cost = -counts @ log_p.take(true_cells) + penalties @ (point - centre) ** 2 / 2
        errors = (counts * np.exp(log_p)).ravel()
        errors[true_cells] -= counts
        gradient = np.concatenate([errors.reshape(K, n).sum(axis=1), by_member @ errors])
        return cost, (gradient + penalties * (point - centre)) * units

    bounds = [(None, None)] * K + [(0, None)] * M
    solved = minimize(
        cost_and_gradient,
        centre / units,
        method="L-BFGS-B",
        jac=True,
        bounds=bounds,
        options=SOLVER_OPTIONS,
    )
    point = solved.x * units
    return Mix(point[K:], point[:K])


def _curvatures(p: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the log loss's second derivative in each bias, and then in each weight.

    The probabilities `p` are K x n, and the scores are M x K x n.
    """
    centred = scores - np.einsum("mkn,kn->mn", scores, p)[:, None]
    return np.r_[(p * (1 - p)) @ counts, np.einsum("mkn,kn->m", centred**2, counts * p)]
