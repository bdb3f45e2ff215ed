"""`--model boost`: the calibrated booster on any columns.

Numbers, and the categories and words that are common enough to cut on, go to the trees.
A column with rarer ones also votes through naive Bayes, with a weight from the same held-out mix.
"""

import time
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from classbook.classify.kinds.copies import find_copies
from classbook.classify.kinds.encoding import Encoding
from classbook.classify.kinds.tallies import Tally, new_tally, restore_tallies, tallies_state
from classbook.fast.forest import Forest
from classbook.search.boosting import CalibratedBoostedDT, boosting_folds
from classbook.search.folds import Folds
from classbook.search.plan import DEFAULT_PLAN, Plan

COMMON = 0.01  # the share of the rows that must hold a category or word, for trees to cut on it
FEATURES = 300  # and the most of them: each is a dense column


class Boost:
    held_out: tuple[np.ndarray, np.ndarray] | None = None  # positions, and their probabilities
    folds = 0

    def __init__(self, kinds: dict[str, str]) -> None:
        self.kinds = kinds

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> None:
        started = time.perf_counter()
        self.encoding, X, _ = Encoding.learn(rows, self.kinds, tokeniser="terms")
        self.kept, self.tallies = self._divide(X)
        table = X[:, self.kept].toarray()
        folds = boosting_folds(y, find_copies(rows, self.kinds, y), plan)
        base_scores = [view for tally in self.tallies for view in _learn(tally, rows, y, folds)]
        if plan.time_limit is not None:
            plan = replace(plan, time_limit=plan.time_limit - (time.perf_counter() - started))
        booster = CalibratedBoostedDT().fit(table, y, plan, folds, base_scores)
        self.forest, self.tally_weights = booster.forest_, booster.ally_weights_
        self.held_out, self.folds = booster.held_out_, len(folds)

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        logits = self.forest.scores(self.encoding(rows)[:, self.kept].toarray())
        views = [view for tally in self.tallies for view in tally.weigh(rows[tally.column.name])]
        for weight, view in zip(self.tally_weights, views, strict=True):
            logits += weight * view
        return softmax(logits, axis=1)

    def state(self) -> dict[str, Any]:
        return {
            "columns": self.encoding.state(),
            "kept": self.kept,
            "forest": self.forest.state(),
            "tallied": [tally.column.name for tally in self.tallies],
            "tallies": tallies_state(self.tallies, len(self.forest.bias)),
            "ally_weights": self.tally_weights,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.encoding, self.kept = Encoding.restore(state["columns"]), state["kept"]
        self.forest, self.tally_weights = Forest.restore(state["forest"]), state["ally_weights"]
        tallied = [column for column in self.encoding.columns if column.name in state["tallied"]]
        self.tallies = restore_tallies(tallied, state["tallies"], len(self.forest.bias))

    def _divide(self, X: sparse.csr_array) -> tuple[np.ndarray, list[Tally]]:
        """Return the features for the trees, and a tally for each column that has others.

        The labels have no say in this, so the held-out rows stay unseen.
        """
        columns = self.encoding.columns
        is_number = np.array([column.form == "value" for column in columns])
        widths = np.where(is_number, 1, [len(column.terms) for column in columns])
        owner = np.repeat(np.arange(len(columns)), widths)
        shares = np.bincount(X.indices, minlength=X.shape[1]) / X.shape[0] * ~is_number[owner]
        commonest = np.argsort(-shares, kind="stable")[:FEATURES]
        kept = is_number[owner]
        kept[commonest[shares[commonest] >= COMMON]] = True
        kept[commonest[0]] = True  # trees need a column, however poor
        return np.flatnonzero(kept), [new_tally(columns[j]) for j in np.unique(owner[~kept])]


def _learn(tally: Tally, rows: pd.DataFrame, y: np.ndarray, folds: Folds) -> np.ndarray:
    """Count a column, and return each row's evidence from its own fold's training rows."""
    coded, K = tally.encode(rows[tally.column.name]), y.max() + 1
    tally.add(coded, y, K)
    evidence = np.zeros((tally.VIEWS, len(y), K))
    for train, test in folds:
        unseen = np.setdiff1d(np.arange(len(y)), train)
        evidence[:, test] = tally.scorer(coded[unseen], y[unseen])(coded[test])
    return evidence
