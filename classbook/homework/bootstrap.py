"""The accuracy to expect of a grid's winner, with its luck left out."""

from collections.abc import Callable

import numpy as np

from classbook.search.estimates import wilson_interval

RESAMPLES = 300  # This many resamples are enough to place the 2.5th percentile.


def bootstrap_accuracy(
    correct_after_choosing: Callable[[np.ndarray], np.ndarray],
    groups: np.ndarray,
    rng: np.random.Generator,
) -> tuple[float, tuple[float, float]]:
    """Return the accuracy to expect from a choice among models, and its 95% interval.

    This is BBC-CV (Tsamardinos, Greasidou and Borboudakis, 2018). The callback makes the
    choice from out-of-fold predictions, counting each row as often as it was drawn, and
    says which rows the chosen model gets right. Only the rows not drawn are scored.
    `groups` numbers each row's group from 0, and a group's rows are drawn together.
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
