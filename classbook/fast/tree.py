"""A tree as one array with a row per node, and how it is applied to binned rows.

A row goes from a node to CHILD, or to CHILD + 1 if (bin + SHIFT) mod 256 > CUT. The missing
bin, 255, therefore goes right when SHIFT is 0, and wraps round to go left when it is 1.
A leaf is its own CHILD with a CUT of 255, so a row that arrives early just stays there.
"""

from dataclasses import dataclass

import numpy as np
from numba import prange

from classbook.fast.binning import Binner
from classbook.fast.compiling import kernel
from classbook.fast.threads import claimed

FEATURE, SHIFT, CUT, CHILD, LABEL = range(5)
LEAF_CUT = 255
# This many rows descend together. Their steps are independent, so the CPU overlaps them.
BLOCK_ROWS = 256


@dataclass
class FlatTree:
    """A tree of `depth` levels. `nodes` has a row for each node, in the five columns above."""

    nodes: np.ndarray
    depth: int
    binner: Binner

    def vote(self, bins: np.ndarray, threads: int = 1) -> np.ndarray:
        """Return the leaf's label for each of the d x n binned rows."""
        return find_leaves(self.nodes, self.depth, bins, threads)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the tree's choice for each raw row, as a position in the booster's `classes_`."""
        X = np.asarray(X)
        if X.shape[1:] != (len(self.binner.edges),):
            raise ValueError(f"Expected n x {len(self.binner.edges)} rows, not {X.shape}.")
        return self.vote(self.binner(X))


def find_leaves(nodes: np.ndarray, depth: int, bins: np.ndarray, threads: int = 1) -> np.ndarray:
    """Return the label of the leaf that each row reaches."""
    labels = np.empty(bins.shape[1], dtype=np.uint32)
    with claimed(threads) as count:
        if count > 1:
            _descend_together(nodes, depth, bins, labels, count)
        else:
            _descend_share(nodes, depth, bins, labels, 0, 1)
    return labels


@kernel(parallel=True)
def _descend_together(
    nodes: np.ndarray, depth: int, bins: np.ndarray, labels: np.ndarray, threads: int
) -> None:
    for thread in prange(threads):
        _descend_share(nodes, depth, bins, labels, np.int64(thread), threads)


@kernel()
def _descend_share(
    nodes: np.ndarray, depth: int, bins: np.ndarray, labels: np.ndarray, thread: int, threads: int
) -> None:
    for start in range(thread * BLOCK_ROWS, len(labels), threads * BLOCK_ROWS):
        at = labels[start : start + BLOCK_ROWS]
        block = bins[:, start : start + BLOCK_ROWS]
        # Every row starts at the root, so that step reads one column in order, and vectorises.
        column = bins[nodes[0, FEATURE]][start : start + BLOCK_ROWS]
        shift = nodes[0, SHIFT]
        cut = nodes[0, CUT]
        child = nodes[0, CHILD]
        for i in range(len(at)):
            at[i] = child + (((column[i] + shift) & 255) > cut)
        for _ in range(depth - 1):
            for i in range(len(at)):
                node = at[i]
                value = (block[nodes[node, FEATURE], i] + nodes[node, SHIFT]) & 255
                at[i] = nodes[node, CHILD] + (value > nodes[node, CUT])
        for i in range(len(at)):
            at[i] = nodes[at[i], LABEL]


@kernel()
def add_vote(votes: np.ndarray, labels: np.ndarray, beta: float) -> None:
    """Add beta to each row's vote for its label. `votes` is n x K."""
    for i in range(len(labels)):
        votes[i, labels[i]] += beta
