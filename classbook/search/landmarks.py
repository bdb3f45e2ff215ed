"""Replacing the training rows in a kernel machine with made-up rows, called landmarks.

A model file must hold no training row. So each landmark is a random mix of the rows nearest to one
that the machine stored, its anchor. The weights are then fitted again to give the old scores.
"""

from dataclasses import replace
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import gen_batches

from classbook.search.arrays.steps import Kernel, Linear, dense, distances
from classbook.search.kernels import BATCH_ROWS, normal_equations, solve_symmetric

MIXED_ROWS = 6  # This many neighbours make a landmark.
# A landmark lies further inside its class than a row does, which costs a small table some accuracy.
# So each stored row gives up to MAX_PER_ROW landmarks, but extra ones are made only up to
# ENOUGH_LANDMARKS in all, or ENOUGH_CELLS numbers, as they slow down predicting.
MAX_PER_ROW = 4
ENOUGH_LANDMARKS = 1000
ENOUGH_CELLS = 50_000
MAX_LANDMARKS = 4000  # Fitting takes time as their cube.
# This weighs the squared RKHS distance between the new and the old score functions. It keeps them
# close away from the training rows too.
RIDGE = 0.1


def on_landmarks(
    kernel: Kernel, linear: Linear, X: NDArray, y: NDArray, most: int = MAX_LANDMARKS
) -> tuple[Kernel, Linear]:
    """Return the two steps that give the training rows X, of classes y, nearly the same scores."""
    rows = np.asarray(kernel.rows)
    enough = min(MAX_PER_ROW * len(rows), ENOUGH_LANDMARKS, ENOUGH_CELLS // rows.shape[1])
    count = min(max(len(rows), enough), most)
    # Only someone who has the data can draw the same weights again.
    rng = np.random.default_rng(crc32(X.tobytes()))
    anchors = np.resize(rng.permutation(len(rows)), count)
    landmarks, classes = _mixes(rows[anchors], X, y, rng)
    new = replace(kernel, rows=landmarks.astype(rows.dtype))

    def old_scores(points: NDArray) -> NDArray:
        parts = [
            kernel(points[batch]) @ linear.weights for batch in gen_batches(len(points), BATCH_ROWS)
        ]
        return np.vstack(parts)

    # The new weights solve left @ weights = right. With f for the new machine's scores, they
    # minimise |f - old|^2 over the rows, plus RIDGE |f - old|^2 in the kernel's own norm.
    left, right = normal_equations(replace(new, rows=landmarks), X, old_scores(X), RIDGE)
    right += RIDGE * old_scores(landmarks)
    if not sparse.issparse(linear.weights):
        return new, replace(linear, weights=solve_symmetric(left, right))
    # Each output is an SVM for one pair of classes, and goes on using only their landmarks.
    weights = np.zeros(right.shape)
    is_used = dense(linear.weights)[anchors] != 0
    for pair, is_own in enumerate(is_used.T):
        own = np.flatnonzero(np.isin(classes, classes[is_own]))
        if len(own):
            weights[own, pair] = solve_symmetric(left[np.ix_(own, own)], right[own, pair])
    return new, replace(linear, weights=sparse.csr_array(weights))


def _mixes(
    anchors: NDArray, X: NDArray, y: NDArray, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """Return a mix of each anchor's nearest distinct rows, of its class if it can, and that class.

    Each cell has weights of its own, so a landmark is no linear function of the rows.
    """
    X, firsts = np.unique(X, axis=0, return_index=True)
    y = y[firsts]
    n_mixed = min(MIXED_ROWS, len(X))
    mixes = np.empty(anchors.shape)
    classes = np.empty(len(anchors), int)
    for batch in gen_batches(len(anchors), BATCH_ROWS):
        squares = distances(anchors[batch], X, "RBF")
        classes[batch] = y[squares.argmin(axis=1)]
        squares += (classes[batch, None] != y) * (1 + squares.max())
        nearest = np.argpartition(squares, n_mixed - 1, axis=1)[:, :n_mixed]
        weights = rng.standard_exponential((*nearest.shape, X.shape[1]), np.float32)
        mixes[batch] = np.einsum("mkd,mkd->md", weights, X[nearest]) / weights.sum(axis=1)
    # Three digits are ample for a landmark, and make the file smaller.
    mantissas, exponents = np.frexp(mixes)
    return np.ldexp(np.rint(mantissas * 2**10) / 2**10, exponents), classes
