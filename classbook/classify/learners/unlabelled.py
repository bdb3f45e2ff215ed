"""Self-training: learning from rows whose labels the model itself has guessed.

A guess that a model made after seeing a row's label would give that label away. So each fold makes
its own guesses, and only labelled rows are ever scored.
"""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from classbook.classify.learners.predictor import Predictor
from classbook.classify.learners.weights import rescaled
from classbook.classify.metrics.intervals import Scored
from classbook.classify.metrics.thresholds import ThresholdObjective
from classbook.classify.results import SelfTraining
from classbook.progress import progress
from classbook.search.estimates import HeldOut, Z
from classbook.search.folds import join_groups, plan_folds, plan_of_part
from classbook.search.plan import MIN_FIT_SECONDS, Plan

MAX_ROWS = 10_000  # Of more unlabelled rows, a sample is taken.
TRUSTED_SHARE = 0.7  # This share of each class's guesses is learned from, the surest first.
POWER_BOUNDS = 0.05, 1.5  # The power that tempers the probabilities lies between these.


@dataclass
class SelfTrained:
    """The teacher, or else a predictor that also learned from its guesses and scores better."""

    predictor: Predictor
    held_out: HeldOut
    outcome: SelfTraining  # `evaluate` and `explain` pass this record on.


class _Answers(NamedTuple):
    """A predictor's answers for some rows. Both arrays are rows x K.

    `rescaled`, in `weights.py`, makes them into probabilities that allow for the rows' weights.
    """

    probabilities: NDArray  # These are the learner's own.
    class_weights: NDArray


def self_train(
    teacher: Predictor,
    rows: pd.DataFrame,
    y: NDArray,
    others: pd.DataFrame,
    plan: Plan,
    objective: ThresholdObjective,
) -> SelfTrained:
    """Return a pupil if it beats the teacher in cross-validation, and otherwise the teacher.

    The teacher has learnt from all the labelled `rows`. A pupil is the same kind of model, fitted
    on those rows and on the teacher's surest guesses for the `others`, which have no label.
    """
    others = others.sample(min(len(others), MAX_ROWS), random_state=plan.seed)
    copies = plan.copies_of(len(y))
    folds = plan_folds(y, copies, plan, plan.seed)
    trainer = _Trainer(teacher, others, plan, n_fits=2 * len(folds) + 1)
    tried = [trainer.try_fold(rows, y, plan, *fold) for fold in progress(folds, "Self-training")]
    teachers, pupils = (_joined(answers) for answers in zip(*tried, strict=True))
    tests = np.concatenate([test for _, test in folds])
    held = HeldOut(
        tests,
        y[tests],
        rescaled(*teachers),
        cases=join_groups(copies, plan.groups)[tests],
        folds=len(folds),
        trained_on=float(np.mean([len(train) for train, _ in folds])),
        weights=None if plan.weights is None else plan.weights[tests],
    )

    def tempered(power: float) -> HeldOut:
        return replace(held, probabilities=rescaled(*pupils, power))

    def loss(power: float) -> float:
        return Scored(tempered(power), held.y).measure("log_loss")[0]

    # A learner that was calibrated on its own guesses is too sure of itself. So the pupil's
    # probabilities are tempered: raised to the power with the least held-out log loss.
    power = float(minimize_scalar(loss, bounds=POWER_BOUNDS).x)
    before = objective.scored(held.part(np.argsort(tests)))
    after = objective.scored(tempered(power).part(np.argsort(tests)))
    metric = objective.metric
    outcome: SelfTraining = {
        "rows": len(others),
        "kept": _helps(before, after, metric),
        "metric": metric,
        "without": before.estimate(metric)[0],
        "with": after.estimate(metric)[0],
    }
    if not outcome["kept"]:
        return SelfTrained(teacher, before.held, outcome)
    pupil = trainer.taught_by(teacher, rows, y, plan)
    return SelfTrained(replace(pupil, labels=teacher.labels, power=power), after.held, outcome)


def _joined(folds: tuple[_Answers, ...]) -> _Answers:
    probabilities = np.vstack([fold.probabilities for fold in folds])
    return _Answers(probabilities, np.vstack([fold.class_weights for fold in folds]))


def _helps(before: Scored, after: Scored, metric: str) -> bool:
    """The gain must be more than one standard error, and the model better than chance."""
    gain, interval = after.minus(before, metric)
    if gain is None or interval is None or not after.beats_the_class_shares():
        return False
    # The interval reaches Z standard errors, and was then widened for the training rows that the
    # folds share. Both are divided out, to give one plain standard error.
    error = (interval[1] - gain) / Z / np.sqrt(after.held.overlap_factor)
    return bool((-gain if metric == "log_loss" else gain) > error)


class _Trainer:
    """Makes predictors like one that is given, which share out any time limit."""

    def __init__(self, like: Predictor, others: pd.DataFrame, plan: Plan, n_fits: int) -> None:
        self.like = like
        self.others = others
        self.n_fits = n_fits
        self.deadline = plan.time_limit and time.time() + plan.time_limit

    def try_fold(
        self, rows: pd.DataFrame, y: NDArray, plan: Plan, train: NDArray, test: NDArray
    ) -> tuple[_Answers, _Answers]:
        """Fit a teacher and its pupil on one fold, and return their answers for its test rows."""
        present, numbers = np.unique(y[train], return_inverse=True)
        part = rows.iloc[train], numbers, plan_of_part(plan, train)
        teacher = self.fit(*part)
        pupil = self.taught_by(teacher, *part)

        def answers_of(predictor: Predictor) -> _Answers:
            # A class that this fold's training rows lack stays at 0.
            answers = _Answers(*np.zeros((2, len(test), y.max() + 1)))
            answers.probabilities[:, present] = predictor.learner_probabilities(rows.iloc[test])
            answers.class_weights[:, present] = predictor.units or 1
            return answers

        return answers_of(teacher), answers_of(pupil)

    def fit(self, rows: pd.DataFrame, y: NDArray, plan: Plan) -> Predictor:
        if self.deadline:
            share = (self.deadline - time.time()) / self.n_fits
            plan = replace(plan, time_limit=max(MIN_FIT_SECONDS, share))
        self.n_fits -= 1
        predictor = Predictor.new(self.like.name, self.like.kinds, self.like.learner.encoder)
        predictor.fit(rows, y, plan)
        return predictor

    def taught_by(
        self, teacher: Predictor, rows: pd.DataFrame, y: NDArray, plan: Plan
    ) -> Predictor:
        """Return a pupil, fitted on the rows and on the teacher's surest guesses of each class."""
        p = teacher.learner_probabilities(self.others)
        guesses = p.argmax(axis=1)
        confidence = pd.Series(p.max(axis=1))
        rank = confidence.groupby(guesses).rank(ascending=False, pct=True, method="first")
        sure = np.flatnonzero(rank <= TRUSTED_SHARE)
        rows = pd.concat([rows, self.others.iloc[sure][rows.columns]], ignore_index=True)
        return self.fit(rows, np.r_[y, guesses[sure]], _with_guesses(plan, y, guesses[sure]))


def _with_guesses(plan: Plan, y: NDArray, guesses: NDArray) -> Plan:
    """Return the plan with the guessed rows added at the end.

    Each is a case of its own, from the earliest time, and of its class's mean weight.
    """

    def with_new(codes: NDArray) -> NDArray:
        return np.r_[codes, codes.max() + 1 + np.arange(len(guesses))]

    if plan.groups is not None:
        plan = replace(plan, groups=with_new(plan.groups))
    if plan.times is not None:
        plan = replace(plan, times=np.r_[plan.times, np.full(len(guesses), plan.times.min())])
    if plan.weights is not None:
        means = np.bincount(y, plan.weights) / np.bincount(y)
        plan = replace(plan, weights=np.r_[plan.weights, means[guesses]])
    further_groups = tuple(map(with_new, plan.further_groups))
    return replace(plan, copies=with_new(plan.copies_of(len(y))), further_groups=further_groups)
