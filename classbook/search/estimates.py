"""The accuracy to expect on new rows, with the package's one interval."""

import math
from dataclasses import dataclass

import numpy as np

Z = 1.959963984540054  # standard normal values lie within this of 0, 95% of the time

Estimate = tuple[float, tuple[float, float]]


@dataclass(frozen=True)
class HeldOut:
    """Probabilities for some rows, each from a model that did not learn from that row."""

    positions: np.ndarray
    y: np.ndarray  # their true classes
    probabilities: np.ndarray
    cases: np.ndarray  # copies of a row, and the rows of one subject, have one number
    folds: int = 0  # none, if the rows are a test file's
    trained_on: float = np.inf  # rows, in the mean over the folds

    def estimate(self, guesses: np.ndarray | None = None) -> Estimate:
        """Return the accuracy of the guesses, or of the likeliest classes, and its 95% interval.

        The rows count as fewer independent ones, for two reasons. Those of one case tend to be
        right together. And folds share their training rows, which multiplies the variance by
        1 + tested / trained (Nadeau and Bengio, 2003).
        """
        right = self.y == (self.probabilities.argmax(axis=1) if guesses is None else guesses)
        accuracy, n = float(right.mean()), len(right)
        surplus = np.bincount(np.unique(self.cases, return_inverse=True)[1], right - accuracy)
        variance = float(surplus @ surplus) / n**2
        worth = accuracy * (1 - accuracy) / variance if variance else 0.0
        independent = min(n, max(round(worth), len(surplus))) / (1 + n / self.trained_on)
        return accuracy, wilson_interval(accuracy, math.ceil(independent))


def wilson_interval(accuracy: float, n: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of an accuracy measured on n rows."""
    z2 = Z**2 / n
    middle, half = accuracy + z2 / 2, np.sqrt(z2 * accuracy * (1 - accuracy) + z2**2 / 4)
    low, high = (middle - half) / (1 + z2), (middle + half) / (1 + z2)
    return float(np.clip(low, 0, accuracy)), float(np.clip(high, accuracy, 1))
