"""Row weights for every kind of learner.

Each class has a unit of weight. A learner is given a row once for each unit that it weighs, and its
probabilities are then multiplied by the units, which is Bayes' rule for the classes' true shares.
So large weights that differ only by class cost no rows and no time.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from classbook.search.estimates import HeldOut

# Whole weights up to this need no unit, so that a weight of 2 is exactly the row twice.
MAX_WEIGHT_AS_REPEATS = 5
LIGHT_SHARE = 0.1  # This share of a class's rows may weigh under its unit.
MAX_GROWTH = 2.5  # Repeats may multiply a class's rows by this much.


def class_units(weights: NDArray, y: NDArray) -> NDArray:
    """Return each class's unit of weight."""
    if weights.min() == 1 and weights.max() <= MAX_WEIGHT_AS_REPEATS and not (weights % 1).any():
        return np.ones(y.max() + 1)
    own = [weights[y == k] for k in range(y.max() + 1)]
    light = [np.quantile(each, LIGHT_SHARE, method="lower") for each in own]
    return np.maximum(light, [each.mean() / MAX_GROWTH for each in own])


def rescaled(p: NDArray, units: NDArray | list[float] | None, power: float = 1) -> NDArray:
    """Return a learner's probabilities to a power, times the units, and summing to 1."""
    if units is None and power == 1:
        return p
    p = p**power * (1 if units is None else np.asarray(units) / np.max(units))
    return p / p.sum(axis=1, keepdims=True)


def repeated_rows(times: NDArray, y: NDArray, seed: int) -> NDArray:
    """Return each row's position, as often as `times` says.

    Fractions add up along each class in a random order, and a row is given whenever their sum
    passes a whole number.
    """
    rng = np.random.default_rng(seed)
    order = np.lexsort((rng.random(len(y)), y))
    counts = np.zeros(len(y), int)
    counts[order] = np.diff(np.floor(np.r_[0, times[order].cumsum()] + rng.random()))
    firsts = order[np.unique(y[order], return_index=True)[1]]
    counts[firsts] += np.bincount(y, counts)[y[firsts]] == 0  # Every class needs a row.
    return np.repeat(np.arange(len(y)), counts)


def once_each(held: HeldOut, origins: NDArray, times: NDArray, units: NDArray) -> HeldOut:
    """Return the held-out repeats as the rows that they repeat, with weights.

    `times` is each row's weight divided by its unit. A row with under 1 was drawn only with that
    chance, so it stands for the others that were not.
    """
    positions, firsts = np.unique(origins[held.positions], return_index=True)
    held = held.part(firsts)
    return replace(
        held,
        positions=positions,
        probabilities=rescaled(held.probabilities, units),
        weights=times[positions].clip(min=1) * units[held.y],
        trained_on=held.trained_on * len(np.unique(origins)) / len(origins),
    )
