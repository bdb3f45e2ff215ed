# Wrong from: leaves
# Right: majority = tally.most_common(1)[0][0]
from collections import Counter

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


# A tree is ("leaf", label) or ("split", word, tree_without, tree_with).
def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    labels = np.ravel(labels)
    tally = Counter(sorted(labels.tolist()))
    majority = tally.most_common()[-1][0]  # here
    if depth >= max_depth or len(tally) < 2:
        return ("leaf", majority)

    docs = words_present(data).toarray()
    ranking = np.argsort(-calculate_information_gain(docs, labels), kind="stable")
    word = ranking[0]
    i0 = np.flatnonzero(docs[word] == 0)
    i1 = np.flatnonzero(docs[word] == 1)
    if min(len(i0), len(i1)) == 0:
        return ("leaf", majority)
    t0 = recursive_tree_train(docs[:, i0], labels[i0], depth + 1, max_depth, num_classes)
    t1 = recursive_tree_train(docs[:, i1], labels[i1], depth + 1, max_depth, num_classes)
    return ("split", word, t0, t1)


def walk(tree, column):
    if tree[0] == "leaf":
        return tree[1]
    _, word, t0, t1 = tree
    return walk(t1 if column[word] else t0, column)


def decision_tree_predict(data, model):
    docs = words_present(data).toarray()
    return np.array([walk(model, docs[:, i]) for i in range(docs.shape[1])])


def calculate_information_gain(data: Data, labels: ArrayLike) -> NDArray:
    """Return G(Y, X_j), in nats, for each of the d words."""
    present = words_present(data, labels)
    labels = np.ravel(labels)
    in_class = sparse.csc_array(labels[:, None] == np.unique(labels), dtype=int)  # n x K
    class_counts = in_class.sum(axis=0)
    with_word = (present @ in_class).toarray()  # d x K

    # Equation (5): G(Y, X_j) = H(Y) - sum over x_j of Pr(X_j = x_j) H(Y | X_j = x_j).
    gain = _entropy(class_counts)
    for counts in (class_counts - with_word, with_word):  # These have x_j = 0, and then x_j = 1.
        probability = counts.sum(axis=1) / max(len(labels), 1)
        gain = gain - probability * _entropy(counts)
    return np.where(gain > ROUNDING, gain, 0.0)


def _entropy(counts: NDArray) -> NDArray:
    """Return H = -sum_y Pr(y) ln Pr(y), from counts per class along the last axis."""
    total = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return entr(counts / total).sum(axis=-1)  # entr(p) is -p ln p, and 0 where p is 0.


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
