"""Turning several sets of held-out scores into one set of true probabilities.

The model is P(k | row) = softmax_k(bias_k + sum_m weight_m score_mk), with no weight below 0:
a score that misleads on held-out rows does so by chance, and should count for nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from scipy.special import log_softmax, softmax

# A class's bias leaves the guess only when several rows agree that it should. The more classes
# there are, the fewer rows each has, and the more of them will seem to by chance.
BIAS_PENALTY = 2.0
BIAS_PENALTY_PER_CLASS = 1 / 3
# Each value gets this, shared out by the priors. For two even classes that is add-one smoothing.
PSEUDO_COUNT = 2.0
MAX_STEPS = 100
MAX_HALVINGS = 30
MIN_GAIN = 1e-6  # The fit ends when a further step would gain fewer nats than this, over all rows.
# Scores closer than this are equal but for floating-point error. A weight large enough to
# magnify such a spread would leave Newton's method a singular system.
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
    """Minimise the log loss plus an L2 penalty, by Newton's method.

    The penalty is the sum of penalty_m (weight_m - guess_m)^2 / 2. The minimum is unique, so the
    order of the rows and of the classes does not matter. With no rows, it is the guess.
    """
    _, n, K = scores.shape
    counts = np.ones(n) if row_weights is None else row_weights
    centre = np.r_[guess.bias, guess.weights]
    penalties = np.r_[np.full(K, max(BIAS_PENALTY, BIAS_PENALTY_PER_CLASS * K)), penalty]

    def cost(point: np.ndarray) -> float:
        losses = Mix(point[K:], point[:K]).losses(scores, y)
        return counts @ losses + penalties @ (point - centre) ** 2 / 2

    point = centre
    value = cost(centre)
    for _ in range(MAX_STEPS):
        mix = Mix(point[K:], point[:K])
        slope, curvature = _derivatives(mix, scores, y, counts)
        slope += penalties * (point - centre)
        curvature += np.diag(penalties)
        step = _newton_step(slope, curvature, mix)
        if -slope @ step < MIN_GAIN:
            break
        for _ in range(MAX_HALVINGS):
            if (lower := cost(point + step)) < value:
                break
            step /= 2
        else:
            break  # What is left to gain is lost in rounding.
        point = point + step
        value = lower
    return Mix(point[K:], point[:K])


def _derivatives(
    mix: Mix, scores: np.ndarray, y: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the log loss's gradient and Hessian, in the biases and then the weights."""
    M, n, K = scores.shape
    p = np.exp(log_softmax(mix.logits(scores), axis=1))
    mass = counts[:, None] * p
    centred = scores - np.einsum("mnk,nk->mn", scores, p)[..., None]
    slope = np.r_[
        mass.sum(axis=0) - np.bincount(y, counts, K), -centred[:, np.arange(n), y] @ counts
    ]
    weighted = centred * mass
    by_weights = weighted.reshape(M, n * K) @ centred.reshape(M, n * K).T
    across = np.einsum("mnk->mk", weighted)
    by_biases = np.diag(mass.sum(axis=0)) - mass.T @ p
    return slope, np.block([[by_biases, across.T], [across, by_weights]])


def _newton_step(slope: np.ndarray, curvature: np.ndarray, mix: Mix) -> np.ndarray:
    """Return the step to the lowest point of the quadratic that leaves no weight below 0.

    With curvature = R'R that is a least-squares problem in R. The biases go first, as R is
    triangular: they can then zero their own rows whatever the weights are.
    """
    K = len(mix.bias)
    root = cholesky(curvature)
    target = solve_triangular(root, -slope, trans="T")
    change = -mix.weights
    if len(change):
        change += nnls(root[K:, K:], target[K:] + root[K:, K:] @ mix.weights)[0]
    return np.r_[solve_triangular(root[:K, :K], target[:K] - root[:K, K:] @ change), change]
