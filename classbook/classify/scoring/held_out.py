"""Probabilities for training rows, each from a model that did not learn from that row."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.kinds import new_learner
from classbook.classify.kinds.copies import find_copies
from classbook.classify.kinds.repeats import fit_weighted, rescaled
from classbook.classify.models import Model
from classbook.search.engine import racing
from classbook.search.estimates import HeldOut
from classbook.search.fits import Candidate, Inputs, StepLearner, Terms
from classbook.search.folds import plan_of_part
from classbook.search.plan import Plan

SMALL_BYTES = 2_000_000  # less data than this is learned sooner than a worker process starts


def hold_out(model: Model, rows: pd.DataFrame, y: NDArray, plan: Plan) -> HeldOut:
    """Take the scores from the search that made the model, or else race its kind alone."""
    if own := getattr(model.learner, "held_out", None):
        return own
    kinds, untimed = model.schema.kinds, replace(plan, time_limit=None)  # the race keeps the time
    learn = StepLearner(partial(_learn, model.name, kinds, rows, untimed))
    alone = Candidate(model.name, learn, Inputs(np.arange(len(y))), steady=True)
    small = rows.memory_usage(deep=True).sum() < SMALL_BYTES
    with racing([alone], y, find_copies(rows, kinds, y), plan, plan.seed, threads=small) as race:
        held = race.held_out(np.vstack(alone.scores), race.done)
    return held if plan.weights is None else replace(held, weights=plan.weights[held.positions])


def _learn(
    name: str, kinds: dict, rows: pd.DataFrame, plan: Plan, train: NDArray, y: NDArray, terms: Terms
) -> Callable[[NDArray], NDArray]:
    """Learn everything afresh from the rows at some positions, the choice of words too."""
    present, numbers = np.unique(y, return_inverse=True)
    learner = new_learner(name, kinds)
    units = fit_weighted(learner, rows.iloc[train], numbers, plan_of_part(plan, train))

    def probabilities(test: NDArray) -> NDArray:
        p = np.zeros((len(test), terms.K))
        p[:, present] = rescaled(learner.probabilities(rows.iloc[test]), units)
        return p

    return probabilities
