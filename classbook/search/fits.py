"""A candidate of the search: its learner, its inputs, and the record of its fits."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from classbook.search.arrays.steps import Matrix, Step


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
