"""What is kept of a search: its blend, the blend's members, and what it measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from classbook.search.arrays.steps import Chain, Matrix, Step

BLOCK = 512  # rows scored at a time, which bounds the size of a kernel matrix
TINY = 1e-12  # keeps a logarithm finite


@dataclass(eq=False)
class Blend(Step):
    """The mixture is sum(weight * softmax(s * scores + offsets)), over the members.

    An average of models is less sure than it has a right to be, so the result is
    softmax(power * log(mixture) + bias).
    """

    sharpness: np.ndarray  # m inverse temperatures s, under the name that the files hold
    offsets: np.ndarray  # m x K
    weights: np.ndarray  # m
    power: float = 1.0
    bias: np.ndarray | float = 0.0

    def __call__(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        members = zip(scores, self.sharpness, self.offsets, self.weights, strict=True)
        mixture = np.sum([w * softmax(s * each + b, axis=1) for each, s, b, w in members], axis=0)
        return softmax(self.power * np.log(mixture + TINY) + self.bias, axis=1)

    def of_members(self) -> "Blend":
        """Return the blend without the models that have no weight."""
        kept = self.weights > 0
        members = self.sharpness[kept], self.offsets[kept], self.weights[kept]
        return Blend(*members, self.power, self.bias)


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
