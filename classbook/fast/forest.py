"""Weighted trees that vote: a fitted booster as plain arrays, and how it is scored."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from classbook.fast.binning import MISSING, Binner
from classbook.fast.tree import FlatTree, add_vote


@dataclass
class Forest:
    """A class's score is its bias, plus the weight of each tree that picks it."""

    binner: Binner
    trees: list[FlatTree]
    weights: np.ndarray
    bias: np.ndarray

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Return n x K scores, whose softmax is the probabilities."""
        if X.shape[1:] != (len(self.binner.edges),):
            raise ValueError(f"Expected n x {len(self.binner.edges)} rows, not {X.shape}.")
        return self.binned_scores(self.binner(X))

    def binned_scores(self, bins: np.ndarray) -> np.ndarray:
        scores = np.tile(self.bias, (bins.shape[1], 1))
        for tree, weight in zip(self.trees, self.weights, strict=True):
            add_vote(scores, tree.vote(bins), weight)
        return scores

    def state(self) -> dict[str, np.ndarray]:
        return {
            "edges": self.binner.edges,
            "nodes": np.vstack([np.empty((0, 5), np.uint32), *(tree.nodes for tree in self.trees)]),
            "sizes": np.array([len(tree.nodes) for tree in self.trees], dtype=np.int64),
            "depths": np.array([tree.depth for tree in self.trees], dtype=np.int64),
            "weights": self.weights,
            "bias": self.bias,
        }

    @classmethod
    def restore(cls, state: dict) -> Self:
        """Take back a state. The kernels check no index, so a bad one is a ValueError here."""
        edges, weights, bias = (np.array(state[key], float) for key in ("edges", "weights", "bias"))
        binner = Binner(edges)
        pieces = np.split(state["nodes"], np.cumsum(state["sizes"], dtype=int))[:-1]
        trees = [
            FlatTree(np.ascontiguousarray(nodes), int(depth), binner)
            for nodes, depth in zip(pieces, state["depths"], strict=True)
        ]
        if edges.shape[1:] != (MISSING,) or weights.shape != (len(trees),) or bias.ndim != 1:
            raise ValueError("the trees' arrays differ in size")
        if not all(tree.is_sound(len(bias)) for tree in trees):
            raise ValueError("a tree points outside its arrays")
        if not np.isfinite(np.r_[weights, bias]).all():
            raise ValueError("a tree's weight is not a number")
        return cls(binner, trees, weights, bias)
