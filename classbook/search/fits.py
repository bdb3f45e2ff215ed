"""A candidate, and one fit of it, on as many rows as its time allows."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import gen_batches

from bestClassifier import class_scores
from classbook.fast.thread_pools import one_thread
from classbook.search.arrays.steps import Matrix, Step
from classbook.search.folds import LEAST_GROWTH, more_rows

FIRST_ROWS = 100  # on which a candidate is first timed
BATCH = 10_000  # rows scored at a time
TOO_SLOW = "too slow for the time limit"


@dataclass(frozen=True)
class Terms:
    """What one of our own learners is told, besides its rows. Those may lack some classes."""

    K: int
    held_out: tuple[Matrix, np.ndarray] | None = None  # only to tell when to stop
    earlier: Step | None = None  # what it learned from fewer rows
    deadline: float = np.inf
    seed: int = 0


class StepLearner(ClassifierMixin, BaseEstimator):
    """An estimator around a function of X, y and `Terms` that returns the step which scores."""

    def __init__(self, learn: Callable[..., Any], random_state: int | None = None) -> None:
        self.learn = learn
        self.random_state = random_state

    def fit(self, X: Matrix, y: np.ndarray, terms: Terms | None = None) -> Self:
        if terms is None:
            self.classes_, y = np.unique(y, return_inverse=True)
            terms = Terms(len(self.classes_))
        else:
            self.classes_ = np.arange(terms.K)
        self.step_ = self.learn(X, y, replace(terms, seed=terms.seed + (self.random_state or 0)))
        return self

    def decision_function(self, X: Matrix) -> np.ndarray:
        return self.step_(X)

    def predict(self, X: Matrix) -> np.ndarray:
        return self.classes_[self.step_(X).argmax(axis=1)]


@dataclass(eq=False)
class Inputs:
    """What some candidates see of each row."""

    X: Matrix

    def split(self, train: np.ndarray, test: np.ndarray) -> tuple[Matrix, Matrix]:
        """Return both sets of rows. Only the labels of the first may shape them."""
        return self.X[train], self.X[test]


@dataclass
class Fit:
    rows: int = 0  # that it trained on
    seconds: float = 0.0
    model: BaseEstimator = None
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))  # of the test rows
    failure: str = ""


@dataclass(eq=False)
class Candidate:
    """A model to try, and then its record in the race."""

    name: str
    model: BaseEstimator
    inputs: Inputs
    steady: bool = False  # it costs little and does well on noise, so it sets the others' mark
    averaged: bool = False  # its folds' trees together serve better than one more fit would
    usual_weight: float | None = None  # in a mix, if that is known before any row is seen
    scores: list[np.ndarray] = field(default_factory=list)  # out of fold, one array per fold
    fits: list[Fit] = field(default_factory=list)  # the last, or each fold's if it is averaged
    note: str = ""  # why it left the race


@dataclass
class Task:
    """Train on `train`, or on its first rows, and score `test`, which a final fit leaves empty."""

    y: np.ndarray
    train: np.ndarray
    test: np.ndarray
    end: float = np.inf  # the time by which every candidate should be done
    fold: int = 0  # after the first, it is known how many rows there is time for
    strict: bool = False  # whether a failure is raised, and not just noted

    def run(
        self, model: BaseEstimator, inputs: Inputs, last: Fit, share: float, needed: bool
    ) -> Fit:
        """Return the candidate's fit, within its `share` of the time that is left.

        A fit cannot be interrupted. So under a time limit it starts from as many rows as its
        `last` one had, and is repeated on more for as long as the next fit should end in time.
        One that is `needed` gets its first fit even if no time is left.
        """
        left = self.end - time.time()
        deadline = time.time() + share * left

        def fit_on(rows: int) -> Fit:
            earlier = getattr(last.model, "step_", None)
            terms = Terms(int(self.y.max()) + 1, None, earlier, deadline, self.fold)
            return self._fit(model, inputs, rows, terms)

        if self.end == np.inf:
            return fit_on(len(self.train))
        if self.fold:
            return fit_on(last.rows)
        if last.model is not None and not len(self.test):
            fit = last  # a fold's model serves as the final one, if there is no time for better
        elif needed or left > last.seconds:
            fit = fit_on(last.rows or FIRST_ROWS)
        else:
            return Fit(failure=TOO_SLOW)
        while rows := more_rows(fit.rows, len(self.train), fit.seconds, deadline):
            fit = fit_on(rows)
        return fit

    def _fit(self, model: BaseEstimator, inputs: Inputs, rows: int, terms: Terms) -> Fit:
        train = self.train if LEAST_GROWTH * rows > len(self.train) else self.train[:rows]
        fit, start = Fit(len(train)), time.time()
        try:
            with one_thread():
                X, X_test = inputs.split(train, self.test)
                if isinstance(model, StepLearner):
                    held_out = (X_test, self.y[self.test]) if len(self.test) else None
                    fit.model = clone(model).fit(
                        X, self.y[train], replace(terms, held_out=held_out)
                    )
                else:
                    fit.model = clone(model).fit(X, self.y[train])
                if len(self.test):
                    batches = (X_test[batch] for batch in gen_batches(len(self.test), BATCH))
                    fit.scores = np.vstack([class_scores(fit.model, Z, terms.K) for Z in batches])
            if not np.isfinite(fit.scores).all():
                raise ValueError("its scores are not finite")
        except Exception as error:  # a candidate may fail in any way; the search goes on
            if self.strict:
                raise
            fit.failure = f"failed: {type(error).__name__}: {error}".splitlines()[0]
        fit.seconds = time.time() - start
        return fit
