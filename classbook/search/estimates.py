"""The accuracy to expect on new rows, with its interval."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats


def bootstrap_accuracy(
    correct_after_choosing: Callable[[np.ndarray], np.ndarray], groups: np.ndarray, rng: Any
) -> tuple[float, tuple[float, float]]:
    """Return the accuracy to expect from a choice among models, and its 95% interval.

    This is BBC-CV (Tsamardinos, Greasidou and Borboudakis, 2018). The callback makes the
    choice from out-of-fold predictions, counting each row as often as it was drawn, and
    says which rows the chosen model gets right. Only the rows not drawn are scored.
    """
    size = groups.max() + 1
    accuracies = []
    for _ in range(300):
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
