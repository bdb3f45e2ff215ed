"""Decision trees as arrays with an entry per node."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classbook.search.arrays.steps import Chain, Linear, Select, Step, check_indices

LEAF = -1  # in place of a column


class TreeArrays(NamedTuple):
    """A row goes left if its value is at most the threshold. Only a leaf's `values` count."""

    column: np.ndarray
    threshold: np.ndarray
    blank_left: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray  # nodes x outputs


@dataclass(eq=False)
class Leaves(Step):
    """A sparse matrix with a column per node, and a 1 at the row's leaf in each tree."""

    roots: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    blank_left: np.ndarray
    children: np.ndarray  # nodes x 2, left then right
    precision: str  # to which values are rounded first, as they were in training

    def __post_init__(self) -> None:
        size, inner = len(self.column), np.flatnonzero(self.column != LEAF)
        if {len(self.threshold), len(self.blank_left), len(self.children)} != {size}:
            raise ValueError("a tree's arrays differ in length")
        check_indices(self.roots, size, "a tree's root")
        check_indices(self.column[inner], np.inf, "a tree's column")
        check_indices(self.children[inner], size, "a tree's node")
        if (self.children[inner] <= inner[:, None]).any():
            raise ValueError("a tree has a loop")

    def __call__(self, X: np.ndarray) -> sparse.csr_array:
        with np.errstate(over="ignore"):  # infinity goes the same way as a huge value
            X = X.astype(self.precision)
        n, trees = len(X), len(self.roots)
        at = np.tile(self.roots, n)
        moving = np.flatnonzero(self.column[at] != LEAF)
        while len(moving):
            node = at[moving]
            x = X[moving // trees, self.column[node]]
            right = np.where(np.isnan(x), ~self.blank_left[node], x > self.threshold[node])
            at[moving] = node = self.children[node, right.view(np.uint8)]
            moving = moving[self.column[node] != LEAF]
        starts = trees * np.arange(n + 1)
        return sparse.csr_array((np.ones(len(at)), at, starts), shape=(n, len(self.column)))


def sum_of_trees(trees: list[TreeArrays], precision: str) -> Chain:
    """Return the steps that add up the values of a row's leaves."""
    sizes = [len(tree.column) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    column, threshold, blank_left, left, right = (
        np.concatenate([tree[part] for tree in trees]) for part in range(5)
    )
    inner = column != LEAF
    children = (np.c_[left, right] + np.repeat(roots, sizes)[:, None]) * inner[:, None]
    used, column[inner] = np.unique(column[inner], return_inverse=True)
    values = [sparse.csr_array(tree.values * (tree.column == LEAF)[:, None]) for tree in trees]
    leaves = Leaves(
        roots,
        column.astype(np.int32),
        threshold,
        blank_left.astype(bool),
        children.astype(np.int32),
        precision,
    )
    return Chain([Select(used), leaves, Linear(sparse.vstack(values, format="csr"))])


@dataclass(eq=False)
class Votes(Step):
    """The scores of our own booster, whose compiled trees have their own arrays and checks."""

    arrays: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        from classbook.fast.forest import Forest  # Numba is slow to import

        self.forest = Forest.restore(self.arrays)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.forest.scores(X)
