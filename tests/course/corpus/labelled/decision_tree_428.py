# Wrong from: predictions
# Right: goes_right = bag[node["word"]] > 0
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def _to_dense(data: Data) -> NDArray:
    return data.toarray() if sparse.issparse(data) else np.asarray(data)


def recursive_tree_train(
    data: Data, labels: ArrayLike, depth: int, max_depth: float, num_classes: int
) -> dict:
    bag, y = _to_dense(data), np.ravel(labels)
    classes, support = np.unique(y, return_counts=True)
    node = dict(word=None, classes=classes, support=support)

    worth_splitting = depth < max_depth and support.max() < y.size
    if not worth_splitting:
        return node

    word = calculate_information_gain(bag, y).argmax()
    partitions = (bag[word] <= 0, bag[word] > 0)
    if all(part.any() for part in partitions):
        left, right = (
            recursive_tree_train(bag[:, part], y[part], depth + 1, max_depth, num_classes)
            for part in partitions
        )
        node.update(word=word, left=left, right=right)
    return node


def _route(bag: NDArray, node: dict) -> NDArray:
    if node["word"] is None:
        return np.repeat(node["classes"][node["support"].argmax()], bag.shape[1])
    goes_right = bag[node["word"]] == 1  # here
    out = np.empty(bag.shape[1], dtype=node["classes"].dtype)
    out[goes_right] = _route(bag[:, goes_right], node["right"])
    out[~goes_right] = _route(bag[:, ~goes_right], node["left"])
    return out


def decision_tree_predict(data: Data, model: dict) -> NDArray:
    return _route(_to_dense(data), model)


def calculate_information_gain(data: Data, labels: ArrayLike) -> NDArray:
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
    total = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return entr(counts / total).sum(axis=-1)  # entr(p) is -p ln p, and 0 where p is 0.


def words_present(data: Data, labels: ArrayLike | None = None) -> sparse.csc_array:
    matrix = data if isinstance(data, sparse.sparray | sparse.spmatrix) else np.asarray(data)
    if matrix.ndim != 2:
        raise ValueError(f"Expected d x n data (a column per example), not {matrix.shape}.")
    if labels is not None and np.size(labels) != matrix.shape[1]:
        raise ValueError(f"Expected d x n data, not {matrix.shape} for {np.size(labels)} labels.")
    if labels is not None and np.any(np.ravel(labels) != np.ravel(labels)):
        raise ValueError("A label is missing: it is nan.")
    return sparse.csc_array(matrix > 0)


def decision_tree_train(train_data: Data, train_labels: ArrayLike, params: dict) -> dict:
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)
