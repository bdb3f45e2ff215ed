# Wrong from: gains
# Right: ig = h(everyone) - (px * h(inside) + (1 - px) * h(outside))
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def h(counts):
    """Entropy of each row of counts."""
    totals = counts.sum(axis=-1, keepdims=True)
    return entr(counts / np.maximum(totals, 1)).sum(axis=-1)


def calculate_information_gain(data, labels):
    M = words_present(data, labels).astype(float)
    onehot = np.equal.outer(np.ravel(labels), np.unique(labels)) * 1.0
    everyone = onehot.sum(0)
    inside = M @ onehot
    outside = everyone - inside
    px = inside.sum(1) / everyone.sum()
    ig = h(everyone) - px * h(inside) + (1 - px) * h(outside)  # here
    return ig * (ig > ROUNDING)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    # a leaf is [label], anything else is [word, child0, child1]
    M, t = words_present(data).toarray(), np.ravel(labels)
    u, freq = np.unique(t, return_counts=True)
    if u.size > 1 and depth < max_depth:
        ig = calculate_information_gain(M, t)
        k = int(np.flatnonzero(ig == ig.max())[0])
        halves = (~M[k], M[k])
        if halves[0].any() and halves[1].any():
            return [k] + [recursive_tree_train(M[:, s], t[s], depth + 1, max_depth, num_classes) for s in halves]
    return [u[freq.argmax()]]


def decision_tree_predict(data, model):
    def descend(x):
        at = model
        while len(at) == 3:
            at = at[1 + int(x[at[0]])]
        return at[0]

    return np.array(list(map(descend, words_present(data).toarray().T)))


def words_present(data: Data, labels: ArrayLike | None = None) -> sparse.csc_array:
    """Return the d x n sparse matrix that is True where a word is present. Labels must fit it."""
    matrix = data if isinstance(data, sparse.sparray | sparse.spmatrix) else np.asarray(data)
    if matrix.ndim != 2:
        raise ValueError(f"Expected d x n data (a column per example), not {matrix.shape}.")
    if labels is not None and np.size(labels) != matrix.shape[1]:
        raise ValueError(f"Expected d x n data, not {matrix.shape} for {np.size(labels)} labels.")
    if labels is not None and np.any(np.ravel(labels) != np.ravel(labels)):
        raise ValueError("A label is missing: it is nan.")
    return sparse.csc_array(matrix > 0)


def decision_tree_train(train_data: Data, train_labels: ArrayLike, params: dict) -> dict:
    """Grow a tree with at most params["max_depth"] tests on any path."""
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)
