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

from classbook.classify.kinds import Learner, new_learner
from classbook.classify.kinds.copies import find_copies
from classbook.classify.kinds.repeats import fit_weighted
from classbook.classify.models import Model
from classbook.classify.scoring.intervals import Scored
from classbook.classify.scoring.thresholds import Aim
from classbook.progress import progress
from classbook.search.estimates import HeldOut, Z
from classbook.search.folds import join_groups, plan_folds, plan_of_part
from classbook.search.plan import Plan

MOST_ROWS = 10_000  # unlabelled, of which a sample is taken
TRUSTED = 0.7  # the share of each class's guesses that is learned from, the surest first


def self_train(
    model: Model, rows: pd.DataFrame, y: NDArray, others: pd.DataFrame, plan: Plan, aim: Aim
) -> tuple[Model, HeldOut]:
    """Return the model, or one that has also learned from the `others` if that scores better."""
    others = others.sample(min(len(others), MOST_ROWS), random_state=plan.seed)
    copies = find_copies(rows, model.schema.kinds, y)
    folds = plan_folds(y, copies, plan, plan.seed)
    trainer = _Trainer(model, others, plan, fits=2 * len(folds) + 1)
    tests, both = np.concatenate([test for _, test in folds]), []
    for train, test in progress(folds, "Trying the unlabelled rows"):
        present, numbers = np.unique(y[train], return_inverse=True)
        part = rows.iloc[train], numbers, plan_of_part(plan, train)
        teacher = trainer.fit(*part)
        both.append(np.zeros((2, len(test), len(model.classes))))
        for p, learner in zip(both[-1], (teacher, trainer.taught_by(teacher, *part)), strict=True):
            p[:, present] = learner.probabilities(rows.iloc[test])

    order, trained_on = np.argsort(tests), float(np.mean([len(train) for train, _ in folds]))
    tests, cases = tests[order], join_groups(copies, plan.groups)
    weights = None if plan.weights is None else plan.weights[tests]
    plain, taught = (
        HeldOut(tests, y[tests], p[order], cases[tests], len(folds), trained_on, weights)
        for p in np.concatenate(both, axis=1)
    )
    before, after = (Scored(held, aim.guesses(held), aim.positive) for held in (plain, taught))
    helps = _helps(before, after, aim.metric)
    facts = {"rows": len(others), "kept": helps, "metric": aim.metric}
    facts |= {"without": before.estimate(aim.metric)[0], "with": after.estimate(aim.metric)[0]}
    if helps:
        teacher, model = model.learner, copy(model)
        model.learner = trainer.taught_by(teacher, rows, y, plan)
        if findings := getattr(teacher, "search", None):  # its own has counted guessed labels
            accuracy, interval = taught.estimate()
            model.learner.search = replace(
                findings, expected_accuracy_=accuracy, expected_interval_=interval
            )
            model.learner.held_out = taught
    model.unlabelled = facts
    return model, taught if helps else plain


def _helps(before: Scored, after: Scored, metric: str) -> bool:
    """The gain must be more than one standard error."""
    gain, interval = after.minus(before, metric)
    if gain is None or interval is None:
        return False
    error = (interval[1] - gain) / Z / np.sqrt(after.held.overlap_factor)
    return bool((-gain if metric == "log_loss" else gain) > error)


class _Trainer:
    """Makes learners of the model's kind, which share out any time limit."""

    def __init__(self, model: Model, others: pd.DataFrame, plan: Plan, fits: int) -> None:
        self.model, self.others, self.fits = model, others, fits
        self.deadline = plan.time_limit and time.time() + plan.time_limit

    def fit(self, rows: pd.DataFrame, y: NDArray, plan: Plan) -> Learner:
        if self.deadline:
            plan = replace(plan, time_limit=max(0.01, (self.deadline - time.time()) / self.fits))
        self.fits -= 1
        encoder = getattr(self.model.learner, "encoder", None)
        fit_weighted(
            learner := new_learner(self.model.name, self.model.schema.kinds, encoder), rows, y, plan
        )
        return learner

    def taught_by(self, teacher: Learner, rows: pd.DataFrame, y: NDArray, plan: Plan) -> Learner:
        p = teacher.probabilities(self.others)
        guesses = p.argmax(axis=1)
        rank = (
            pd.Series(p.max(axis=1))
            .groupby(guesses)
            .rank(ascending=False, pct=True, method="first")
        )
        sure = np.flatnonzero(rank <= TRUSTED)
        rows = pd.concat([rows, self.others.iloc[sure]], ignore_index=True)
        return self.fit(rows, np.r_[y, guesses[sure]], _with_more_rows(plan, len(sure)))


def _with_more_rows(plan: Plan, count: int) -> Plan:
    """Each is a subject of its own, from the earliest time, and of the mean weight."""
    groups, times, weights = plan.groups, plan.times, plan.weights
    return replace(
        plan,
        groups=None if groups is None else np.r_[groups, groups.max() + 1 + np.arange(count)],
        times=None if times is None else np.r_[times, np.full(count, times.min())],
        weights=None if weights is None else np.r_[weights, np.full(count, weights.mean())],
    )
