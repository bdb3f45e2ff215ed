"""Probabilities for training rows, each from a model that did not learn from that row."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.kinds import new_learner
from classbook.classify.kinds.copies import find_copies
from classbook.classify.models import Model
from classbook.classify.scoring.metrics import choose_classes, choose_thresholds
from classbook.search.engine import racing
from classbook.search.estimates import HeldOut
from classbook.search.fits import Candidate, Inputs, StepLearner, Terms
from classbook.search.folds import FOLDS, plan_of_part, ranks_in_class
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
    with racing([alone], y, find_copies(rows, kinds, y), plan, threads=small) as race:
        return race.held_out(np.vstack(alone.scores), race.done)


def held_out_guesses(held: HeldOut, metric: str) -> NDArray:
    """Return each row's class, by thresholds that were chosen without that row."""
    guesses, dealt = np.empty(len(held.y), dtype=int), ranks_in_class(held.y) % FOLDS
    for part in (dealt == fold for fold in range(FOLDS)):
        thresholds = choose_thresholds(metric, held.y[~part], held.probabilities[~part])
        guesses[part] = choose_classes(held.probabilities[part], thresholds)
    return guesses


def _learn(
    name: str, kinds: dict, rows: pd.DataFrame, plan: Plan, train: NDArray, y: NDArray, terms: Terms
) -> Callable[[NDArray], NDArray]:
    """Learn everything afresh from the rows at some positions, the choice of words too."""
    present, numbers = np.unique(y, return_inverse=True)
    learner = new_learner(name, kinds)
    learner.fit(rows.iloc[train], numbers, plan_of_part(plan, train))

    def probabilities(test: NDArray) -> NDArray:
        p = np.zeros((len(test), terms.K))
        p[:, present] = learner.probabilities(rows.iloc[test])
        return p

    return probabilities
