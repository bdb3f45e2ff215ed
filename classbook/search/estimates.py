"""The accuracy to expect on new rows, with its interval."""

import math
from collections.abc import Callable

import numpy as np
from scipy import stats

from bestClassifier import OVERLAP

RESAMPLES = 300  # enough to place the 2.5th percentile


def expected_accuracy(right: np.ndarray, groups: np.ndarray) -> tuple[float, tuple[float, float]]:
    """Return the share of held-out rows that are right, and its 95% interval.

    Rows of one group tend to be right together, so they count as fewer independent rows: as
    many as would give the mean the variance that the groups show. The folds' overlap lowers
    that number again.
    """
    accuracy, n = float(right.mean()), len(right)
    surplus = np.bincount(np.unique(groups, return_inverse=True)[1], right - accuracy)
    variance = float(surplus @ surplus) / n**2
    worth = accuracy * (1 - accuracy) / variance if variance else 0.0
    independent = min(n, max(round(worth), len(surplus)))
    return accuracy, wilson_interval(accuracy, math.ceil(independent / OVERLAP))


def leaderboard_row(
    name: str, right: np.ndarray | None, weight: float, folds: int, note: str = ""
) -> dict:
    """Return a candidate's row, from which of its held-out rows it got right, if it saw any."""
    row: dict = {"name": name, "accuracy": None, "interval": None}
    if right is not None:
        accuracy = float(right.mean())
        row |= {"accuracy": accuracy, "interval": wilson_interval(accuracy, len(right))}
    return row | {"weight": float(weight), "folds": folds, "note": note}


def bootstrap_accuracy(
    correct_after_choosing: Callable[[np.ndarray], np.ndarray],
    groups: np.ndarray,
    rng: np.random.Generator,
) -> tuple[float, tuple[float, float]]:
    """Return the accuracy to expect from a choice among models, and its 95% interval.

    This is BBC-CV (Tsamardinos, Greasidou and Borboudakis, 2018). The callback makes the
    choice from out-of-fold predictions, counting each row as often as it was drawn, and
    says which rows the chosen model gets right. Only the rows not drawn are scored.
    """
    size = groups.max() + 1
    accuracies = []
    for _ in range(RESAMPLES):
        counts = np.bincount(rng.integers(size, size=size), minlength=size)[groups]
        if not counts.all():
            accuracies.append(correct_after_choosing(counts)[counts == 0].mean())
    accuracies = accuracies or [correct_after_choosing(np.ones(len(groups))).mean()]
    mean = float(np.mean(accuracies))
    # Percentiles shrink to a point when no row is wrong; the Wilson interval does not.
    ends = [*np.percentile(accuracies, [2.5, 97.5]), *wilson_interval(mean, size)]
    return mean, (float(min(ends)), float(max(ends)))


def wilson_interval(accuracy: float, n: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of an accuracy measured on n rows."""
    z2 = stats.norm.ppf(0.975) ** 2 / n
    middle, half = accuracy + z2 / 2, np.sqrt(z2 * accuracy * (1 - accuracy) + z2**2 / 4)
    low, high = (middle - half) / (1 + z2), (middle + half) / (1 + z2)
    return float(np.clip(low, 0, accuracy)), float(np.clip(high, accuracy, 1))
