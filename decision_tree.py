"""Information gain, and a decision tree over present and absent words (hw1, tasks 2 and 4).

Columns are examples: data is d x n, dense or sparse, and a word is present where its
value is above 0. The tree is not pruned; its depth limit is its only brake.

    >>> data, labels = np.array([[1, 0], [1, 1]]), np.array([3, 7])
    >>> calculate_information_gain(data, labels).round(3)
    array([0.693, 0.   ])
    >>> decision_tree_predict(data, decision_tree_train(data, labels, {"max_depth": 1}))
    array([3, 7])
"""

from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy

ROUNDING = 1e-12  # gains closer than this are equal but for floating-point error


def calculate_information_gain(data: Any, labels: Any) -> np.ndarray:
    """Return G(Y, X_j) = H(Y) - H(Y | X_j), in nats, for each of the d words."""
    documents, labels = _check_examples(data, labels)
    classes, y = np.unique(labels, return_inverse=True)
    return gain_from_counts(_count_words(documents, y, len(classes)), np.bincount(y))


def gain_from_counts(
    word_counts: np.ndarray, class_counts: np.ndarray, n_log_n: np.ndarray | None = None
) -> np.ndarray:
    """Return the gains, given per class its documents (K) and those holding each word (K x d).

    A set of n documents, n_y of them in class y, has n H = n ln n - sum_y n_y ln n_y.
    Counts are whole numbers, so n ln n comes from a table, which a caller may share.
    """
    n = class_counts.sum()
    table = _n_log_n(n) if n_log_n is None else n_log_n

    def disorder(counts: np.ndarray) -> np.ndarray:
        return table.take(counts.sum(axis=0)) - table.take(counts).sum(axis=0)

    after = disorder(word_counts) + disorder(class_counts[:, None] - word_counts)
    gain = (disorder(class_counts) - after) / n  # equation (5)
    return np.where(gain > ROUNDING, gain, 0.0)


def decision_tree_train(train_data: Any, train_labels: Any, params: dict) -> dict:
    """Grow a tree with at most params["max_depth"] tests (0 to np.inf) on any path."""
    max_depth = params.get("max_depth")
    if not isinstance(max_depth, Real) or not float(max_depth) >= 0:
        raise ValueError(f'params["max_depth"] must be from 0 to np.inf, not {max_depth!r}.')
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, float(max_depth), num_classes)


def recursive_tree_train(
    data: Any, labels: Any, depth: int, max_depth: float, num_classes: int
) -> dict:
    """Return the tree that hangs from a node at `depth`, as a dict for `decision_tree_predict`.

    Equal gains go to the lowest word index, and equal counts to the lowest label.
    """
    documents, labels = _check_examples(data, labels)
    if len(np.unique(labels)) > num_classes:
        raise ValueError(f"The labels hold more than num_classes={num_classes} classes.")
    # TASK: Grow the tree by Algorithm 1. What the dict holds is your choice.
    classes, y = np.unique(labels, return_inverse=True)
    return {
        "classes": classes,
        "num_words": documents.shape[1],
        **_grow(documents, y, len(classes), max_depth - depth),
    }
    # END


def decision_tree_predict(data: Any, model: dict) -> np.ndarray:
    """Return the label that the tree gives each of the n columns of data."""
    # TASK: Walk each example down the tree, and return its leaf's label.
    return model["classes"][model["counts"].argmax(axis=1)[find_leaves(data, model)]]
    # END


# HIDE
def find_leaves(data: Any, model: dict) -> np.ndarray:
    """Return the node at which each example ends, moving all of them down a level at a time."""
    documents = _documents(data)
    if documents.shape[1] != model["num_words"]:
        raise ValueError(
            f"Expected d x n data (a column per example) with d = {model['num_words']}, "
            f"not {documents.shape[::-1]}."
        )
    node = np.zeros(documents.shape[0], dtype=np.intp)
    moving = np.arange(len(node))
    while len(moving := moving[model["word"][node[moving]] >= 0]):
        here = node[moving]
        node[moving] = model["child"][here] + documents[moving, model["word"][here]]
    return node


def _grow(documents: sparse.csr_array, y: np.ndarray, K: int, levels: float) -> dict:
    """Run Algorithm 1 on a stack of its own, which no recursion limit bounds.

    The tree is three arrays with an entry per node: "word" is its test (-1 in a leaf),
    "child" the node for an absent word (the next one is for a present word), and
    "counts" its training documents per class.
    """
    n, d = documents.shape
    table, by_word = _n_log_n(n), documents.tocsc()
    word, child, counts = [-1], [-1], [np.bincount(y, minlength=K)]
    # A node's word counts cover only the classes and words that can still matter to it.
    stack = [(0, levels, np.arange(n), np.arange(K), np.arange(d), _count_words(documents, y, K))]
    while stack:
        node, levels, rows, classes, words, word_counts = stack.pop()
        seen = counts[node][classes] > 0
        if levels < 1 or seen.sum() == 1:
            continue
        if not seen.all():
            classes, word_counts = classes[seen], word_counts[seen]
        # A word in all of these documents, or in none, splits nothing here or below.
        holders = word_counts.sum(axis=0)
        useful = np.flatnonzero((holders > 0) & (holders < len(rows)))
        if len(useful) == 0:
            continue
        words, word_counts = words[useful], word_counts.take(useful, axis=1)
        gain = gain_from_counts(word_counts, counts[node][classes], table)
        # A best gain of 0 still splits: in XOR only the second test pays.
        best = words[np.argmax(gain >= gain.max() - ROUNDING)]

        present = np.zeros(n, dtype=bool)
        present[by_word.indices[by_word.indptr[best] : by_word.indptr[best + 1]]] = True
        sides = [rows[~present[rows]], rows[present[rows]]]
        word[node], child[node] = best, len(word)
        word += [-1, -1]
        child += [-1, -1]
        counts += [np.bincount(y[side], minlength=K) for side in sides]
        if levels >= 2:
            # Count the smaller child only; the larger one is what remains. The smaller
            # is also grown first, which keeps the stack at about log2(n) entries.
            small = int(len(sides[1]) < len(sides[0]))
            own = np.searchsorted(classes, y[sides[small]])
            few = _count_words(documents, own, len(classes), sides[small]).take(words, axis=1)
            word_counts -= few
            for side, tally in ((1 - small, word_counts), (small, few)):
                stack.append((child[node] + side, levels - 1, sides[side], classes, words, tally))
    return {"word": np.array(word), "child": np.array(child), "counts": np.array(counts)}


# END
def _count_words(documents: sparse.csr_array, y: Any, K: int, rows: Any = None) -> np.ndarray:
    """Return the K x d counts of the documents, or of those in `rows`, that hold each word."""
    d, words, lengths = documents.shape[1], documents.indices, np.diff(documents.indptr)
    if rows is not None:  # for a few rows, this is several times quicker than documents[rows]
        starts, lengths = documents.indptr[rows], lengths[rows]
        offsets = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
        words = words.take(offsets + np.arange(len(offsets)))
    return np.bincount(np.repeat(y * d, lengths) + words, minlength=K * d).reshape(K, d)


def _n_log_n(n: int) -> np.ndarray:
    return xlogy(np.arange(n + 1), np.arange(n + 1))


def _documents(data: Any) -> sparse.csr_array:
    """Turn d x n data into an n x d sparse matrix of the words present."""
    data = data if sparse.issparse(data) else np.asarray(data)
    if data.ndim != 2:
        raise ValueError(f"Expected d x n data (a column per example), not {data.shape}.")
    return sparse.csr_array(data.T > 0)


def _check_examples(data: Any, labels: Any) -> tuple[sparse.csr_array, np.ndarray]:
    documents, labels = _documents(data), np.ravel(labels)
    if documents.shape[0] != len(labels) or len(labels) == 0:
        raise ValueError(
            f"Expected d x n data (a column per example) and n > 0 labels, "
            f"not {documents.shape[::-1]} and {len(labels)}."
        )
    if np.any(labels != labels):
        raise ValueError("A label is NaN.")
    return documents, labels
