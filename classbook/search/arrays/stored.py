"""What is kept of a search: its blend, the blend's members, and what it measured."""

from dataclasses import dataclass

import numpy as np

from classbook.search.arrays.steps import Chain, Matrix, Step
from classbook.search.blend import Blend

BLOCK = 512  # rows scored at a time, which bounds the size of a kernel matrix


@dataclass(eq=False)
class StoredSearch(Step):
    members: list[Chain]
    blend: Blend
    leaderboard_: list[dict]
    expected_accuracy_: float
    expected_interval_: tuple[float, float]

    def __post_init__(self) -> None:
        low, high = self.expected_interval_  # JSON has no tuples
        self.expected_interval_ = low, high
        for row in self.leaderboard_:
            row["interval"] = row["interval"] and tuple(row["interval"])

    def __call__(self, X: Matrix) -> np.ndarray:
        blocks = (X[start : start + BLOCK] for start in range(0, X.shape[0], BLOCK))
        return np.vstack([self.blend([member(rows) for member in self.members]) for rows in blocks])

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return self(X)

    def predict(self, X: Matrix) -> np.ndarray:
        return self(X).argmax(axis=1)
