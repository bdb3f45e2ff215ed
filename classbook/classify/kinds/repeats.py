"""Row weights for every kind of learner.

Each class has a unit of weight. A learner is given a row once for each unit that it weighs, and its
probabilities are then multiplied by the units, which is Bayes' rule for the classes' true shares.
So large weights that differ only by class cost no rows and no time.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.kinds import Learner
from classbook.errors import InputError
from classbook.search.estimates import HeldOut
from classbook.search.plan import Plan

FEW = 5  # repeats, which need no unit
LIGHT = 0.1  # the share of a class's rows that may weigh under its unit
MOST_GROWTH = 2.5  # of a class's rows
MOST_IN_AN_UPDATE = 100  # where the units are already fixed


def class_units(weights: NDArray, y: NDArray) -> NDArray:
    if weights.min() == 1 and weights.max() <= FEW and not (weights % 1).any():
        return np.ones(y.max() + 1)  # so that a weight of 2 is the row twice, exactly
    own = [weights[y == k] for k in range(y.max() + 1)]
    light = [np.quantile(each, LIGHT, method="lower") for each in own]
    return np.maximum(light, [each.mean() / MOST_GROWTH for each in own])


def rescaled(p: NDArray, units: NDArray | list[float] | None, power: float = 1) -> NDArray:
    """Return a learner's probabilities to a power, times the units, and summing to 1."""
    if units is None and power == 1:
        return p
    p = p**power * (1 if units is None else np.asarray(units) / np.max(units))
    return p / p.sum(axis=1, keepdims=True)


def fit_weighted(
    learner: Learner, rows: pd.DataFrame, y: NDArray, plan: Plan, units: list[float] | None = None
) -> list[float] | None:
    """Return the units, which are those of the earlier rows if any are given."""
    if plan.weights is None:
        learner.fit(rows, y, plan)
        return units and units + [1.0] * (y.max() + 1 - len(units))
    known = units or []
    new = np.flatnonzero(y >= len(known))
    units = known + (
        class_units(plan.weights[new], y[new] - len(known)).tolist() if len(new) else []
    )
    times = plan.weights / np.array(units)[y]
    if times.mean() > MOST_IN_AN_UPDATE:
        raise InputError(f"These weights are {times.mean():,.0f} times the model's earlier ones.")
    origins = _repeats(times, y, plan.seed)
    repeated = replace(plan.of_rows(origins), weights=None, origins=origins)
    learner.fit(rows.iloc[origins].reset_index(drop=True), y[origins], repeated)
    if held := getattr(learner, "held_out", None):
        vars(learner)["held_out"] = held = _once_each(held, origins, times, np.array(units))
        findings = vars(learner)["search"]
        findings.expected_accuracy_, findings.expected_interval_ = held.estimate()
    return units


def _repeats(times: NDArray, y: NDArray, seed: int) -> NDArray:
    """Return each row's position, so many times. Fractions add up along each class in a random
    order, and a row is given whenever their sum passes a whole number."""
    rng = np.random.default_rng(seed)
    order, counts = np.lexsort((rng.random(len(y)), y)), np.zeros(len(y), int)
    counts[order] = np.diff(np.floor(np.r_[0, times[order].cumsum()] + rng.random()))
    firsts = order[np.unique(y[order], return_index=True)[1]]
    counts[firsts] += np.bincount(y, counts)[y[firsts]] == 0  # every class needs a row
    return np.repeat(np.arange(len(y)), counts)


def _once_each(held: HeldOut, origins: NDArray, times: NDArray, units: NDArray) -> HeldOut:
    """A row that weighs under its unit was given only by that chance, so it stands for others."""
    positions, firsts = np.unique(origins[held.positions], return_index=True)
    held, share = held.part(firsts), len(np.unique(origins)) / len(origins)
    return replace(
        held,
        positions=positions,
        probabilities=rescaled(held.probabilities, units),
        weights=times[positions].clip(min=1) * units[held.y],
        trained_on=held.trained_on * share,
    )
