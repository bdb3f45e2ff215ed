"""Probabilities for training rows, each from a model that did not learn from that row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray

from classbook.classify.kinds import new_learner
from classbook.classify.kinds.copies import find_copies, plan_of_part
from classbook.classify.models import Model
from classbook.classify.scoring.metrics import choose_classes, choose_thresholds
from classbook.progress import progress
from classbook.search.folds import plan_folds
from classbook.search.plan import Plan

FOLDS = 5
SMALL_BYTES = 2_000_000  # less data than this is learned sooner than a worker process starts


@dataclass(frozen=True)
class HeldOut:
    positions: NDArray  # of the rows that were scored: with times, the earliest are not
    y: NDArray  # their true classes
    probabilities: NDArray
    folds: int

    def guesses(self, metric: str) -> NDArray:
        """Return each row's class, by thresholds that were chosen without that row."""
        guesses = np.empty(len(self.y), dtype=int)
        dealt = pd.Series(self.y).groupby(self.y).cumcount().to_numpy() % FOLDS  # class by class
        for part in (dealt == fold for fold in range(FOLDS)):
            thresholds = choose_thresholds(metric, self.y[~part], self.probabilities[~part])
            guesses[part] = choose_classes(self.probabilities[part], thresholds)
        return guesses


def hold_out(model: Model, rows: pd.DataFrame, y: NDArray, plan: Plan) -> HeldOut:
    """Take the scores from the folds that a model of these rows ran, or else cross-validate."""
    if (own := getattr(model.learner, "held_out", None)) is not None:
        positions, probabilities = own
        return HeldOut(positions, y[positions], probabilities, model.learner.folds)
    copies = find_copies(rows, model.schema.kinds, y)
    folds = plan_folds(y, copies, plan, FOLDS, np.random.default_rng(0))
    jobs = (
        delayed(_score_fold)(model.name, model.schema.kinds, rows, y, plan, *fold) for fold in folds
    )
    count = -1 if plan.time_limit is None else 1  # each fold's share of a limit assumes turns
    small = rows.memory_usage(deep=True).sum() < SMALL_BYTES
    workers = Parallel(count, return_as="generator", prefer="threads" if small else "processes")
    probabilities = np.vstack(list(progress(workers(jobs), "Cross-validating", len(folds))))
    positions = np.concatenate([test for _, test in folds])
    return HeldOut(positions, y[positions], probabilities, len(folds))


def _score_fold(
    name: str,
    kinds: dict,
    rows: pd.DataFrame,
    y: NDArray,
    plan: Plan,
    train: NDArray,
    test: NDArray,
) -> NDArray:
    """Learn everything afresh, the encoding and the choice of words too, and score the rest."""
    present, numbers = np.unique(y[train], return_inverse=True)
    learner = new_learner(name, kinds)
    learner.fit(rows.iloc[train], numbers, plan_of_part(plan, train))
    probabilities = np.zeros((len(test), y.max() + 1))
    probabilities[:, present] = learner.probabilities(rows.iloc[test])
    return probabilities
