"""Self-training: learning from rows whose labels the model itself has guessed.

A guess that a model made after seeing a row's label would give that label away. So each fold makes
its own guesses, and only labelled rows are ever scored.
"""

import time
from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from classbook.classify.kinds import Learner, new_learner
from classbook.classify.kinds.copies import find_copies
from classbook.classify.kinds.repeats import fit_weighted, rescaled
from classbook.classify.models import Model
from classbook.classify.scoring.intervals import Scored
from classbook.classify.scoring.thresholds import Aim
from classbook.progress import progress
from classbook.search.estimates import HeldOut, Z
from classbook.search.folds import join_groups, plan_folds, plan_of_part
from classbook.search.plan import LEAST_SECONDS, Plan

MOST_ROWS = 10_000  # unlabelled, of which a sample is taken
TRUSTED = 0.7  # the share of each class's guesses that is learned from, the surest first
POWERS = 0.05, 1.5  # the bounds of the one that tempers the probabilities

Fitted = tuple[Learner, list[float] | None]  # and its units of weight


def self_train(
    model: Model, rows: pd.DataFrame, y: NDArray, others: pd.DataFrame, plan: Plan, aim: Aim
) -> tuple[Model, HeldOut]:
    """Return the model, or one that has also learned from the `others` if that scores better."""
    others = others.sample(min(len(others), MOST_ROWS), random_state=plan.seed)
    copies = find_copies(rows, model.schema.kinds, y)
    folds = plan_folds(y, copies, plan, plan.seed)
    trainer = _Trainer(model, others, plan, fits=2 * len(folds) + 1)
    tried = [trainer.try_fold(rows, y, plan, *fold) for fold in progress(folds, "Self-training")]
    p, units = np.concatenate(tried, axis=2)
    tests = np.concatenate([test for _, test in folds])
    weights = None if plan.weights is None else plan.weights[tests]
    trained_on = float(np.mean([len(train) for train, _ in folds]))
    facts = join_groups(copies, plan.groups)[tests], len(folds), trained_on, weights

    def held(side: int, power: float = 1) -> HeldOut:
        return HeldOut(tests, y[tests], rescaled(p[side], units[side], power), *facts)

    def loss(power: float) -> float:
        return Scored(held(1, power), y[tests]).measure("log_loss")[0]

    # A learner that was calibrated on its own guesses is too sure of itself.
    power = float(minimize_scalar(loss, bounds=POWERS).x)
    plain, taught = (each.part(np.argsort(tests)) for each in (held(0), held(1, power)))
    before, after = (Scored(each, aim.guesses(each), aim.positive) for each in (plain, taught))
    helps = _helps(before, after, aim.metric)
    found = {"rows": len(others), "kept": helps, "metric": aim.metric}
    found |= {"without": before.estimate(aim.metric)[0], "with": after.estimate(aim.metric)[0]}
    if helps:
        teacher, model = model.learner, copy(model)
        model.learner, model._units = trainer.taught_by(teacher, rows, y, plan)
        model._power = power
        if findings := getattr(teacher, "search", None):  # its own has counted guessed labels
            findings.expected_accuracy_, findings.expected_interval_ = taught.estimate()
            model.learner.search, model.learner.held_out = findings, taught
    model.unlabelled = found
    return model, taught if helps else plain


def _helps(before: Scored, after: Scored, metric: str) -> bool:
    """The gain must be more than one standard error, and the model better than chance."""
    gain, interval = after.minus(before, metric)
    if gain is None or interval is None or not after.beats_the_class_shares():
        return False
    error = (interval[1] - gain) / Z / np.sqrt(after.held.overlap_factor)
    return bool((-gain if metric == "log_loss" else gain) > error)


class _Trainer:
    """Makes learners of the model's kind, which share out any time limit."""

    def __init__(self, model: Model, others: pd.DataFrame, plan: Plan, fits: int) -> None:
        self.model, self.others, self.fits = model, others, fits
        self.deadline = plan.time_limit and time.time() + plan.time_limit

    def try_fold(
        self, rows: pd.DataFrame, y: NDArray, plan: Plan, train: NDArray, test: NDArray
    ) -> NDArray:
        """Return the test rows' probabilities and then their units, without guesses and with."""
        present, numbers = np.unique(y[train], return_inverse=True)
        part = rows.iloc[train], numbers, plan_of_part(plan, train)
        teacher, found = self.fit(*part), np.zeros((2, 2, len(test), y.max() + 1))
        for side, (learner, units) in enumerate((teacher, self.taught_by(teacher[0], *part))):
            found[0, side][:, present] = learner.probabilities(rows.iloc[test])
            found[1, side][:, present] = units or 1
        return found

    def fit(self, rows: pd.DataFrame, y: NDArray, plan: Plan) -> Fitted:
        if self.deadline:
            share = (self.deadline - time.time()) / self.fits
            plan = replace(plan, time_limit=max(LEAST_SECONDS, share))
        self.fits -= 1
        encoder = getattr(self.model.learner, "encoder", None)
        learner = new_learner(self.model.name, self.model.schema.kinds, encoder)
        return learner, fit_weighted(learner, rows, y, plan)

    def taught_by(self, teacher: Learner, rows: pd.DataFrame, y: NDArray, plan: Plan) -> Fitted:
        p = teacher.probabilities(self.others)
        guesses, confidence = p.argmax(axis=1), pd.Series(p.max(axis=1))
        rank = confidence.groupby(guesses).rank(ascending=False, pct=True, method="first")
        sure = np.flatnonzero(rank <= TRUSTED)
        rows = pd.concat([rows, self.others.iloc[sure]], ignore_index=True)
        return self.fit(rows, np.r_[y, guesses[sure]], _with_guesses(plan, y, guesses[sure]))


def _with_guesses(plan: Plan, y: NDArray, guesses: NDArray) -> Plan:
    """Each is a subject of its own, from the earliest time, and of its class's mean weight."""
    groups, times, w, count = plan.groups, plan.times, plan.weights, len(guesses)
    return replace(
        plan,
        groups=None if groups is None else np.r_[groups, groups.max() + 1 + np.arange(count)],
        times=None if times is None else np.r_[times, np.full(count, times.min())],
        weights=None if w is None else np.r_[w, (np.bincount(y, w) / np.bincount(y))[guesses]],
    )
