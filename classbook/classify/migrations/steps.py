"""The steps of formats 1 and 2 that no model is made of today."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from classbook.search.arrays.steps import Matrix, Step, check_indices, pair_leads, squared_lengths
from classbook.search.arrays.trees import LEAF, binned_trees

BLOCK_ROWS = 512  # Rows are scored in blocks, which bounds the size of a kernel matrix.
TINY = 1e-12  # This keeps a logarithm finite.


@dataclass(eq=False)
class Blend(Step):
    """The mixture is sum(weight * softmax(s * scores + offsets)), over the members.

    An average of models is less sure than it has a right to be, so the result is
    softmax(power * log(mixture) + bias).
    """

    # These are the m inverse temperatures s, under the name that the files hold.
    sharpness: np.ndarray
    offsets: np.ndarray  # These are m x K.
    weights: np.ndarray  # Each member has one.
    power: float = 1.0
    bias: np.ndarray | float = 0.0

    def __call__(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        members = zip(scores, self.sharpness, self.offsets, self.weights, strict=True)
        weighted = [
            weight * softmax(sharpness * score + offset, axis=1)
            for score, sharpness, offset, weight in members
        ]
        mixture = np.sum(weighted, axis=0)
        return softmax(self.power * np.log(mixture + TINY) + self.bias, axis=1)


@dataclass(eq=False)
class StoredSearch(Step):
    """A search's blend of members, stored together with what the search measured."""

    members: list[Step]
    blend: Blend
    leaderboard_: list[dict]
    expected_accuracy_: float
    expected_interval_: tuple[float, float]

    def __call__(self, X: Matrix) -> np.ndarray:
        blocks = (X[start : start + BLOCK_ROWS] for start in range(0, X.shape[0], BLOCK_ROWS))
        return np.vstack([self.blend([member(rows) for member in self.members]) for rows in blocks])


@dataclass(eq=False)
class LogCounts(Step):
    """ln(1 + count) for each count."""

    def __call__(self, X: Matrix) -> Matrix:
        return np.log1p(X)


@dataclass(eq=False)
class UnitRows(Step):
    """Each row, scaled to length 1."""

    def __call__(self, X: Matrix) -> Matrix:
        lengths = np.sqrt(squared_lengths(X))
        factors = 1 / np.where(lengths > 0, lengths, 1)[:, None]
        return X * factors if isinstance(X, np.ndarray) else X.multiply(factors).tocsr()


@dataclass(eq=False)
class Constant(Step):
    """The same scores for every row."""

    values: np.ndarray

    def __call__(self, X: Matrix) -> np.ndarray:
        return np.tile(self.values, (X.shape[0], 1))


@dataclass(eq=False)
class PairVotes(Step):
    """From a margin for each pair of classes (0-1, 0-2, ..., 1-2, ...) to each class's wins.

    Ties are broken by the summed margins, which are scaled to under a third of a win.
    """

    classes: int

    def __call__(self, margins: np.ndarray) -> np.ndarray:
        leads = pair_leads(margins, self.classes)
        is_first = np.arange(self.classes)[:, None] < np.arange(self.classes)
        wins = ((leads > 0) | (is_first & (leads == 0))).sum(axis=2)  # The first class wins a draw.
        total = np.nansum(leads, axis=2)
        return wins + total / (3 * (np.abs(total) + 1))


@dataclass(eq=False)
class Leaves(Step):
    """A sparse matrix with a column per node, and a 1 at the row's leaf in each tree."""

    roots: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    blank_left: np.ndarray
    children: np.ndarray  # Each node has its left child, and then its right.
    precision: str  # Values are first rounded to this type, as they were in training.

    def __post_init__(self) -> None:
        size = len(self.column)
        inner = np.flatnonzero(self.column != LEAF)
        if {len(self.threshold), len(self.blank_left), len(self.children)} != {size}:
            raise ValueError("a tree's arrays differ in length")
        check_indices(self.roots, size, "a tree's root")
        check_indices(self.column[inner], np.inf, "a tree's column")
        check_indices(self.children[inner], size, "a tree's node")
        if (self.children[inner] <= inner[:, None]).any():
            raise ValueError("a tree has a loop")

    def __call__(self, X: np.ndarray) -> sparse.csr_array:
        with np.errstate(over="ignore"):  # Infinity goes the same way as a huge value.
            X = X.astype(self.precision)
        n = len(X)
        n_trees = len(self.roots)
        nodes = np.tile(self.roots, n)  # Entry i is where row i // n_trees is, in tree i % n_trees.
        moving = np.flatnonzero(self.column[nodes] != LEAF)
        while len(moving):
            node = nodes[moving]
            x = X[moving // n_trees, self.column[node]]
            right = np.where(np.isnan(x), ~self.blank_left[node], x > self.threshold[node])
            nodes[moving] = self.children[node, right.view(np.uint8)]
            moving = moving[self.column[nodes[moving]] != LEAF]
        starts = n_trees * np.arange(n + 1)
        return sparse.csr_array((np.ones(len(nodes)), nodes, starts), shape=(n, len(self.column)))


@dataclass(eq=False)
class Votes(Step):
    """A class's score is its bias, plus the weight of each binned tree that picks it."""

    # "nodes" has all the trees end to end, with their "sizes" and "weights". "edges" has the bins'
    # edges, and "bias" a number for each class.
    arrays: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        arrays = self.arrays
        one_hot_votes = np.eye(len(arrays["bias"]))
        nodes = np.split(arrays["nodes"], np.cumsum(arrays["sizes"], dtype=int))[:-1]
        self.trees = binned_trees(nodes, arrays["edges"], arrays["weights"], one_hot_votes)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.trees(X) + self.arrays["bias"]
