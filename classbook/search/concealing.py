"""Taking the training rows, and their numbers, out of the blend's members before they are stored.

This is done once, after the race, so the other candidates pay nothing for it.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from classbook.privacy.numbers import blurred, rounded_cuts
from classbook.search.arrays.steps import Chain, Interpolate, Kernel, Linear, Step
from classbook.search.arrays.trees import LEAF, Trees
from classbook.search.landmarks import MAX_LANDMARKS, on_landmarks

MAX_ROWS = 12_000  # A kernel machine is fitted again on at most this many rows.
ROWS_PER_LANDMARK = 5
TIME_SHARE = 0.1  # This share of a time limit is kept for the work here.
OPERATIONS_PER_SECOND = 3e9  # A slow machine does this many, and m landmarks take m^3.
MIN_LANDMARKS = 100


def affordable_landmarks(time_limit: float | None) -> int:
    """Return how many landmarks a kernel machine may have, in a fit with this limit."""
    operations = TIME_SHARE * (time_limit or np.inf) * OPERATIONS_PER_SECOND
    return int(np.clip(operations ** (1 / 3), MIN_LANDMARKS, MAX_LANDMARKS))


def has_kernel(member: Step) -> bool:
    """Say whether a member of the blend is a kernel machine."""
    return isinstance(member, Chain) and any(isinstance(step, Kernel) for step in member.steps)


def without_rows(member: Step, X: NDArray, y: NDArray, most: int) -> Chain:
    """Return a kernel machine with up to `most` landmarks. X holds its training rows, shuffled."""
    assert isinstance(member, Chain)
    steps = list(member.steps)
    place, kernel = next((i, step) for i, step in enumerate(steps) if isinstance(step, Kernel))
    linear = steps[place + 1]
    assert isinstance(linear, Linear)
    n_rows = ROWS_PER_LANDMARK * min(most, max(kernel.rows.shape[0], 10 * MIN_LANDMARKS))
    X = X[:n_rows]
    for i, step in enumerate(steps[:place]):
        if isinstance(step, Interpolate):
            steps[i] = _with_blurred_knots(step, np.unique(X, axis=0))
        X = steps[i](X)
    steps[place : place + 2] = on_landmarks(kernel, linear, X, y[:n_rows], most)
    return Chain(steps)


def with_rounded_cuts(trees: Trees, numbers: NDArray) -> Trees:
    """Return trees with round thresholds, which part the training rows as before.

    `numbers` holds the training rows' values in the trees' leading columns. Only cuts on those
    columns are rounded.
    """
    threshold = trees.threshold.astype(float)
    by_column = np.argsort(trees.column, kind="stable")
    starts = np.searchsorted(trees.column[by_column], np.arange(LEAF + 1, numbers.shape[1] + 1))
    for column, start, end in zip(numbers.T, starts[:-1], starts[1:], strict=True):
        if start < end:
            nodes = by_column[start:end]
            threshold[nodes] = rounded_cuts(threshold[nodes], column)
    return replace(trees, threshold=threshold)


def _with_blurred_knots(ranks: Interpolate, X: NDArray) -> Interpolate:
    knots = np.split(ranks.knots, ranks.sizes.cumsum()[:-1])
    # X may be only a sample of the training rows. A knot that is not in X is added to its column
    # once, so that `blurred` treats it as a rare value.
    moved = [
        blurred(own, np.r_[column, np.setdiff1d(own, column)])
        for own, column in zip(knots, X.T, strict=True)
    ]
    return replace(ranks, knots=np.concatenate(moved))
