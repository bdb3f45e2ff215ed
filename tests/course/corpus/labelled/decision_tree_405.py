# Wrong from: stopping
# Right: subtree = recursive_tree_train(sub_data, sub_labels, depth + 1, max_depth, num_classes)
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def majority_class(labels):
    best_label, best_count = None, 0
    for candidate in np.unique(labels):
        count = np.sum(labels == candidate)
        if count > best_count:
            best_label, best_count = candidate, count
    return best_label


def worth_splitting(labels, depth, max_depth):
    return depth < max_depth and np.unique(labels).size > 1


def recursive_tree_train(
    data: Data, labels: ArrayLike, depth: int, max_depth: float, num_classes: int
) -> dict:
    labels = np.asarray(labels)
    presence = words_present(data, labels).toarray()
    node = {"word": None, "children": {}, "majority": majority_class(labels)}
    if not worth_splitting(labels, depth, max_depth):
        return node

    best_word = int(np.argmax(calculate_information_gain(presence, labels)))
    if np.unique(presence[best_word]).size == 1:
        return node  # the word does not separate anything

    node["word"] = best_word
    for outcome in (False, True):
        selected = presence[best_word] == outcome
        sub_data, sub_labels = presence[:, selected], labels[selected]
        subtree = recursive_tree_train(sub_data, sub_labels, depth, max_depth, num_classes)  # here
        node["children"][outcome] = subtree
    return node


def decision_tree_predict(data: Data, model: dict) -> NDArray:
    predictions = []
    for document in words_present(data).toarray().T:
        current = model
        while current["children"]:
            current = current["children"][bool(document[current["word"]])]
        predictions.append(current["majority"])
    return np.asarray(predictions)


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
