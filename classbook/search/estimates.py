"""The accuracy to expect on new rows, with the package's one interval."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

Z = 1.959963984540054  # A standard normal value lies within this of 0, 95% of the time.
# Where a class's share of the rows is itself an estimate, the logarithm of its odds is off by about
# this much. That is the root mean square error on real tables, once oversampling has been undone.
SHARE_ERROR = 0.3

Estimate = tuple[float, tuple[float, float]]


@dataclass(frozen=True)
class HeldOut:
    """Probabilities for some rows, each from a model that did not learn from that row."""

    positions: np.ndarray
    y: np.ndarray  # Each row has its true class.
    probabilities: np.ndarray
    cases: np.ndarray  # Copies of a row, and the rows of one subject, have one number.
    folds: int = 0  # There are none if the rows are a test file's.
    trained_on: float = np.inf  # This is the mean number of rows that a fold learned from.
    weights: np.ndarray | None = None
    unsure_classes: tuple[int, ...] = ()  # Their true shares of the rows are only estimated.

    @cached_property
    def w(self) -> np.ndarray:
        """Each row's weight, which is 1 by default."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @cached_property
    def case_numbers(self) -> np.ndarray:
        """The cases, numbered from 0."""
        return np.unique(self.cases, return_inverse=True)[1]

    @property
    def overlap_factor(self) -> float:
        """Folds share their training rows, which multiplies a variance by this.

        It is 1 + tested / trained (Nadeau and Bengio, 2003).
        """
        return 1 + len(self.y) / self.trained_on

    def variance_from_shares(self, influence: np.ndarray) -> float:
        """Return the variance that the `unsure_classes` add to a metric with these influences.

        If a class's odds grow by the factor exp(d), all its rows gain that much weight, and the
        metric moves by d times the sum of their influences (the delta method).
        """
        slope = influence[np.isin(self.y, self.unsure_classes)].sum()
        return float(SHARE_ERROR * slope) ** 2

    def part(self, rows: np.ndarray) -> "HeldOut":
        """Return the same for some of the rows."""
        names = ("positions", "y", "probabilities", "cases", "weights")
        by_row = {name: getattr(self, name) for name in names}
        return replace(self, **{name: v[rows] for name, v in by_row.items() if v is not None})

    def estimate(self, guesses: np.ndarray | None = None) -> Estimate:
        """Return the accuracy of the guesses, or of the likeliest classes, and its 95% interval.

        The rows count as fewer independent ones: those of one case tend to be right together, and
        their weights may be uneven.
        """
        right = self.y == (self.probabilities.argmax(axis=1) if guesses is None else guesses)
        accuracy = float(np.average(right, weights=self.w))
        n = effective_size(self.w)
        influence = self.w * (right - accuracy) / self.w.sum()
        surplus = np.bincount(self.case_numbers, influence)
        variance = float(surplus @ surplus)
        # This many independent rows would give that variance. Each case counts as one at least.
        n_equivalent = round(accuracy * (1 - accuracy) / variance) if variance else 0
        n_cases = len(surplus) * n / len(right)
        n_independent = min(n, max(n_equivalent, n_cases)) / self.overlap_factor
        if added := self.variance_from_shares(influence):
            spread = accuracy * (1 - accuracy)
            n_independent = spread / (spread / n_independent + added)
        return accuracy, wilson_interval(accuracy, math.ceil(n_independent))


def effective_size(weights: np.ndarray) -> float:
    """Return how many rows of equal weight would give a mean the same variance (Kish, 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def wilson_interval(accuracy: float, n: float) -> tuple[float, float]:
    """Return the 95% Wilson score interval of an accuracy measured on n rows."""
    z2 = Z**2 / n
    middle = accuracy + z2 / 2
    half = np.sqrt(z2 * accuracy * (1 - accuracy) + z2**2 / 4)
    low = (middle - half) / (1 + z2)
    high = (middle + half) / (1 + z2)
    return float(np.clip(low, 0, accuracy)), float(np.clip(high, accuracy, 1))
