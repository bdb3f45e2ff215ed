"""A decision tree over present and absent words, and information gain (hw1, tasks 4 and 2).

Columns are examples: data is d x n, dense or sparse. A word is present where it is above 0.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from threading import Lock
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def recursive_tree_train(
    data: Data, labels: ArrayLike, depth: int, max_depth: float, num_classes: int
) -> dict:
    """Return a node at `depth`, with the tree below it, that `decision_tree_predict` can use."""
    # TASK: Grow the tree by Algorithm 1. What a node holds is your choice.
    data = words_present(data, labels)
    labels = np.ravel(labels)
    # Counting by np.unique suits labels of any kind, and has no need of num_classes.
    classes, counts = np.unique(labels, return_counts=True)
    node: dict = {"classes": classes, "counts": counts, "num_words": data.shape[0]}
    words = _dividing_words(data)

    # Algorithm 1, lines 2 to 4. A node is also a leaf if no word divides its documents.
    if len(classes) == 1 or depth >= max_depth or len(words) == 0:
        node["prediction"] = classes[counts.argmax()]  # A tie goes to the lowest label.
        return node

    # Lines 5 and 6: w is the arg max of G(Y, X_w). A tie goes to the first word.
    gain = calculate_information_gain(data[words], labels)
    tied_for_best = gain >= gain.max() - ROUNDING
    w = words[tied_for_best][0]
    node["test"] = w

    # Lines 7 to 9. D_L holds the documents without the word, and D_R those with it.
    has_w = data[[w]].toarray().ravel()
    D_L = data[:, ~has_w], labels[~has_w]
    D_R = data[:, has_w], labels[has_w]
    node["left"] = recursive_tree_train(*D_L, depth + 1, max_depth, num_classes)
    node["right"] = recursive_tree_train(*D_R, depth + 1, max_depth, num_classes)
    return node
    # END


def _dividing_words(present: sparse.csc_array) -> NDArray:
    """Return the words that some of the documents hold, and some do not.

    Such a word is worth a split even if it gains nothing: in XOR, only the second test pays.
    """
    documents_with_word = present.sum(axis=1)
    return np.flatnonzero((documents_with_word > 0) & (documents_with_word < present.shape[1]))


def decision_tree_train(train_data: Data, train_labels: ArrayLike, params: dict) -> dict:
    """Grow a tree with at most params["max_depth"] tests (0 to np.inf) on any path.

    The tree is returned as flat arrays, so that even a very deep one can be saved.
    """
    present, max_depth = check_training(train_data, train_labels, params)
    num_classes = len(np.unique(train_labels))
    with _room_to_recurse(num_words=present.shape[0]):
        root = recursive_tree_train(present, train_labels, 0, max_depth, num_classes)
    return _as_arrays(root)


def decision_tree_predict(data: Data, model: dict) -> NDArray:
    """Return the label that the tree gives each of the n columns of data."""
    # TASK: Walk each example down the tree, and return its leaf's label.
    num_words = model["num_words"]
    present = words_present(data)
    if present.shape[0] != num_words:
        raise ValueError(f"Expected d x n data with d = {num_words}, not {present.shape}.")
    root = _as_nodes(model)  # This turns the flat arrays back into nodes.
    with _room_to_recurse(num_words):
        predictions = [_predict_one(words, root) for words in _documents(present)]
    return np.array(predictions, dtype=model["classes"].dtype)
    # END


def _documents(present: sparse.csc_array) -> Iterator[set[int]]:
    """Yield each column as the set of the words that it holds."""
    for words in present.T.tolil().rows:  # SciPy's "list of lists" form has a list for each row.
        yield set(words)


def _predict_one(words: set[int], node: dict) -> object:
    """Return the prediction of the leaf that a document with these words reaches from the node."""
    if "test" not in node:
        return node["prediction"]
    child = node["right"] if node["test"] in words else node["left"]
    return _predict_one(words, child)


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


# That is all that the handout asks. The rest turns counts into present or absent, checks the
# input, and lets a tree be very deep.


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


def check_training(data: Data, labels: ArrayLike, params: dict) -> tuple[sparse.csc_array, float]:
    """Return the words present, and the depth limit as a whole number or np.inf."""
    present = words_present(data, labels)
    if present.shape[1] == 0:
        raise ValueError("Training needs at least one example.")
    max_depth = params.get("max_depth")
    if not isinstance(max_depth, Real) or not float(max_depth) >= 0:
        raise ValueError(f'params["max_depth"] must be from 0 to np.inf, not {max_depth!r}.')
    return present, np.floor(float(max_depth))


# All threads share Python's recursion limit, so they take turns to change it.
_LIMIT_LOCK = Lock()


@contextmanager
def _room_to_recurse(num_words: int) -> Iterator[None]:
    """Allow a further nested call for each word, since no path tests a word twice.

    Python's usual limit would stop a tree at about 1,000 levels.
    """
    with _LIMIT_LOCK:
        sys.setrecursionlimit(sys.getrecursionlimit() + num_words)
    try:
        yield
    finally:
        with _LIMIT_LOCK:
            sys.setrecursionlimit(sys.getrecursionlimit() - num_words)


# A leaf has this in the place of a word, and of a child.
LEAF = -1


def _as_arrays(root: dict) -> dict:
    """Return the tree as arrays with an entry per node, since pickle cannot save deep nesting.

    "word" is node.test. "child" is the index of node.left, and node.right comes next.
    "counts" holds the node's documents in each of the "classes". An inner node gets the
    "prediction" that it would make as a leaf.
    """
    nodes = [root]
    child = []
    for node in nodes:  # The list grows as it is read, so the nodes come level by level.
        if "test" in node:
            child.append(len(nodes))
            nodes += [node["left"], node["right"]]
        else:
            child.append(LEAF)

    classes = root["classes"]
    counts = np.zeros((len(nodes), len(classes)), dtype=int)
    prediction = np.empty(len(nodes), dtype=classes.dtype)
    for i, node in enumerate(nodes):
        counts[i, np.searchsorted(classes, node["classes"])] = node["counts"]
        prediction[i] = node.get("prediction", classes[counts[i].argmax()])
    return {
        "classes": classes,
        "num_words": root["num_words"],
        "word": np.array([node.get("test", LEAF) for node in nodes]),
        "child": np.array(child),
        "counts": counts,
        "prediction": prediction,
    }


def _as_nodes(model: dict) -> dict:
    """Return the tree's root node. This undoes `_as_arrays`."""
    if "child" not in model:  # It is a node already, straight from `recursive_tree_train`.
        return model
    nodes = [{"prediction": prediction} for prediction in model["prediction"]]
    for node, word, child in zip(nodes, model["word"], model["child"], strict=True):
        if word != LEAF:
            node.update(test=word, left=nodes[child], right=nodes[child + 1])
    return nodes[0]
