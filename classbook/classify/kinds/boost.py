"""FastBoostedDT on any columns."""

from typing import Any

import numpy as np
import pandas as pd

from classbook.classify.kinds.encoding import Encoding
from classbook.classify.kinds.selection import best_features
from classbook.fast.binning import MISSING, Binner
from classbook.fast.booster import FastBoostedDT
from classbook.fast.tree import FlatTree
from classbook.search.plan import DEFAULT_PLAN, Plan

ROUNDS, DEPTH = 200, 16
FEATURES = 1000  # categories and words that join the numbers in the dense table
FITTED = ("estimator_weights_", "estimator_errors_", "class_prior_")


class Boost:
    def __init__(self, kinds: dict[str, str]) -> None:
        self.kinds = dict(sorted(kinds.items(), key=lambda item: item[1] != "number"))
        self.booster = FastBoostedDT(ROUNDS, DEPTH)

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> None:
        self.encoding, X, _ = Encoding.learn(rows, self.kinds)
        self.kept = best_features(X, y, FEATURES, always=list(self.kinds.values()).count("number"))
        self.booster.fit(X[:, self.kept].toarray(), y)

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        return self.booster.predict_proba(self.encoding(rows)[:, self.kept].toarray())

    def state(self) -> dict[str, Any]:
        trees = self.booster.estimators_
        return {
            "columns": self.encoding.state(),
            "kept": self.kept,
            "edges": self.booster.encoder_.edges,
            "nodes": np.vstack([np.empty((0, 5), np.uint32), *(tree.nodes for tree in trees)]),
            "sizes": [len(tree.nodes) for tree in trees],
            "depths": [tree.depth for tree in trees],
            "sharpness": self.booster.sharpness_,
            **{name: getattr(self.booster, name) for name in FITTED},
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.encoding, self.kept = Encoding.restore(state["columns"]), state["kept"]
        binner, K = Binner(state["edges"].astype(float)), len(state["class_prior_"])
        pieces = np.split(state["nodes"], np.cumsum(state["sizes"], dtype=int))[:-1]
        trees = [FlatTree(*tree, binner) for tree in zip(pieces, state["depths"], strict=True)]
        if binner.edges.shape != (len(self.kept), MISSING) or not all(t.is_sound(K) for t in trees):
            raise ValueError("a tree points outside its arrays")
        self.booster.__dict__.update(
            {name: state[name] for name in FITTED},
            n_features_in_=len(self.kept),
            classes_=np.arange(K),
            encoder_=binner,
            estimators_=trees,
            sharpness_=state["sharpness"],
        )
