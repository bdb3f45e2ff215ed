"""Many rows down many stored trees. `search.arrays.trees.Trees` says what the arrays mean."""

import numpy as np

from classbook.fast.compiling import kernel

# This many rows descend together. Their steps are independent, so the CPU overlaps them.
BLOCK_ROWS = 64


@kernel()
def add_leaves(sides: np.ndarray, nodes: tuple, leaves: tuple, scores: np.ndarray) -> None:
    """Add to the n x K `scores` the weighted values of the leaves that each row reaches.

    `sides` holds each column of X twice: with its blanks above all numbers, and with them below.
    A row goes to a node's `left_child`, or to the next node if it is above the threshold. A leaf
    leads to itself, so a block is done when no row moves. A leaf's `child` is its row of `values`.
    """
    roots, side_column, threshold, left_child = nodes
    weights, child, values = leaves
    # One tree is done at a time, so that it stays in the cache.
    for tree, root in enumerate(roots):
        at = np.empty(BLOCK_ROWS, np.uint64)
        for start in range(0, len(sides), BLOCK_ROWS):
            block = sides[start : start + BLOCK_ROWS]
            moved = True
            at[:] = root
            while moved:
                moved = False
                for i in range(len(block)):
                    node = at[i]
                    right = block[i, np.uint64(side_column[node])] > threshold[node]
                    at[i] = np.uint64(left_child[node]) + np.uint64(right)
                    moved |= at[i] != node
            for i in range(len(block)):
                leaf = np.uint64(child[at[i]])
                for k in range(values.shape[1]):
                    scores[start + i, k] += weights[tree] * values[leaf, k]
