"""Row weights for every kind of learner: a row is given as many times as it weighs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.kinds import Learner
from classbook.errors import InputError
from classbook.search.estimates import HeldOut
from classbook.search.plan import Plan

MOST_GROWTH, MOST_IN_AN_UPDATE = 4, 100  # multiples of the number of rows


def weight_of_a_row(weights: NDArray) -> float:
    """Return 1 for small whole weights. Otherwise the least, if that makes few enough rows."""
    needed = weights.mean() / MOST_GROWTH
    return 1.0 if needed <= 1 and not (weights % 1).any() else float(max(weights.min(), needed))


def in_rows(weights: NDArray, row_weight: float) -> NDArray:
    """Return an update's weights by the measure of the model's first ones."""
    if weights.mean() > MOST_IN_AN_UPDATE * row_weight:
        raise InputError(
            f"These weights are far above the model's own, where a row was {row_weight:g}."
        )
    return weights / row_weight


def fit_weighted(learner: Learner, rows: pd.DataFrame, y: NDArray, plan: Plan) -> None:
    """The plan's weights are in rows."""
    if plan.weights is None:
        return learner.fit(rows, y, plan)
    origins = _repeats(plan.weights, y, plan.seed)
    repeated = replace(plan.of_rows(origins), weights=None, origins=origins)
    learner.fit(rows.iloc[origins].reset_index(drop=True), y[origins], repeated)
    if held := getattr(learner, "held_out", None):
        vars(learner)["held_out"] = held = _once_each(held, origins, plan.weights)
        findings = vars(learner)["search"]
        findings.expected_accuracy_, findings.expected_interval_ = held.estimate()


def _repeats(weights: NDArray, y: NDArray, seed: int) -> NDArray:
    """Return each row's position, so many times. Fractions add up along each class in a random
    order, and a row is given whenever their sum passes a whole number."""
    rng = np.random.default_rng(seed)
    order, counts = np.lexsort((rng.random(len(y)), y)), np.zeros(len(y), int)
    counts[order] = np.diff(np.floor(np.r_[0, weights[order].cumsum()] + rng.random()))
    firsts = order[np.unique(y[order], return_index=True)[1]]
    counts[firsts] += np.bincount(y, counts)[y[firsts]] == 0  # every class needs a row
    return np.repeat(np.arange(len(y)), counts)


def _once_each(held: HeldOut, origins: NDArray, weights: NDArray) -> HeldOut:
    """A row that weighs under 1 was given only by that chance, and so stands for others too."""
    positions, firsts = np.unique(origins[held.positions], return_index=True)
    trained_on = held.trained_on * len(np.unique(origins)) / len(origins)
    own = weights[positions].clip(min=1)
    return replace(held.part(firsts), positions=positions, weights=own, trained_on=trained_on)
