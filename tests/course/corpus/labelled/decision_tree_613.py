# Wrong from: gains
# Right: H_on += entr(c_on / np.maximum(n_on, 1))
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def calculate_information_gain(data, labels):
    X = words_present(data, labels).toarray().astype(float)
    labels = np.ravel(labels)
    d, n = X.shape
    n_on = X.sum(axis=1)
    n_off = n - n_on
    H = 0.0
    H_on, H_off = np.zeros(d), np.zeros(d)
    for c in np.unique(labels):
        is_c = labels == c
        H += entr(is_c.mean())
        c_on = X[:, is_c].sum(axis=1)
        c_off = is_c.sum() - c_on
        H_on = entr(c_on / np.maximum(n_on, 1))  # here
        H_off += entr(c_off / np.maximum(n_off, 1))
    G = H - n_on / n * H_on - n_off / n * H_off
    return np.where(G > ROUNDING, G, 0.0)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    X = words_present(data).toarray()
    labels = np.ravel(labels)
    kinds, howMany = np.unique(labels, return_counts=True)
    node = {'guess': kinds[howMany.argmax()], 'kids': []}
    if depth >= max_depth:
        return node
    if howMany.max() == labels.size:
        return node
    node['feature'] = np.argmax(calculate_information_gain(X, labels))
    masks = [X[node['feature']] == v for v in (False, True)]
    if all(m.any() for m in masks):
        for m in masks:
            node['kids'].append(recursive_tree_train(X[:, m], labels[m], depth + 1, max_depth, num_classes))
    return node


def decision_tree_predict(data, model):
    X = words_present(data).toarray()
    if not model['kids']:
        return np.full(X.shape[1], model['guess'])
    on = X[model['feature']]
    below = [decision_tree_predict(X, kid) for kid in model['kids']]
    return np.where(on, below[1], below[0])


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
