"""Information gain, and a decision tree over present and absent words (hw1, tasks 2 and 4).

Columns are examples: data is d x n, dense or sparse. A word is present where it is above 0.
"""
# HIDE
# A tree is a dict that holds its "classes", its "num_words", and an entry per node in each of
#   "word":    the word that the node tests, or -1 in a leaf;
#   "child":   the node for documents without that word; the next one is for those with it;
#   "counts":  its training documents per class, of which the largest is its prediction.
# Node 0 is the root. Nested dicts would do as well, but deep ones cannot be pickled.
# END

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


def calculate_information_gain(data: Data, labels: ArrayLike) -> NDArray:
    """Return G(Y, X_j), in nats, for each of the d words."""
    present, labels = words_present(data), np.ravel(labels)
    # HIDE
    check_labels(labels, present.shape)
    # END
    y = np.unique(labels, return_inverse=True)[1]
    return _gain(_count_words(present, y), np.bincount(y, minlength=1))


def _gain(with_word: NDArray, class_counts: NDArray) -> NDArray:
    """Equation (5): G(Y, X_j) = H(Y) - sum over x_j of Pr(X_j = x_j) H(Y | X_j = x_j)."""
    gain = _entropy(class_counts)
    for counts in (class_counts - with_word, with_word):  # x_j = 0, then x_j = 1
        gain = gain - counts.sum(axis=1) / max(class_counts.sum(), 1) * _entropy(counts)
    return np.where(gain > ROUNDING, gain, 0.0)


def _entropy(counts: NDArray) -> NDArray:
    """Return H = -sum_y Pr(y) ln Pr(y), from counts per class along the last axis."""
    return entr(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)).sum(axis=-1)


def _count_words(present: sparse.csc_array, y: NDArray) -> NDArray:
    """Return, as d x K, how many documents of each class (0..K-1) hold each word."""
    in_class = sparse.csc_array(y[:, None] == np.arange(y.max(initial=0) + 1), dtype=int)  # n x K
    return (present @ in_class).toarray()


def decision_tree_train(train_data: Data, train_labels: ArrayLike, params: dict) -> dict:
    """Grow a tree with at most params["max_depth"] tests (0 to np.inf) on any path."""
    max_depth, num_classes = params.get("max_depth", np.nan), len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, max_depth, num_classes)


def recursive_tree_train(
    data: Data, labels: ArrayLike, depth: int, max_depth: float, num_classes: int
) -> dict:
    """Return the tree that hangs from a node at `depth`, as a dict for `decision_tree_predict`."""
    # TASK: Grow the tree by Algorithm 1. What the dict holds is your choice.
    present, labels = words_present(data), np.ravel(labels)
    check_labels(labels, present.shape)
    classes, y = np.unique(labels, return_inverse=True)
    if len(classes) > num_classes:
        raise ValueError(f"The labels hold more than num_classes={num_classes} classes.")
    max_depth = check_depth(max_depth)
    nodes, node = [Node(np.bincount(y))], 0

    while depth + 1 <= max_depth and y.min() < y.max():  # line 2: is it worth splitting?
        word = _best_word(present, y)  # line 5
        if word is None:
            break
        has_word = present[[word]].toarray()[0]
        sides = ~has_word, has_word  # D_L and D_R
        child = len(nodes)
        nodes[node].word, nodes[node].child = word, child  # line 6
        nodes += [Node(np.bincount(y[side], minlength=len(classes))) for side in sides]

        # Lines 7 and 8. Only the smaller side gets a call, and the loop goes on with the larger.
        # Each call then halves the data, so no tree can reach Python's recursion limit.
        small, large = (1, 0) if has_word.sum() < len(y) / 2 else (0, 1)
        few, many = sides[small], sides[large]
        branch = recursive_tree_train(present[:, few], y[few], depth + 1, max_depth, num_classes)
        _graft(branch, nodes, child + small)
        present, y = present[:, many], y[many]
        node, depth = child + large, depth + 1

    return {
        "classes": classes,
        "num_words": present.shape[0],
        "word": np.array([each.word for each in nodes]),
        "child": np.array([each.child for each in nodes]),
        "counts": np.array([each.counts for each in nodes]),
    }
    # END


def decision_tree_predict(data: Data, model: dict) -> NDArray:
    """Return the label that the tree gives each of the n columns of data."""
    # TASK: Walk each example down the tree, and return its leaf's label.
    prediction = model["classes"][model["counts"].argmax(axis=1)]  # line 3, for every node
    return prediction[find_leaves(data, model)]
    # END


def words_present(data: Data) -> sparse.csc_array:
    """Return the d x n sparse matrix that is True where a word is present."""
    matrix = data if isinstance(data, sparse.sparray | sparse.spmatrix) else np.asarray(data)
    if matrix.ndim != 2:
        raise ValueError(f"Expected d x n data (a column per example), not {matrix.shape}.")
    return sparse.csc_array(matrix > 0)


# HIDE
def find_leaves(data: Data, model: dict) -> NDArray:
    """Return the node at which each example ends, moving all of them down a level at a time."""
    present, d = words_present(data), model["num_words"]
    if present.shape[0] != d:
        raise ValueError(f"Expected d x n data with d = {d}, not {present.shape}.")
    node = np.zeros(present.shape[1], dtype=int)
    while len(moving := np.flatnonzero(model["word"][node] >= 0)):
        here = node[moving]
        has_word = present[model["word"][here], moving]
        node[moving] = model["child"][here] + has_word  # True steps on to the second child
    return node


@dataclass
class Node:
    counts: NDArray
    word: int = -1
    child: int = -1


def _best_word(present: sparse.csc_array, y: NDArray) -> int | None:
    """Return the first word of highest gain, or None if every document has the same words."""
    with_word = _count_words(present, y)
    holders = with_word.sum(axis=1)
    dividing = np.flatnonzero((holders > 0) & (holders < len(y)))
    if len(dividing) == 0:
        return None
    gain = _gain(with_word[dividing], np.bincount(y))
    # A best gain of 0 still splits: in XOR, only the second test pays.
    tied_for_best = dividing[gain >= gain.max() - ROUNDING]
    return int(tied_for_best[0])


def _graft(branch: dict, nodes: list[Node], leaf: int) -> None:
    """Put the branch's root in the leaf's place, and its other nodes at the end."""
    counts = np.zeros((len(branch["word"]), len(nodes[0].counts)), dtype=int)
    counts[:, branch["classes"]] = branch["counts"]  # its labels were our class numbers
    child = np.where(branch["word"] < 0, -1, branch["child"] + len(nodes) - 1)
    nodes[leaf], *below = map(Node, counts, branch["word"], child)
    nodes += below


def check_labels(labels: NDArray, shape: tuple[int, int]) -> None:
    if len(labels) != shape[1] or len(labels) == 0:
        raise ValueError(f"Expected d x n data and n > 0 labels, not {shape} and {len(labels)}.")
    if np.any(labels != labels):
        raise ValueError("A label is NaN.")


def check_depth(max_depth: object) -> float:
    if not isinstance(max_depth, Real) or not float(max_depth) >= 0:
        raise ValueError(f'params["max_depth"] must be from 0 to np.inf, not {max_depth!r}.')
    return float(max_depth)


def __getattr__(name: str) -> object:
    """Find the released name that has moved into the package."""
    if name == "gain_from_counts":
        return import_module("classbook.fast.word_tree").gain_from_counts
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# END
