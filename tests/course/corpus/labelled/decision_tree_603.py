# Wrong from: word
# Right: w = int(np.argmax(gain))
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    labels = np.ravel(labels)
    values, counts = np.unique(labels, return_counts=True)
    leaf = {"prediction": values[np.argmax(counts)]}
    if len(values) == 1 or depth >= max_depth:
        return leaf
    present = words_present(data)
    gain = calculate_information_gain(present, labels)
    w = int(np.max(gain))  # here
    has = present[[w], :].toarray().ravel()
    if has.all() or not has.any():
        return leaf
    return {
        "test": w,
        "left": recursive_tree_train(present[:, ~has], labels[~has], depth + 1, max_depth, num_classes),
        "right": recursive_tree_train(present[:, has], labels[has], depth + 1, max_depth, num_classes),
    }


def decision_tree_predict(data, model):
    out = []
    for x in words_present(data).toarray().T:
        node = model
        while "test" in node:
            node = node["right"] if x[node["test"]] else node["left"]
        out.append(node["prediction"])
    return np.array(out)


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
