"""hw1's information-gain tree on any columns, with its depth chosen by cross-validation."""

from typing import Any

import numpy as np
import pandas as pd

from classbook.classify.kinds.encoding import Encoding
from classbook.classify.kinds.selection import best_features
from classbook.search.plan import DEFAULT_PLAN, Plan
from crossval import cross_validate
from decision_tree import decision_tree_predict, decision_tree_train, find_leaves

DEPTHS, FEATURES = (2, 3, 4, 6, 10, 16, 32, 64), 5000
ARRAYS = ("word", "child", "counts")


class Tree:
    def __init__(self, kinds: dict[str, str]) -> None:
        self.kinds = kinds

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> None:
        cuts = int(np.clip(30_000_000 / rows.size, 3, 64))  # each cut is a feature, in memory
        self.encoding, X, _ = Encoding.learn(rows, self.kinds, "steps", cuts)
        self.kept = best_features(X, y, FEATURES)
        data = X[:, self.kept].T
        self.tree = decision_tree_train(data, y, {"max_depth": _choose_depth(data, y)})

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        counts = self.tree["counts"]
        leaves = counts[find_leaves(self.encoding(rows)[:, self.kept].T, self.tree)]
        # One imagined row, shared out by the priors, keeps a small leaf from being certain.
        return (leaves + counts[0] / counts[0].sum()) / (leaves.sum(axis=1, keepdims=True) + 1)

    def rules(self, most: int = 15) -> list[dict]:
        """Return the paths to the leaves that hold the most training rows."""
        tests = [text for column in self.encoding.columns for text in column.describe()]
        word, child, counts = (self.tree[name] for name in ARRAYS)
        paths: dict[int, list[str]] = {0: []}
        for node in np.flatnonzero(word >= 0):
            path, test = paths.pop(int(node)), tests[self.kept[word[node]]]
            paths[child[node]], paths[child[node] + 1] = [*path, f"not ({test})"], [*path, test]
        return [
            {"tests": paths[leaf], "counts": counts[leaf].tolist()}
            for leaf in sorted(paths, key=lambda leaf: -counts[leaf].sum())[:most]
        ]

    def state(self) -> dict[str, Any]:
        arrays = {name: self.tree[name] for name in ARRAYS}
        return {"columns": self.encoding.state(), "kept": self.kept, **arrays}

    def restore(self, state: dict[str, Any]) -> None:
        self.encoding, self.kept = Encoding.restore(state["columns"]), state["kept"]
        self.tree = {name: state[name] for name in ARRAYS} | {"num_words": len(self.kept)}
        inner = np.flatnonzero(state["word"] >= 0)
        if (state["child"][inner] <= inner).any():
            raise ValueError("the tree has a loop")


def _choose_depth(data: Any, y: np.ndarray) -> int:
    if len(y) < 30:
        return DEPTHS[-1]  # too few rows to compare depths
    folds = 5 if len(y) < 5000 else 2
    scores = [
        cross_validate(decision_tree_train, decision_tree_predict, data, y, folds, {"max_depth": d})
        for d in DEPTHS
    ]
    return DEPTHS[np.argmax(list(map(float, scores)))]
