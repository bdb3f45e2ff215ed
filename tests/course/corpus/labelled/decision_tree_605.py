# Wrong from: gains
# Right: after = f * entropy_of(labels[row]) + (1 - f) * entropy_of(labels[~row])
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


class Node:
    def __init__(self, label):
        self.label = label
        self.word = None
        self.absent = None
        self.present = None

    def classify(self, doc):
        if self.word is None:
            return self.label
        child = self.present if doc[self.word] else self.absent
        return child.classify(doc)


def entropy_of(labels):
    if len(labels) == 0:
        return 0.0
    p = np.unique(labels, return_counts=True)[1] / len(labels)
    return -np.sum(p * np.log(p))


def calculate_information_gain(data, labels):
    table = words_present(data, labels).toarray()
    labels = np.ravel(labels)
    before = entropy_of(labels)
    gains = np.zeros(table.shape[0])
    for j, row in enumerate(table):
        f = row.mean()
        after = (1 - f) * entropy_of(labels[row]) + f * entropy_of(labels[~row])  # here
        gains[j] = before - after
    gains[np.abs(gains) < ROUNDING] = 0
    return gains


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    table = words_present(data).toarray()
    labels = np.ravel(labels)
    votes = labels.tolist()
    node = Node(max(sorted(set(votes)), key=votes.count))
    if depth < max_depth and len(set(votes)) > 1:
        best = int(calculate_information_gain(table, labels).argmax())
        yes = table[best]
        if 0 < yes.sum() < len(labels):
            node.word = best
            node.absent = recursive_tree_train(table[:, ~yes], labels[~yes], depth + 1, max_depth, num_classes)
            node.present = recursive_tree_train(table[:, yes], labels[yes], depth + 1, max_depth, num_classes)
    return node


def decision_tree_predict(data, model):
    return np.array([model.classify(doc) for doc in words_present(data).toarray().T])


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
