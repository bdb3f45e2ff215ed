# Wrong from: word
# Right: split_on = candidates[np.argmax(info[candidates])]
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def most_common(ys):
    pool = list(ys)
    return max(sorted(set(pool)), key=pool.count)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    ys = np.ravel(labels)
    bits = words_present(data, ys).toarray()

    # a word that is in every post (or in none) cannot split anything
    candidates = np.flatnonzero(bits.any(axis=1) & ~bits.all(axis=1))
    if depth >= max_depth or (ys == ys[0]).all() or candidates.size == 0:
        return {"answer": most_common(ys)}

    info = calculate_information_gain(bits, ys)
    split_on = np.argmax(info[candidates])  # here

    kids = []
    for side in (False, True):
        keep = bits[split_on] == side
        if keep.any():
            kids.append(recursive_tree_train(bits[:, keep], ys[keep], depth + 1, max_depth, num_classes))
        else:
            kids.append({"answer": most_common(ys)})
    return {"split_on": split_on, "kids": kids}


def decision_tree_predict(data, model):
    def follow(post, at):
        while "kids" in at:
            at = at["kids"][int(post[at["split_on"]])]
        return at["answer"]

    return np.array([follow(post, model) for post in words_present(data).T.toarray()])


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
