# Wrong from: leaves
# Right: T['yhat'] = u[np.argmax(h)]
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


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


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    X = words_present(data).toarray()
    y = np.ravel(labels)
    u, h = np.unique(y, return_counts=True)   # like histc
    T = {}

    w = -1
    if depth < max_depth and np.size(u) > 1:
        G = calculate_information_gain(X, y)
        w = np.argmax(G)
        i0 = np.flatnonzero(X[w, :] == 0)
        i1 = np.flatnonzero(X[w, :] == 1)
        if np.size(i0)*np.size(i1) == 0:
            w = -1

    T['w'] = w
    if w == -1:
        T['yhat'] = np.argmax(h)  # here
    else:
        T['L'] = recursive_tree_train(X[:, i0], y[i0], depth+1, max_depth, num_classes)
        T['R'] = recursive_tree_train(X[:, i1], y[i1], depth+1, max_depth, num_classes)
    return T


def decision_tree_predict(data, model):
    X = words_present(data).toarray()
    N = np.size(X, 1)
    yhat = [0]*N
    for n in range(N):
        T = model
        while T['w'] != -1:
            if X[T['w'], n] == 0:
                T = T['L']
            else:
                T = T['R']
        yhat[n] = T['yhat']
    return np.array(yhat)
