"""hw1's information-gain tree on any columns, with its depth chosen by cross-validation."""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.kinds.copies import find_copies, plan_of_part
from classbook.classify.kinds.encoding import Column, Encoding
from classbook.classify.kinds.selection import best_features
from classbook.classify.scoring.metrics import choose_classes, choose_thresholds, measure
from classbook.fast.word_tree import cut_to_depth, decision_tree_train
from classbook.search.folds import plan_folds
from classbook.search.plan import DEFAULT_PLAN, Plan
from decision_tree import find_leaves

DEPTHS, FEATURES = (2, 3, 4, 6, 10, 16, 32, 64), 5000
FEW_ROWS, MANY_ROWS = 30, 5000  # too few to compare depths; enough for two folds to settle it
PILOT_ROWS, SAFETY = 300, 0.8  # the cost of a row rises a little with the rows
ARRAYS = ("word", "child", "counts")


class Test(NamedTuple):
    """What a node asks of a column: a word, a category, an edge to be above, or None for blank."""

    column: str
    value: Any
    text: str


class Tree:
    def __init__(self, kinds: dict[str, str]) -> None:
        self.kinds = kinds

    def fit(self, rows: pd.DataFrame, y: NDArray, plan: Plan = DEFAULT_PLAN) -> None:
        """Under a time limit, grow on ever larger samples, each as large as the last one allows."""
        if plan.time_limit is None:
            self._grow(rows, y, plan)
            return
        deadline, order = perf_counter() + plan.time_limit, _sampling_order(y)
        done, size = 0, min(len(y), PILOT_ROWS + y.max())
        while size > done and (size >= 2 * done or size == len(y)):
            started, sample = perf_counter(), np.sort(order[:size])
            self._grow(rows.iloc[sample], y[sample], plan_of_part(plan, sample))
            affordable = SAFETY * size * (deadline - perf_counter()) / (perf_counter() - started)
            done, size = size, min(len(y), int(affordable))

    def _grow(self, rows: pd.DataFrame, y: NDArray, plan: Plan) -> None:
        cuts = int(np.clip(30_000_000 / rows.size, 3, 64))  # each cut is a feature, in memory
        self.encoding, X, _ = Encoding.learn(rows, self.kinds, "steps", cuts)
        self.kept = best_features(X, y, FEATURES)
        X, depth = X[:, self.kept], DEPTHS[-1]
        if len(y) >= FEW_ROWS and y.any():
            copies, count = find_copies(rows, self.kinds, y), 5 if len(y) < MANY_ROWS else 2
            folds = plan_folds(y, copies, plan, count, np.random.default_rng(0))
            depth = _choose_depth(X, y, folds, plan.metric)
        self.tree = decision_tree_train(X.T, y, {"max_depth": depth})

    def probabilities(self, rows: pd.DataFrame) -> NDArray:
        return self.leaf_probabilities(find_leaves(self.encoding(rows)[:, self.kept].T, self.tree))

    def leaf_probabilities(self, leaves: NDArray) -> NDArray:
        return _smoothed(self.tree["counts"], leaves)

    def paths(self, most: int) -> dict[int, list[tuple[Test, bool]]]:
        """Return the tests and answers on the way to the leaves that hold the most rows."""
        tests = [test for column in self.encoding.columns for test in _tests(column)]
        word, child, counts = (self.tree[name] for name in ARRAYS)
        paths: dict[int, list[tuple[Test, bool]]] = {0: []}
        for node in np.flatnonzero(word >= 0):
            path, test = paths.pop(int(node)), tests[self.kept[word[node]]]
            for answer in (False, True):
                paths[int(child[node]) + answer] = [*path, (test, answer)]
        return dict(sorted(paths.items(), key=lambda item: -counts[item[0]].sum())[:most])

    def rules(self, most: int = 15) -> list[dict]:
        """Return `paths` with each test spelt out, and the leaf's rows per class."""
        return [
            {
                "tests": [test.text if holds else f"not ({test.text})" for test, holds in path],
                "counts": self.tree["counts"][leaf].tolist(),
            }
            for leaf, path in self.paths(most).items()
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


def _tests(column: Column) -> list[Test]:
    values = [*column.edges, None] if column.form == "steps" else column.terms
    return [Test(column.name, *pair) for pair in zip(values, column.describe(), strict=True)]


def _sampling_order(y: NDArray) -> NDArray:
    """Return the rows in a random order, but for one row of each class at the front."""
    order = np.random.default_rng(0).permutation(len(y))
    firsts = np.unique(y[order], return_index=True)[1]
    return np.r_[order[firsts], np.delete(order, firsts)]


def _choose_depth(X: Any, y: NDArray, folds: list, metric: str) -> int:
    """Return the least depth that does best on the held-out rows."""
    scores = [_score_depths(X, y, train, test) for train, test in folds]
    truth = np.concatenate([y[test] for _, test in folds])
    merits = [
        measure(metric, truth, p, choose_classes(p, choose_thresholds(metric, truth, p)))
        for p in np.concatenate(scores, axis=1)
    ]
    return DEPTHS[np.argmin(merits) if metric == "log_loss" else np.argmax(merits)]


def _score_depths(X: Any, y: NDArray, train: NDArray, test: NDArray) -> NDArray:
    """Return depths x rows x K probabilities. A shallow tree is the top of the deepest one."""
    tree = decision_tree_train(X[train].T, y[train], {"max_depth": DEPTHS[-1]})
    scores = np.zeros((len(DEPTHS), len(test), y.max() + 1))
    for p, depth in zip(scores, DEPTHS, strict=True):
        top = cut_to_depth(tree, depth)
        p[:, np.unique(y[train])] = _smoothed(tree["counts"], find_leaves(X[test].T, top))
    return scores


def _smoothed(counts: NDArray, nodes: NDArray) -> NDArray:
    """A pseudo-count of 1, shared out by the priors, keeps a small leaf from being certain."""
    return (counts[nodes] + counts[0] / counts[0].sum()) / (counts[nodes].sum(axis=1)[:, None] + 1)
