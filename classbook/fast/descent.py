"""Many rows down many stored trees. `search.arrays.trees.Trees` says what the arrays mean."""

import numpy as np

from classbook.fast.compiling import kernel

ABREAST = 64  # rows that descend together: their steps are independent, so the CPU overlaps them


@kernel()
def add_leaves(sides: np.ndarray, nodes: tuple, leaves: tuple, scores: np.ndarray) -> None:
    (roots, places, threshold, following), (weights, child, values) = nodes, leaves
    for tree, root in enumerate(roots):  # a tree at a time, so that it stays in the cache
        at = np.empty(ABREAST, np.uint64)
        for start in range(0, len(sides), ABREAST):
            block, moved = sides[start : start + ABREAST], True
            at[:] = root
            while moved:
                moved = False
                for i in range(len(block)):
                    node = at[i]
                    right = block[i, np.uint64(places[node])] > threshold[node]
                    at[i] = np.uint64(following[node]) + np.uint64(right)
                    moved |= at[i] != node
            for i in range(len(block)):
                leaf = np.uint64(child[at[i]])
                for k in range(values.shape[1]):
                    scores[start + i, k] += weights[tree] * values[leaf, k]
