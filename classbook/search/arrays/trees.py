"""Decision trees of any origin, as one set of arrays with an entry per node."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from classbook.search.arrays.steps import Step, check_indices

LEAF = -1  # This stands in place of a column.
LARGEST = np.finfo(float).max  # This threshold separates the blanks from all the numbers.
# Up to this many rows x trees x classes, NumPy takes less time than importing Numba would.
MAX_NUMPY_CELLS = 300_000
BLOCK_ROWS = 1024  # The compiled descent takes this many at a time, as they fit in the cache.
LEVELS_AT_ONCE = 4  # Rows descend so far between looks at which of them have arrived.
NODE_COST = 6  # One step down a tree costs as much as this many multiplications.


class Descent(NamedTuple):
    """The nodes in the form that rows descend. A leaf leads to itself, so needs no special case."""

    roots: np.ndarray
    side_column: np.ndarray  # Each node reads this column of what `Trees._sides` returns.
    threshold: np.ndarray
    left_child: np.ndarray


@dataclass(eq=False)
class Trees(Step):
    """A row's scores are the sum, over the trees, of their weight times its leaf's values.

    A row goes from a node to its `child`, or to the next node after that if its value is above
    the threshold. A leaf's `child` is its row of `values`, which many leaves may share.
    """

    roots: np.ndarray
    weights: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    blank_left: np.ndarray
    child: np.ndarray
    values: np.ndarray

    def __post_init__(self) -> None:
        """Check every index, as the compiled descent does not."""
        size = len(self.column)
        leaf = self.column == LEAF
        shapes = {self.threshold.shape, self.blank_left.shape, self.child.shape, leaf.shape}
        if shapes != {(size,)} or self.weights.shape != self.roots.shape or self.values.ndim != 2:
            raise ValueError("a tree's arrays differ in length")
        check_indices(self.roots, size, "a tree's root")
        check_indices(self.column[~leaf], 2**30, "a tree's column")
        check_indices(self.child[~leaf], size - 1, "a tree's node")
        check_indices(self.child[leaf], len(self.values), "a tree's leaf")
        if (self.child[~leaf] <= np.flatnonzero(~leaf)).any():
            raise ValueError("a tree has a loop")
        if not (np.isfinite(self.weights).all() and np.isfinite(self.values).all()):
            raise ValueError("a tree's value is not a number")
        self._widest = int(self.column.max(initial=LEAF))
        side_column = 2 * self.column.astype(np.intp) + self.blank_left.astype(bool)
        self._descent = Descent(
            self.roots.astype(np.intp),
            np.where(leaf, 0, side_column),
            np.where(leaf, np.inf, self.threshold.astype(float).clip(max=LARGEST)),
            np.where(leaf, np.arange(size), self.child),
        )

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if len(X) * len(self.roots) * self.values.shape[1] > MAX_NUMPY_CELLS:
            return self.compiled_scores(X)
        return self.weights @ self.values.take(self.child.take(self._leaves(X)), axis=0)

    def compiled_scores(self, X: np.ndarray) -> np.ndarray:
        """Return the rows x classes scores, by a compiled loop."""
        from classbook.fast.descent import add_leaves

        scores = np.zeros((len(X), self.values.shape[1]))
        for start in range(0, len(X), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            leaves = (self.weights, self.child, self.values)
            add_leaves(self._sides(X[rows]), tuple(self._descent), leaves, scores[rows])
        return scores

    def cost(self) -> float:
        depth = np.log2(np.diff(self.roots, append=len(self.column)))
        return float(np.sum(NODE_COST * depth + self.values.shape[1]))

    def times(self, factor: float) -> "Trees":
        """Return the same trees with their weights multiplied."""
        return replace(self, weights=factor * self.weights)

    def _sides(self, X: np.ndarray) -> np.ndarray:
        """Return each column twice: with its blanks above all numbers, and with them below.

        `fmin` and `fmax` pass over a NaN.
        """
        if X.shape[1] <= self._widest:
            raise ValueError("a tree's column is out of range")
        used = X[:, : self._widest + 1] if self._widest != LEAF else np.zeros((len(X), 1))
        known = np.minimum(np.maximum(used, -LARGEST, dtype=float), LARGEST)
        sides = np.empty((len(X), 2 * known.shape[1]))
        sides[:, ::2] = np.fmin(known, np.inf)
        sides[:, 1::2] = np.fmax(known, -np.inf)
        return sides

    def _leaves(self, X: np.ndarray) -> np.ndarray:
        """Return rows x trees: each row's leaf in each tree. All those pairs descend together."""
        roots, side_column, threshold, left_child = self._descent
        sides = self._sides(X)
        cells = sides.ravel()
        leaves = np.tile(roots, len(sides))
        # Each pair that is still descending has its place in `leaves`, its node, and the place in
        # `cells` at which its row starts.
        pairs = np.arange(len(leaves))
        nodes = leaves
        row_starts = np.arange(0, sides.size, sides.shape[1]).repeat(len(roots))
        while len(pairs):
            for _ in range(LEVELS_AT_ONCE):
                cell_places = side_column.take(nodes)
                if len(X) > 1:  # A single row starts at 0, and is served sooner without the sum.
                    cell_places += row_starts
                goes_right = cells.take(cell_places) > threshold.take(nodes)
                nodes = left_child.take(nodes) + goes_right
            leaves[pairs] = nodes
            [descending] = (left_child.take(nodes) != nodes).nonzero()
            pairs = pairs[descending]
            nodes = nodes[descending]
            row_starts = row_starts[descending]
        return leaves.reshape(len(sides), len(roots))


def join_trees(parts: Sequence[Trees]) -> Trees:
    """Return the sum of these trees."""

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(part, name) for part in parts])

    sizes = [len(part.column) for part in parts]
    column = joined("column")
    first_nodes = np.cumsum([0, *sizes[:-1]])
    first_values = np.cumsum([0, *(len(part.values) for part in parts[:-1])])
    offsets = np.where(column == LEAF, first_values.repeat(sizes), first_nodes.repeat(sizes))
    roots = joined("roots") + first_nodes.repeat([len(part.roots) for part in parts])
    tests = column, joined("threshold"), joined("blank_left")
    child = (joined("child") + offsets).astype(np.int32)
    return Trees(roots, joined("weights"), *tests, child, joined("values"))


def constant_tree(scores: np.ndarray) -> Trees:
    """Return a tree of one leaf, which gives every row these K scores."""
    unused = np.zeros(1, int)
    return linked_tree(np.array([LEAF]), np.zeros(1), unused, unused, unused, scores[None])


def binned_trees(
    nodes: Sequence[np.ndarray], edges: np.ndarray, weights: np.ndarray, values: np.ndarray
) -> Trees:
    """Return trees of `fast.tree`'s form, whose labels are rows of `values`, for raw columns."""
    from classbook.fast.tree import LEAF_CUT  # That module imports Numba.

    sizes = np.array([len(tree) for tree in nodes], dtype=int)
    feature, shift, cut, child, label = np.vstack([np.empty((0, 5), int), *nodes]).T
    roots = sizes.cumsum() - sizes
    # The nodes are those of `fast/tree.py`, in which a shift of 1 sends the blanks to the left.
    leaf = cut == LEAF_CUT
    # Bin b ends at edges[b], and a cut below the first bin separates the blanks from the rest.
    ends = np.pad(edges, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
    return Trees(
        roots,
        np.asarray(weights, float),
        np.where(leaf, LEAF, feature).astype(np.int32),
        np.where(leaf, 0, ends[feature, cut - shift + 1]),
        shift == 1,
        np.where(leaf, label, child + roots.repeat(sizes)).astype(np.int32),
        values.astype(np.float32),
    )


def linked_tree(
    column: np.ndarray,
    threshold: np.ndarray,
    blank_left: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    values: np.ndarray,
) -> Trees:
    """Return a tree from arrays with an entry per node, where each node names both its children."""
    inner = np.flatnonzero(column != LEAF)
    # The new order is the root, and then the two children of each inner node in turn.
    order = np.r_[0, np.c_[left[inner], right[inner]].ravel()].astype(int)
    leaf = column[order] == LEAF
    # So the children of the i-th inner node come at 2i + 1 and 2i + 2.
    child = 1 + 2 * np.searchsorted(inner, order).astype(np.int32)
    distinct_values, child[leaf] = np.unique(values[order[leaf]], axis=0, return_inverse=True)
    return Trees(
        roots=np.zeros(1, int),
        weights=np.ones(1),
        column=column[order].astype(np.int32),
        threshold=threshold[order],
        blank_left=blank_left[order].astype(bool),
        child=child,
        values=distinct_values.astype(np.float32),
    )
