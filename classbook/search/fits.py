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
from classbook.search.folds import MIN_GROWTH, growing_samples

PILOT_ROWS = 100  # Under a time limit, a candidate is first timed on this many rows.
BATCH_ROWS = 10_000  # This many rows are scored at a time, which bounds the memory.
TOO_SLOW = "too slow for the time limit"


@dataclass(frozen=True)
class FitContext:
    """What one of our own learners is told, besides its rows. Those may lack some classes."""

    K: int
    held_out: tuple[Matrix, np.ndarray] | None = None  # These rows only tell when to stop.
    earlier: Step | None = None  # The same candidate may have been fitted before, on fewer rows.
    deadline: float = np.inf
    seed: int = 0


class StepLearner(ClassifierMixin, BaseEstimator):
    """An estimator around a function from X, y and a `FitContext` to the step that scores."""

    def __init__(self, learn: Callable[..., Any], random_state: int | None = None) -> None:
        self.learn = learn
        self.random_state = random_state

    def fit(self, X: Matrix, y: np.ndarray, context: FitContext | None = None) -> Self:
        if context is None:
            self.classes_, y = np.unique(y, return_inverse=True)
            context = FitContext(len(self.classes_))
        else:
            self.classes_ = np.arange(context.K)
        self.step_ = self.learn(
            X, y, replace(context, seed=context.seed + (self.random_state or 0))
        )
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
class CandidateFit:
    """One fit of a candidate: its model and scores, or else its failure."""

    rows: int = 0  # The fit learned from this many rows.
    seconds: float = 0.0
    model: BaseEstimator = None
    # These are the test rows' n x K scores.
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))
    failure: str = ""


@dataclass(eq=False)
class Candidate:
    """A model to try, and then its record in the race."""

    name: str
    model: BaseEstimator
    inputs: Inputs
    always_kept: bool = False  # It is cheap and does well on noise, so the others must beat it.
    averaged: bool = False  # Its final model may be the mean of its folds' models, with no refit.
    # A candidate's weight in a mix may be known before any row is seen.
    usual_weight: float | None = None
    # Each fold adds an array of out-of-fold scores.
    scores: list[np.ndarray] = field(default_factory=list)
    # Only the last fit is kept, or each fold's if they are averaged.
    fits: list[CandidateFit] = field(default_factory=list)
    note: str = ""  # The note says why the candidate left the race.


@dataclass
class FitTask:
    """Train on `train`, or on its first rows, and score `test`, which a final fit leaves empty."""

    y: np.ndarray
    train: np.ndarray
    test: np.ndarray
    end: float = np.inf  # Every candidate should be done by this time.
    fold: int = 0  # This is the fold's number. It is 0 for a screening and for a final fit too.
    strict: bool = False  # A failure is raised, and not just noted.

    def run(
        self, model: BaseEstimator, inputs: Inputs, last: CandidateFit, share: float, needed: bool
    ) -> CandidateFit:
        """Return the candidate's fit, within its `share` of the time that is left.

        With no time limit, it is one fit on all of `train`. With one, the first fold and the final
        fit try growing samples while time lasts, starting from the size of the `last` fit. Later
        folds keep that size. A candidate that is `needed` gets one fit even if no time is left.
        """
        left = self.end - time.time()
        deadline = time.time() + share * left

        def fit_on(rows: int) -> CandidateFit:
            earlier = getattr(last.model, "step_", None)
            context = FitContext(int(self.y.max()) + 1, None, earlier, deadline, self.fold)
            return self._fit(model, inputs, rows, context)

        if self.end == np.inf:
            return fit_on(len(self.train))
        if self.fold:
            return fit_on(last.rows)
        # A fold's model serves as the final one, if there is no time for a better one.
        is_final = last.model is not None and not len(self.test)
        if not (is_final or needed or left > last.seconds):
            return CandidateFit(failure=TOO_SLOW)
        fit = last
        seconds = last.seconds if is_final else None
        first = last.rows or PILOT_ROWS
        for rows in growing_samples(first, len(self.train), deadline, seconds=seconds):
            fit = fit_on(rows)
        return fit

    def _fit(
        self, model: BaseEstimator, inputs: Inputs, rows: int, context: FitContext
    ) -> CandidateFit:
        train = self.train if MIN_GROWTH * rows > len(self.train) else self.train[:rows]
        fit = CandidateFit(len(train))
        start = time.time()
        try:
            with one_thread():
                X, X_test = inputs.split(train, self.test)
                if isinstance(model, StepLearner):
                    held_out = (X_test, self.y[self.test]) if len(self.test) else None
                    fit.model = clone(model).fit(
                        X, self.y[train], replace(context, held_out=held_out)
                    )
                else:
                    fit.model = clone(model).fit(X, self.y[train])
                if len(self.test):
                    batches = (X_test[batch] for batch in gen_batches(len(self.test), BATCH_ROWS))
                    fit.scores = np.vstack([class_scores(fit.model, Z, context.K) for Z in batches])
            if not np.isfinite(fit.scores).all():
                raise ValueError("its scores are not finite")
        except Exception as error:  # A candidate may fail in any way, and the search goes on.
            if self.strict:
                raise
            fit.failure = f"failed: {type(error).__name__}: {error}".splitlines()[0]
        fit.seconds = time.time() - start
        return fit
