"""hw1's tree, grown sooner by counting only the smaller child of each split.

The tree is the one that `decision_tree.decision_tree_train` grows, node for node. Here it is a
dict of arrays with an entry for each node. "word" is the word that a node tests, or LEAF. "child"
is the node for documents without that word, and the next node is for those with it. "counts" has
the node's documents in each class.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import xlogy

from decision_tree import LEAF, ROUNDING, Data, check_training, words_present


def decision_tree_train(
    train_data: Data, train_labels: ArrayLike, params: dict, min_leaf: int = 1
) -> dict:
    """Grow a tree with at most params["max_depth"] tests (0 to np.inf) on any path.

    No test may leave fewer than `min_leaf` examples on either side.
    """
    present, max_depth = check_training(train_data, train_labels, params)
    classes, y = np.unique(np.ravel(train_labels), return_inverse=True)
    nodes = _level_by_level(*_grow(present.T, y, len(classes), max_depth, min_leaf))
    prediction = classes[nodes["counts"].argmax(axis=1)]
    return {"classes": classes, "num_words": present.shape[0], "prediction": prediction, **nodes}


def find_leaves(data: Data, tree: dict) -> NDArray:
    """Return the node at which each example ends. All of them move down a level at a time."""
    present = words_present(data)
    node = np.zeros(present.shape[1], dtype=int)
    while len(moving := np.flatnonzero(tree["word"][node] != LEAF)):
        has_word = present[tree["word"][node[moving]], moving]
        node[moving] = tree["child"][node[moving]] + has_word  # The right child follows the left.
    return node


def cut_to_depth(tree: dict, depth: float) -> dict:
    """Return a tree's top, which predicts as one grown only that deep would."""
    level = np.zeros(len(tree["word"]), dtype=int)
    for node in np.flatnonzero(tree["word"] != LEAF):
        level[tree["child"][node] : tree["child"][node] + 2] = level[node] + 1
    return tree | {"word": np.where(level + 1 <= depth, tree["word"], LEAF)}


def without_small_leaves(tree: dict, leaves: NDArray, least: int) -> dict:
    """Return the word, child and counts, less any test with under `least` examples on a side.

    `leaves` holds the node at which each example ends.
    """
    word = tree["word"].copy()
    sizes = np.bincount(leaves, minlength=len(word))
    for node in np.flatnonzero(word != LEAF)[::-1]:  # Children come after their parents.
        sides = sizes[tree["child"][node] : tree["child"][node] + 2]
        sizes[node] = sides.sum()
        if sides.min() < least:
            word[node] = LEAF
    child = np.where(word == LEAF, LEAF, tree["child"])
    return _level_by_level(word.tolist(), child.tolist(), tree["counts"].tolist())


def gain_from_counts(
    word_counts: NDArray, class_counts: NDArray, n_log_n: NDArray | None = None
) -> NDArray:
    """Return each word's gain. `word_counts` is K x d, and `class_counts` has length K.

    A set of n documents, n_y of them in class y, has n H = n ln n - sum_y n_y ln n_y.
    Counts are whole numbers, so n ln n comes from a table, which a caller may share.
    """
    n = class_counts.sum()
    table = _n_log_n(n) if n_log_n is None else n_log_n

    def disorder(counts: NDArray) -> NDArray:
        return table.take(counts.sum(axis=0)) - table.take(counts).sum(axis=0)

    after = disorder(word_counts) + disorder(class_counts[:, None] - word_counts)
    gain = (disorder(class_counts) - after) / n  # This is the handout's equation (5).
    return np.where(gain > ROUNDING, gain, 0.0)


def _grow(
    documents: sparse.csr_array, y: NDArray, K: int, levels: float, min_leaf: int
) -> tuple[list, list, list]:
    """Run Algorithm 1 over n x d documents. Return each node's word, child and counts."""
    n, d = documents.shape
    table = _n_log_n(n)
    by_word = documents.tocsc()
    word = [LEAF]
    child = [LEAF]
    counts = [np.bincount(y, minlength=K)]
    # A node's word counts cover only the classes and words that can still matter to it.
    stack = [(0, levels, np.arange(n), np.arange(K), np.arange(d), _count_words(documents, y, K))]
    while stack:
        node, levels, rows, classes, words, word_counts = stack.pop()
        seen = counts[node][classes] > 0
        if levels < 1 or seen.sum() == 1:
            continue
        if not seen.all():
            classes = classes[seen]
            word_counts = word_counts[seen]
        # A word in too many of these documents, or in too few, splits nothing here or below.
        holders = word_counts.sum(axis=0)
        useful = np.flatnonzero((holders >= min_leaf) & (holders <= len(rows) - min_leaf))
        if len(useful) == 0:
            continue
        words = words[useful]
        word_counts = word_counts.take(useful, axis=1)
        gain = gain_from_counts(word_counts, counts[node][classes], table)
        # A best gain of 0 still splits: in XOR only the second test pays.
        best = words[np.argmax(gain >= gain.max() - ROUNDING)]

        present = np.zeros(n, dtype=bool)
        present[by_word.indices[by_word.indptr[best] : by_word.indptr[best + 1]]] = True
        sides = [rows[~present[rows]], rows[present[rows]]]
        word[node] = best
        child[node] = len(word)
        word += [LEAF, LEAF]
        child += [LEAF, LEAF]
        counts += [np.bincount(y[side], minlength=K) for side in sides]
        if levels >= 2:
            # Count the smaller child only; the larger one is what remains. The smaller
            # is also grown first, which keeps the stack at about log2(n) entries.
            small = int(len(sides[1]) < len(sides[0]))
            small_y = np.searchsorted(classes, y[sides[small]])
            small_counts = _count_words(documents, small_y, len(classes), sides[small])
            small_counts = small_counts.take(words, axis=1)
            word_counts -= small_counts
            for side, tally in ((1 - small, word_counts), (small, small_counts)):
                stack.append((child[node] + side, levels - 1, sides[side], classes, words, tally))
    return word, child, counts


def _level_by_level(word: list, child: list, counts: list) -> dict:
    """Return the nodes as arrays, in the order in which the textbook numbers them."""
    order = [0]
    new_child = []
    for node in order:  # The list grows as it is read.
        if word[node] == LEAF:
            new_child.append(LEAF)
        else:
            new_child.append(len(order))
            order += [child[node], child[node] + 1]
    return {
        "word": np.array(word)[order],
        "child": np.array(new_child),
        "counts": np.array(counts)[order],
    }


def _count_words(
    documents: sparse.csr_array, y: NDArray, K: int, rows: NDArray | None = None
) -> NDArray:
    """Return the K x d counts of the documents, or of those in `rows`, that hold each word."""
    d = documents.shape[1]
    words = documents.indices
    lengths = np.diff(documents.indptr)
    if rows is not None:  # For a few rows, this is several times quicker than documents[rows].
        starts = documents.indptr[rows]
        lengths = lengths[rows]
        offsets = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
        words = words.take(offsets + np.arange(len(offsets)))
    return np.bincount(np.repeat(y * d, lengths) + words, minlength=K * d).reshape(K, d)


def _n_log_n(n: int) -> NDArray:
    return xlogy(np.arange(n + 1), np.arange(n + 1))
