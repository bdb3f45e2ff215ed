"""hw1's information-gain tree on any columns, with its depth chosen by cross-validation."""

from time import time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.learners import FitResult, Learner
from classbook.classify.learners.encoding import ColumnEncoder, Encoding
from classbook.classify.metrics.measures import choose_classes, measure, positive_class
from classbook.classify.metrics.thresholds import ThresholdObjective
from classbook.fast.word_tree import (
    cut_to_depth,
    decision_tree_train,
    find_leaves,
    without_small_leaves,
)
from classbook.privacy import MIN_HOLDERS, min_group_size
from classbook.privacy.terms import key_of
from classbook.search.estimates import HeldOut
from classbook.search.folds import growing_samples, plan_folds, plan_of_part, sample_order
from classbook.search.plan import DEFAULT_PLAN, Plan
from decision_tree import calculate_information_gain

DEPTHS = (2, 3, 4, 6, 10, 16, 32, 64)
MAX_FEATURES = 5000  # Only this many of the most informative are offered to the tree.
MIN_ROWS_TO_CHOOSE_DEPTH = 30  # Fewer cannot tell one depth from another.
ENOUGH_ROWS_FOR_TWO_FOLDS = 5000  # With this many rows, two folds are enough to settle the depth.
PILOT_ROWS = 300  # Under a time limit, the first tree is grown on a sample of this many rows.
COST_POWER = 1.2  # The time grows as the rows to this power.
ARRAYS = ("word", "child", "counts")


class Test(NamedTuple):
    """What a node asks of a column: a word, a category or an edge to be above.

    None asks whether a number is blank, or stands for a term that is too rare to be spelt out.
    """

    column: str
    value: Any


class Tree(Learner):
    """`--model tree`: hw1's tree, with a depth that is chosen by cross-validation.

    hw1's tree asks whether a word is present, so every yes-or-no feature is a "word" here. `tree`
    has three arrays by node. "word" is the feature tested, as a place in `kept`, and is negative at
    a leaf. "child" is the child for no, which the child for yes follows. "counts" are by class.
    `kept` lists the encoding's features that the tree tests.
    """

    def __init__(self, kinds: dict[str, str]) -> None:
        self.kinds = kinds

    def fit(self, rows: pd.DataFrame, y: NDArray, plan: Plan = DEFAULT_PLAN) -> FitResult:
        """Under a time limit, grow on ever larger samples, each as large as the last one allows."""
        deadline = time() + (plan.time_limit or np.inf)
        order = sample_order(y)
        first = PILOT_ROWS + y.max() if plan.time_limit else len(y)
        for size in growing_samples(first, len(y), deadline, COST_POWER):
            sample = np.sort(order[:size])
            own_plan = plan if size == len(y) else plan_of_part(plan, sample)
            self._grow(rows.iloc[sample], y[sample], own_plan)
        return FitResult()

    def _grow(self, rows: pd.DataFrame, y: NDArray, plan: Plan) -> None:
        # Each cut is a feature, which takes memory.
        cuts = int(np.clip(30_000_000 / rows.size, 3, 64))
        self.encoding, X = Encoding.learn(rows, self.kinds, cuts)
        order = self._as_first_held(X)
        features = order[_best_features(X[:, order], y)]
        candidates = X[:, features]
        depth = DEPTHS[-1]
        if len(y) >= MIN_ROWS_TO_CHOOSE_DEPTH and y.any():
            folds = plan_folds(y, plan.copies_of(len(y)), plan, plan.seed)
            depth = _choose_depth(
                candidates, y, folds if len(y) < ENOUGH_ROWS_FOR_TWO_FOLDS else folds[:2], plan
            )
        tree = _grown(candidates, y, depth)
        # For privacy, a leaf must hold several rows. The repeats that a weight makes do not count.
        firsts = plan.unrepeated(len(y))
        leaves = find_leaves(candidates[firsts].T, tree)
        self.tree = without_small_leaves(tree, leaves, min_group_size(len(firsts)))
        # The tested features are renumbered in the encoding's order. The order by first row would
        # show which terms came from the same training row.
        word = self.tree["word"]
        self.kept, word[word >= 0] = np.unique(features[word[word >= 0]], return_inverse=True)
        self.spellings = self._common_terms(rows.iloc[firsts], X[firsts][:, self.kept])

    def _as_first_held(self, X: Any) -> NDArray:
        """Return an order of the features, with each column's terms by the first row that has them.

        A tie in gain goes to the earlier feature, and should not be settled by a hash.
        """
        columns = [column for column, _ in self._tests()]
        places = pd.factorize(np.array([column.name for column in columns], object))[0]
        is_term = np.array([column.form != "steps" for column in columns])
        first_rows = np.full(X.shape[1], X.shape[0])
        np.minimum.at(first_rows, X.indices, np.arange(X.shape[0]).repeat(np.diff(X.indptr)))
        return np.lexsort((first_rows * is_term, places))

    def _common_terms(self, rows: pd.DataFrame, X: Any) -> list[str]:
        """Return the spellings of the terms that the tree tests, and that enough rows hold."""
        X = X.tocsc()
        tests = self._tests()
        found: set[str] = set()
        for word in np.flatnonzero(np.diff(X.indptr) >= MIN_HOLDERS):
            column, key = tests[self.kept[word]]
            if column.form != "steps":
                holder = X.indices[[X.indptr[word]]]
                terms = column.terms_in(rows[column.name].iloc[holder])
                found.update(term for term in terms if key_of(term) == key)
        return sorted(found)

    def _tests(self) -> list[tuple[ColumnEncoder, Any]]:
        """Return each feature's column, with its term's key, its edge, or None for a blank."""
        return [
            (column, value)
            for column in self.encoding.columns
            for value in ([*column.edges, None] if column.form == "steps" else column.keys.tolist())
        ]

    def probabilities(self, rows: pd.DataFrame) -> NDArray:
        return self.leaf_probabilities(find_leaves(self.encoding(rows)[:, self.kept].T, self.tree))

    def leaf_probabilities(self, leaves: NDArray) -> NDArray:
        return _smoothed(self.tree["counts"], leaves)

    def paths(self, most: int) -> dict[int, list[tuple[Test, bool]]]:
        """Return the tests and answers on the way to the leaves that hold the most rows."""
        spelt = {key_of(term): term for term in self.spellings}
        tests = [
            Test(column.name, value if column.form == "steps" else spelt.get(value))
            for column, value in self._tests()
        ]
        word, child, counts = (self.tree[name] for name in ARRAYS)
        paths: dict[int, list[tuple[Test, bool]]] = {0: []}
        for node in np.flatnonzero(word >= 0):
            path = paths.pop(int(node))
            test = tests[self.kept[word[node]]]
            for answer in (False, True):
                paths[int(child[node]) + answer] = [*path, (test, answer)]
        return dict(sorted(paths.items(), key=lambda item: -counts[item[0]].sum())[:most])

    def state(self) -> dict[str, Any]:
        arrays = {name: self.tree[name] for name in ARRAYS}
        return {
            "columns": self.encoding.state(),
            "kept": self.kept,
            "spellings": self.spellings,
            **arrays,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.encoding = Encoding.restore(state["columns"])
        self.kept = state["kept"]
        self.spellings = state["spellings"]
        self.tree = {name: state[name] for name in ARRAYS}
        inner = np.flatnonzero(state["word"] >= 0)
        if (state["child"][inner] <= inner).any():
            raise ValueError("the tree has a loop")


def _grown(X: Any, y: NDArray, depth: int) -> dict:
    return decision_tree_train(X.T, y, {"max_depth": depth}, min_group_size(len(y)))


def _best_features(X: Any, y: NDArray) -> NDArray:
    """Return, in their own order, the columns whose presence tells most."""
    if X.shape[1] <= MAX_FEATURES:
        return np.arange(X.shape[1])
    gain = calculate_information_gain(X.T, y)
    return np.sort(np.argsort(-gain, kind="stable")[:MAX_FEATURES])


def _choose_depth(X: Any, y: NDArray, folds: list, plan: Plan) -> int:
    """Return the least depth that does best on the held-out rows."""
    scores = [_score_depths(X, y, train, test) for train, test in folds]
    rows = np.concatenate([test for _, test in folds])
    metric = plan.metric
    positive = positive_class(y, plan.positive)
    merits = []
    for p in np.concatenate(scores, axis=1):
        thresholds = ThresholdObjective(metric, positive).thresholds(
            HeldOut(rows, y[rows], p, rows)
        )
        merits.append(measure(metric, y[rows], p, choose_classes(p, thresholds), None, positive)[0])
    return DEPTHS[np.argmin(merits) if metric == "log_loss" else np.argmax(merits)]


def _score_depths(X: Any, y: NDArray, train: NDArray, test: NDArray) -> NDArray:
    """Return depths x rows x K probabilities. A shallow tree is the top of the deepest one."""
    tree = _grown(X[train], y[train], DEPTHS[-1])
    scores = np.zeros((len(DEPTHS), len(test), y.max() + 1))
    for p, depth in zip(scores, DEPTHS, strict=True):
        top = cut_to_depth(tree, depth)
        p[:, np.unique(y[train])] = _smoothed(tree["counts"], find_leaves(X[test].T, top))
    return scores


def _smoothed(counts: NDArray, nodes: NDArray) -> NDArray:
    """A pseudo-count of 1, shared out by the priors, keeps a small leaf from being certain."""
    return (counts[nodes] + counts[0] / counts[0].sum()) / (counts[nodes].sum(axis=1)[:, None] + 1)
