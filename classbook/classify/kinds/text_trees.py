"""Boosted trees that correct a text model, from the ordinary columns and the commonest words.

The features are chosen without labels, so that one fit of the booster can serve every fold.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from classbook.classify.kinds.encoding import Encoding
from classbook.search.arrays.steps import check_indices
from classbook.search.text_features import WORDS

if TYPE_CHECKING:  # these import Numba or scikit-learn, which a model of text alone never needs
    from classbook.fast.forest import Forest
    from classbook.search.text import TextSearch

FEWEST_ROWS = 20  # with fewer, held-out rows cannot say whether the trees help
CATEGORIES, COMMON_WORDS = 300, 100  # the commonest of each join the numbers in the trees' table
NAME = "boosted trees, columns and common words, added to the rest"


@dataclass
class Trees:
    encoding: Encoding
    kept: np.ndarray  # among the columns' features and then the words
    forest: "Forest"
    text_weight: float

    @classmethod
    def learn(
        cls, rows: pd.DataFrame, kinds: dict[str, str], search: "TextSearch", seconds: float
    ) -> tuple[Self, np.ndarray, dict]:
        """Return the trees, the corrected held-out probabilities, and a row for the leaderboard."""
        from classbook.search.boosting import CalibratedBoostedDT
        from classbook.search.estimates import leaderboard_row

        numbers = {name: kind for name, kind in kinds.items() if kind == "number"}
        categories = {name: kind for name, kind in kinds.items() if kind == "category"}
        encoding, columns, plain = Encoding.learn(rows, numbers | categories)
        X = _beside(columns, search.features.select(search.counts, *WORDS))
        commonest = np.argsort(-np.bincount(X.indices, minlength=X.shape[1]), kind="stable")
        kept = np.r_[
            : len(numbers),
            commonest[(commonest >= len(numbers)) & (commonest < plain)][:CATEGORIES],
            commonest[commonest >= plain][:COMMON_WORDS],
        ]
        table, held_out = X[:, kept].toarray(), search.held_out
        booster = CalibratedBoostedDT(time_limit=seconds)
        booster.fit(table, search.y, folds=search.folds, allies=[search.logits])
        trees = cls(encoding, kept, booster.forest_, float(booster.ally_weights_[0]))

        probabilities = booster.held_out_[1]
        votes = trees.forest.scores(table[held_out]) - trees.forest.bias
        own, text = (s.std(axis=1).mean() for s in (votes, search.logits[held_out]))
        share = float(own / (own + trees.text_weight * text + 1e-9))
        right = probabilities.argmax(axis=1) == search.y[held_out]
        return trees, probabilities, leaderboard_row(NAME, right, share, len(search.folds))

    def correct(
        self, scores: np.ndarray, rows: pd.DataFrame, words: list[sparse.csr_array]
    ) -> np.ndarray:
        table = _beside(self.encoding(rows), words)[:, self.kept].toarray()
        return self.text_weight * scores + self.forest.scores(table)

    def state(self) -> dict[str, Any]:
        return vars(self) | {"encoding": self.encoding.state(), "forest": self.forest.state()}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        from classbook.fast.forest import Forest

        check_indices(state["kept"], np.inf, "a feature")
        encoding, forest = Encoding.restore(state["encoding"]), Forest.restore(state["forest"])
        return cls(encoding, state["kept"], forest, float(state["text_weight"]))


def _beside(columns: sparse.csr_array, words: list[sparse.csr_array]) -> sparse.csr_array:
    return sparse.hstack([columns, *words], format="csr")
