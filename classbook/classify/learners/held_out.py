"""Probabilities for training rows, each from a model that did not learn from that row."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.learners.predictor import Predictor
from classbook.search.engine import racing
from classbook.search.estimates import HeldOut
from classbook.search.fits import Candidate, FitContext, Inputs, StepLearner
from classbook.search.folds import plan_of_part
from classbook.search.plan import Plan

SMALL_BYTES = 5_000_000  # Less data than this is learned sooner than a worker process starts.


def hold_out(
    model_name: str, column_kinds: dict[str, str], rows: pd.DataFrame, y: NDArray, plan: Plan
) -> HeldOut:
    """Fit a model afresh in each fold, as the only candidate of a race."""
    untimed = replace(plan, time_limit=None)  # The race enforces the limit on all its fits.
    learner = StepLearner(partial(_learn, model_name, column_kinds, rows, untimed))
    # The race is given only the rows' positions, so that each fold encodes its own rows afresh.
    positions = Inputs(np.arange(len(y)))
    alone = Candidate(model_name, learner, positions, always_kept=True)
    is_small = rows.memory_usage(deep=True).sum() < SMALL_BYTES
    with racing([alone], y, plan.copies_of(len(y)), plan, plan.seed, threads=is_small) as race:
        held = race.held_out(np.vstack(alone.scores), race.done)
    return held if plan.weights is None else replace(held, weights=plan.weights[held.positions])


def _learn(
    model_name: str,
    column_kinds: dict[str, str],
    rows: pd.DataFrame,
    plan: Plan,
    train: NDArray,
    y: NDArray,
    context: FitContext,
) -> Callable[[NDArray], NDArray]:
    """Learn everything from the rows at some positions, including the vocabulary."""
    predictor = Predictor.new(model_name, column_kinds)
    predictor.fit(rows.iloc[train], y, plan_of_part(plan, train))

    def probabilities(test: NDArray) -> NDArray:
        p = np.zeros((len(test), context.K))
        p[:, predictor.labels] = predictor.probabilities(rows.iloc[test])
        return p

    return probabilities
