"""Gradient boosting of the log loss: each tree's leaves take a Newton step (Friedman, 2001).

One tree serves all the classes, with a value for each in every leaf. Of two classes only the
second has a score, as the first's can stay 0. C is the number of scores.
"""

from collections.abc import Iterator

import numpy as np

from classbook.fast.compiling import kernel
from classbook.fast.histograms import Slots, grow_on_slopes
from classbook.fast.tree import find_leaves

ROW_SHARE = 0.6  # This share of the rows chooses a tree's cuts. All the rows set its values.
# The L2 penalty on a leaf's values is this times the root of the number of rows.
LEAF_PENALTY = 0.07
TINY = 1e-12  # This keeps a logarithm, or a quotient, finite.


def newton_rounds(
    bins: np.ndarray,
    y: np.ndarray,
    n_train: int,
    log_prior: np.ndarray,
    depth: int,
    rate: float,
    seed: int,
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Boost on the first `n_train` rows of `bins` (d x rows), starting from the K log priors.

    Yield each tree's nodes, their K values, and the log loss of the other rows.
    """
    rng = np.random.default_rng(seed)
    K = len(log_prior)
    penalty = LEAF_PENALTY * n_train**0.5
    scores = np.tile(log_prior[1:] - log_prior[0] if K == 2 else log_prior, (len(y), 1))
    p = np.empty_like(scores)
    C = scores.shape[1]
    slots = Slots.of(bins, n_train)
    n_bins = slots.firsts[-1]
    histograms = np.empty((depth + 1, n_bins, C + 1))
    _update_p_and_loss(scores, y, n_train, p)
    while True:
        rows = np.flatnonzero(rng.random(n_train, np.float32) < ROW_SHARE).astype(np.uint32)
        nodes = grow_on_slopes(bins, slots, rows, _slopes(p, y, rows), histograms, penalty, rng)
        values = np.zeros((len(nodes), K), np.float32)
        _step(find_leaves(nodes, depth, bins), p, y, n_train, rate, penalty, values, scores)
        yield nodes, values, _update_p_and_loss(scores, y, n_train, p)


@kernel(error_model="numpy")
def _update_p_and_loss(scores: np.ndarray, y: np.ndarray, n_train: int, p: np.ndarray) -> float:
    """Set p to the scores' softmax, and return the log loss of the rows that do not train."""
    C = scores.shape[1]
    loss = 0.0
    for i in range(len(y)):
        if C == 1:
            p[i, 0] = 1 / (1 + np.exp(-scores[i, 0]))
            p_true_class = p[i, 0] if y[i] else 1 - p[i, 0]
        else:
            top = scores[i].max()
            total = 0.0
            for c in range(C):
                p[i, c] = np.exp(scores[i, c] - top)
                total += p[i, c]
            for c in range(C):
                p[i, c] /= total
            p_true_class = p[i, y[i]]
        if i >= n_train:
            loss -= np.log(p_true_class + TINY)
    return loss


@kernel(error_model="numpy")
def _slopes(p: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return, for these rows, the C gradients y - p and then one curvature.

    The curvature p (1 - p) of row i and class c is taken as h_i * share_c, where h_i is the row's
    curvature summed over the classes, and share_c is the class's share of all the curvature. So a
    histogram needs only h_i. Dividing each gradient by the root of its share keeps the gains right.
    """
    C = p.shape[1]
    first = int(C == 1)  # This is the first class that has a score.
    slopes = np.empty((len(p), C + 1), np.float32)
    shares = np.full(C, TINY)
    for i in rows:
        total = 0.0
        for c in range(C):
            shares[c] += p[i, c] * (1 - p[i, c])
            total += p[i, c] * (1 - p[i, c])
        slopes[i, C] = total
    scales = np.sqrt(shares.sum() / shares)
    for i in rows:
        for c in range(C):
            slopes[i, c] = scales[c] * ((y[i] == first + c) - p[i, c])
    return slopes


@kernel(error_model="numpy")
def _step(
    leaves: np.ndarray,
    p: np.ndarray,
    y: np.ndarray,
    n_train: int,
    rate: float,
    penalty: float,
    values: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Give each leaf rate * sum(y - p) / (sum(p (1 - p)) + penalty), and add that to the scores."""
    C = p.shape[1]
    first = int(C == 1)  # This is the first class that has a score.
    gradient = np.zeros((len(values), C))
    curvature = np.zeros((len(values), C))
    for i in range(n_train):
        for c in range(C):
            gradient[leaves[i], c] += (y[i] == first + c) - p[i, c]
            curvature[leaves[i], c] += p[i, c] * (1 - p[i, c])
    for leaf in range(len(values)):
        for c in range(C):
            values[leaf, first + c] = rate * gradient[leaf, c] / (curvature[leaf, c] + penalty)
    for i in range(len(y)):
        for c in range(C):
            scores[i, c] += values[leaves[i], first + c]
