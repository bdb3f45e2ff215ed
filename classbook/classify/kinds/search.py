"""BestClassifier on any columns. Its members are scikit-learn objects, which skops stores."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline

import bestClassifier
from boostedDT import BoostedDT
from classbook.classify.kinds.encoding import Encoding
from classbook.classify.kinds.selection import DenseSelection
from classbook.fast.oblique import ObliqueBoostedDT
from classbook.search.best import BestClassifier
from classbook.search.plan import DEFAULT_PLAN, Plan

DENSE_CATEGORIES = 1000  # with more, or with any text, the matrix stays sparse

# All that a model file may hold, beyond the arrays and estimators that skops itself trusts.
TRUSTED = [
    "bestClassifier.BestClassifier",
    "bestClassifier.KernelMachine",
    "bestClassifier.Rescale",
    "boostedDT.BoostedDT",
    "boostedDT.Discriminants",
    "boostedDT.Encoder",
    "boostedDT.ObliqueTree",
    "classbook.learners.selection.DenseSelection",
    "classbook.classify.kinds.selection.DenseSelection",
    "classbook.fast.oblique.Discriminants",
    "classbook.fast.oblique.Encoder",
    "classbook.fast.oblique.ObliqueBoostedDT",
    "classbook.fast.oblique.ObliqueTree",
    "classbook.search.best.BestClassifier",
    "classbook.search.kernels.KernelMachine",
    "classbook.search.views.Rescale",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
]


class Search:
    def __init__(self, kinds: dict[str, str]) -> None:
        self.kinds = kinds

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> None:
        kinds = self.kinds
        categories = sum(rows[name].nunique() for name in kinds if kinds[name] == "category")
        self.dense = "text" not in kinds.values() and bool(categories <= DENSE_CATEGORIES)
        # Beside counts, numbers become ranks: those are positive, and of a count's size.
        form = ("value", 0) if self.dense else ("rank", 255)
        self.encoding, X, plain = Encoding.learn(rows, kinds, *form)
        extra = {}
        if plain and not self.dense:  # among thousands of words, trees would overlook the columns
            select = DenseSelection(200, always=min(plain, DENSE_CATEGORIES))
            extra = {
                "extra trees, columns and top words": ExtraTreesClassifier(max_features=0.3),
                "gradient boosting, columns and top words": HistGradientBoostingClassifier(),
            }
            extra = {name: make_pipeline(select, model) for name, model in extra.items()}
        self.search = BestClassifier(candidates=extra).fit(X.toarray() if self.dense else X, y)

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        X = self.encoding(rows)
        return self.search.predict_proba(X.toarray() if self.dense else X)

    def state(self) -> dict[str, Any]:
        from skops.io import dumps

        return {"columns": self.encoding.state(), "dense": self.dense, "search": dumps(self.search)}

    def restore(self, state: dict[str, Any]) -> None:
        from skops.io import loads

        self.encoding, self.dense = Encoding.restore(state["columns"]), state["dense"]
        self.search = loads(state["search"], trusted=TRUSTED)
        if not isinstance(self.search, bestClassifier.BestClassifier):
            raise ValueError("it holds no BestClassifier")
        for model, _, _ in self.search.members_:
            if type(model) is BoostedDT:  # in format 1, that path names the oblique booster
                model.__class__ = ObliqueBoostedDT
