"""BestClassifier on any columns. What is kept of it is plain arrays."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from classbook.classify.kinds.encoding import Encoding
from classbook.search.arrays.steps import Matrix, dense, pack, unpack
from classbook.search.arrays.stored import StoredSearch
from classbook.search.plan import DEFAULT_PLAN, Plan

# With more categories than this, or rows x categories, or with any text, the matrix stays sparse.
DENSE_CATEGORIES, DENSE_CELLS = 1000, 50_000_000
RANKS = 255  # beside counts, numbers become ranks: those are positive, and of a count's size
TOP_FEATURES = 200  # categories and words that join the numbers in a forest
LEAST_SECONDS = 0.01  # what is left for the search, if encoding took all the time


class Search:
    def __init__(self, kinds: dict[str, str]) -> None:
        self.kinds = kinds
        self.held_out: tuple[np.ndarray, np.ndarray] | None = None

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> None:
        start = time.time()
        # Only fitting needs scikit-learn, which is slow to import.
        from classbook.classify.kinds.copies import find_copies
        from classbook.search.best import BestClassifier, export_search

        # Numbers come first, where `DenseSelection` can be told to keep them.
        kinds = dict(sorted(self.kinds.items(), key=lambda item: item[1] != "number"))
        categories = sum(rows[name].nunique() for name in kinds if kinds[name] == "category")
        most = min(DENSE_CATEGORIES, DENSE_CELLS // len(rows))
        self.dense = "text" not in kinds.values() and bool(categories <= most)
        form = ("value", 0) if self.dense else ("rank", RANKS)
        self.encoding, X, plain = Encoding.learn(rows, kinds, *form)
        extra = _trees_for_sparse(y, kinds) if plain and not self.dense else None
        copies = find_copies(rows, self.kinds, y)  # a column per category would hide chance repeats
        if plan.time_limit:
            left = max(LEAST_SECONDS, plan.time_limit - (time.time() - start))
            plan = replace(plan, time_limit=left)
        search = BestClassifier(candidates=extra).fit(self._matrix(X), y, plan, copies)
        self.search = export_search(search)
        self.held_out, self.folds = search.held_out_, search.folds_

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        return self.search.predict_proba(self._matrix(self.encoding(rows)))

    def state(self) -> dict[str, Any]:
        return {"columns": self.encoding.state(), "dense": self.dense, "search": pack(self.search)}

    def restore(self, state: dict[str, Any]) -> None:
        self.encoding, self.dense = Encoding.restore(state["columns"]), state["dense"]
        self.search = unpack(state["search"])
        if not isinstance(self.search, StoredSearch):
            raise ValueError("it holds no search")

    def _matrix(self, X: Matrix) -> Matrix:
        return dense(X) if self.dense else X


def _trees_for_sparse(y: np.ndarray, kinds: dict[str, str]) -> dict[str, Any]:
    """Return trees that see few features: among thousands, they would overlook the numbers."""
    from sklearn.pipeline import make_pipeline

    from classbook.classify.kinds.selection import DenseSelection
    from classbook.search.booster import Booster
    from classbook.search.candidates import TREE_SHARE, forest

    select = DenseSelection(TOP_FEATURES, always=list(kinds.values()).count("number"))
    trees = make_pipeline(select, forest(len(y), y.max() + 1, TREE_SHARE))
    return {"extra trees, top features": trees, "boosted trees": Booster()}
