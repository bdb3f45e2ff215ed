"""The textbook's booster, with its best-cut trees grown from columns that are sorted only once.

scikit-learn sorts every column again at every node, which is most of a tree's time. Here each
node owns a slice of every column's sorted rows, and a split divides the slices, in order.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from sklearn.utils import Tags

from boostedDT import TREE_GAP, BoostedDT
from classbook.fast.compiling import kernel

Table: TypeAlias = Any  # a pair of d x n arrays: the columns, and the rows in each one's order

# A tree is a row of these per node, and its cuts. A row of the table goes to CHILD, or to the next
# node if its value is above the cut. A leaf's CHILD is 0. START and STOP bound the node's slice.
COLUMN, CHILD, LABEL, START, STOP, DEPTH = range(6)
PURE = np.finfo(float).eps  # scikit-learn leaves a node alone at this Gini index


class PresortedBoostedDT(BoostedDT):
    """`BoostedDT` for tables with no blanks. Only among equally good cuts may it choose others."""

    estimators_: list[Any]

    def make_encoder(self, X: np.ndarray) -> Callable[[np.ndarray], Table]:
        if np.isnan(X).any():
            raise ValueError("PresortedBoostedDT cannot learn from NaN: use BoostedDT.")
        return partial(_presort, super().make_encoder(X))

    def grow_tree(
        self, table: Table, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> tuple[tuple, np.ndarray]:
        (columns, order), depth, n = table, int(self.maxTreeDepth), len(y)
        splits = min(n, 2**depth)  # no tree has this many
        shuffles = rng.permuted(np.tile(np.arange(len(columns)), (splits, 1)), axis=1)
        # Arrays are made here, as Numba takes seconds to compile their making.
        nodes, cuts = np.zeros((2 * splits, 6), np.int64), np.zeros(2 * splits)
        predicted, spare = np.zeros((2, n), np.uint32)
        scratch = np.zeros(n), np.zeros((2, n)), np.zeros(len(self.classes_)), spare
        examples = columns, order.copy(), y.astype(np.uint32), weights
        _grow(nodes, cuts, predicted, examples, depth, shuffles, scratch)
        return (nodes, cuts), predicted

    def add_votes(self, votes: np.ndarray, table: Table, rounds: slice) -> None:
        trees, betas = self.estimators_[rounds], self.estimator_weights_[rounds]
        for (nodes, cuts), beta in zip(trees, betas, strict=True):
            _add_vote(votes, table[0], nodes, cuts, beta)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        return tags


def _presort(encoder: Callable, X: np.ndarray) -> Table:
    columns = np.ascontiguousarray(encoder(X).T, dtype=float)
    return columns, columns.argsort(axis=1).astype(np.uint32)


@kernel(error_model="numpy")
def _grow(
    nodes: np.ndarray,
    cuts: np.ndarray,
    predicted: np.ndarray,
    examples: tuple,
    max_depth: int,
    shuffles: np.ndarray,
    scratch: tuple,
) -> None:
    """Fill the first three arrays. Split i tries the columns in the order of `shuffles[i]`."""
    (columns, order, y, weights), (shares, _, totals, spare) = examples, scratch
    nodes[0, STOP], node, size = len(y), 0, 1
    while node < size:
        start, stop, depth = nodes[node, START], nodes[node, STOP], nodes[node, DEPTH]
        rows, total, gini, label = order[0, start:stop], 0.0, 1.0, 0
        totals[:] = 0
        for row in rows:
            totals[y[row]] += weights[row]
            total += weights[row]
        for k in range(len(totals)):
            gini -= (totals[k] / total) * (totals[k] / total)
            label = k if totals[k] > totals[label] else label
        for row in rows:
            shares[row] = weights[row] / total  # the squares of the weights could underflow
            predicted[row] = label
        nodes[node, LABEL], best, middle = label, 0.0, start
        if depth < max_depth and gini > PURE:
            for j in shuffles[size // 2]:
                score, left, cut = _best_cut(columns[j], order[j, start:stop], y, scratch)
                if score > best:
                    best, middle, nodes[node, COLUMN], cuts[node] = score, start + left, j, cut
        if middle > start:
            for j in range(len(columns) if depth + 1 < max_depth else 1):  # leaves need no order
                _divide(order[j, start:stop], columns[nodes[node, COLUMN]], cuts[node], spare)
            nodes[node, CHILD] = size
            for low, high in ((start, middle), (middle, stop)):
                nodes[size, START], nodes[size, STOP], nodes[size, DEPTH] = low, high, depth + 1
                size += 1
        node += 1


@kernel(error_model="numpy")
def _best_cut(
    values: np.ndarray, rows: np.ndarray, y: np.ndarray, scratch: tuple
) -> tuple[float, int, float]:
    """Return the best cut's score (0 if there is none), the rows on its left, and its value.

    The least Gini index is the most sum_k L_k^2 / L + sum_k R_k^2 / R, for the class weights on the
    two sides. Each side is summed from its own end: a difference would lose the light rows.
    """
    (shares, purities, by_class, _), n = scratch, len(rows)
    for side in range(2):
        by_class[:], total, squares = 0, 0.0, 0.0
        for before, row in enumerate(rows[:: 1 - 2 * side]):
            share, k = shares[row], y[row]
            squares += share * (2 * by_class[k] + share)
            by_class[k] += share
            total += share
            purities[side, before] = squares / total
    best, size = 0.0, 1
    for left in range(1, n):
        score = purities[0, left - 1] + purities[1, n - left - 1]
        if score > best and values[rows[left]] - values[rows[left - 1]] > TREE_GAP:
            best, size = score, left
    return best, size, values[rows[size - 1]] / 2 + values[rows[size]] / 2


@kernel()
def _divide(rows: np.ndarray, values: np.ndarray, cut: float, spare: np.ndarray) -> None:
    """Move the rows that go left to the front, keeping the order on both sides."""
    left = right = 0
    for row in rows:
        goes_right = values[row] > cut
        rows[left] = spare[right] = row  # writing both avoids a branch that is a coin toss
        left, right = left + 1 - goes_right, right + goes_right
    for i in range(right):
        rows[left + i] = spare[i]


@kernel()
def _add_vote(
    votes: np.ndarray, columns: np.ndarray, nodes: np.ndarray, cuts: np.ndarray, beta: float
) -> None:
    for row in range(len(votes)):
        node = 0
        while nodes[node, CHILD]:
            node = nodes[node, CHILD] + (columns[nodes[node, COLUMN], row] > cuts[node])
        votes[row, nodes[node, LABEL]] += beta
