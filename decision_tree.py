"""A decision tree over present and absent words, and information gain (hw1, tasks 4 and 2).

Columns are examples: data is d x n, dense or sparse. A word is present where it is above 0.
"""

from dataclasses import dataclass
from importlib import import_module
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix
ROUNDING = 1e-12  # gains closer than this are equal but for floating-point error


# A tree grows as a list of nodes, root first, and is returned as a dict with an array per field.
# Nested nodes would do as well, but deep ones cannot be pickled.
@dataclass
class Node:
    counts: NDArray  # its documents per class; a leaf predicts the class with the most
    word: int = -1  # node.test, or -1 in a leaf
    child: int = -1  # the index of node.left in the list; node.right comes next


def recursive_tree_train(
    data: Data, labels: ArrayLike, depth: int, max_depth: float, num_classes: int
) -> dict:
    """Return the tree that hangs from a node at `depth`, as a dict for `decision_tree_predict`."""
    # TASK: Grow the tree by Algorithm 1. What the dict holds is your choice.
    present, classes, y = _check_training(data, labels, max_depth, num_classes)  # y is 0..K-1
    nodes, node = [Node(np.bincount(y))], 0
    while True:  # one turn is one FitTree(D, depth) of Algorithm 1, where D is (present, y)
        words = _splitting_words(present)
        if depth + 1 > max_depth or y.min() == y.max() or len(words) == 0:  # line 2
            return _as_dict(nodes, classes, present.shape[0])  # lines 3 and 4: node stays a leaf
        gain = calculate_information_gain(present[words], y)
        w = words[np.argmax(gain >= gain.max() - ROUNDING)]  # line 5: the first of the best words
        left, right = len(nodes), len(nodes) + 1
        nodes[node].word, nodes[node].child = w, left  # line 6
        has_w = present[[w]].toarray()[0]
        side = {left: ~has_w, right: has_w}  # D_L and D_R
        nodes += [Node(np.bincount(y[side[each]], minlength=len(classes))) for each in side]
        # Lines 7 and 8 run FitTree on both sides: by a call for the smaller, and by the next turn
        # for the larger. So a call halves the data, and no tree reaches Python's recursion limit.
        smaller, larger = (right, left) if has_w.mean() < 0.5 else (left, right)
        D = present[:, side[smaller]], y[side[smaller]]
        _graft(recursive_tree_train(*D, depth + 1, max_depth, num_classes), nodes, smaller)
        node, present, y, depth = larger, present[:, side[larger]], y[side[larger]], depth + 1
    # END


def calculate_information_gain(data: Data, labels: ArrayLike) -> NDArray:
    """Return G(Y, X_j), in nats, for each of the d words."""
    present, labels = words_present(data, labels), np.ravel(labels)
    in_class = sparse.csc_array(labels[:, None] == np.unique(labels), dtype=int)  # n x K
    class_counts, with_word = in_class.sum(axis=0), (present @ in_class).toarray()  # K, and d x K
    # Equation (5): G(Y, X_j) = H(Y) - sum over x_j of Pr(X_j = x_j) H(Y | X_j = x_j)
    gain = _entropy(class_counts)
    for counts in (class_counts - with_word, with_word):  # x_j = 0, then x_j = 1
        gain = gain - counts.sum(axis=1) / max(len(labels), 1) * _entropy(counts)
    return np.where(gain > ROUNDING, gain, 0.0)


def _entropy(counts: NDArray) -> NDArray:
    """Return H = -sum_y Pr(y) ln Pr(y), from counts per class along the last axis."""
    return entr(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)).sum(axis=-1)


def decision_tree_train(train_data: Data, train_labels: ArrayLike, params: dict) -> dict:
    """Grow a tree with at most params["max_depth"] tests (0 to np.inf) on any path."""
    max_depth, num_classes = params.get("max_depth", np.nan), len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, max_depth, num_classes)


def decision_tree_predict(data: Data, model: dict) -> NDArray:
    """Return the label that the tree gives each of the n columns of data."""
    # TASK: Walk each example down the tree, and return its leaf's label.
    prediction = model["classes"][model["counts"].argmax(axis=1)]  # line 3, for every node
    return prediction[find_leaves(data, model)]
    # END


def find_leaves(data: Data, model: dict) -> NDArray:
    """Return the node at which each example ends, moving all of them down a level at a time."""
    present, d = words_present(data), model["num_words"]
    if present.shape[0] != d:
        raise ValueError(f"Expected d x n data with d = {d}, not {present.shape}.")
    node = np.zeros(present.shape[1], dtype=int)
    while len(moving := np.flatnonzero(model["word"][node] >= 0)):
        has_word = present[model["word"][node[moving]], moving]
        node[moving] = model["child"][node[moving]] + has_word  # True steps on to the right child
    return node


def _splitting_words(present: sparse.csc_array) -> NDArray:
    """Return the words that only some documents hold. Even at no gain one is worth a split: in
    XOR, it is the second test that pays."""
    holders = present.sum(axis=1)
    return np.flatnonzero((holders > 0) & (holders < present.shape[1]))


def _graft(branch: dict, nodes: list[Node], leaf: int) -> None:
    """Put the branch's root in the leaf's place, and its other nodes at the end of the list."""
    counts = np.zeros((len(branch["word"]), len(nodes[0].counts)), dtype=int)
    counts[:, branch["classes"]] = branch["counts"]  # it may have seen only some of the classes
    shift = len(nodes) - 1  # its node 1 will be our node len(nodes)
    child = np.where(branch["word"] < 0, -1, branch["child"] + shift)
    grafted = list(map(Node, counts, branch["word"], child))
    nodes[leaf] = grafted[0]
    nodes += grafted[1:]


def _as_dict(nodes: list[Node], classes: NDArray, d: int) -> dict:
    arrays = {key: np.array([vars(n)[key] for n in nodes]) for key in ("word", "child", "counts")}
    return {"classes": classes, "num_words": d, **arrays}


def words_present(data: Data, labels: ArrayLike | None = None) -> sparse.csc_array:
    """Return the d x n sparse matrix that is True where a word is present. Labels must fit it."""
    matrix = data if isinstance(data, sparse.sparray | sparse.spmatrix) else np.asarray(data)
    if matrix.ndim != 2:
        raise ValueError(f"Expected d x n data (a column per example), not {matrix.shape}.")
    if labels is not None and len(y := np.ravel(labels)) != matrix.shape[1]:
        raise ValueError(f"Expected d x n data and n labels, not {matrix.shape} and {len(y)}.")
    if labels is not None and np.any(y != y):
        raise ValueError("A label is missing: it is nan.")
    return sparse.csc_array(matrix > 0)


def _check_training(data: Data, labels: ArrayLike, max_depth: object, num_classes: float) -> tuple:
    """Return the words present, the K sorted labels, and each example's place among those."""
    present, (classes, y) = words_present(data, labels), np.unique(labels, return_inverse=True)
    if not 0 < len(classes) <= num_classes:
        raise ValueError(f"Training needs 1 to num_classes classes, and got {len(classes)}.")
    if not isinstance(max_depth, Real) or not float(max_depth) >= 0:
        raise ValueError(f'params["max_depth"] must be from 0 to np.inf, not {max_depth!r}.')
    return present, classes, y.ravel()


def __getattr__(name: str) -> object:  # released names that have moved
    if name in ("check_depth", "check_labels", "gain_from_counts"):
        return getattr(import_module("classbook.legacy.textbook"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
