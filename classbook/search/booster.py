"""The calibrated booster as a candidate. It cross-validates itself, so it is fitted only once."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from classbook.search.arrays.export import log_softmax
from classbook.search.arrays.steps import Matrix, Select, Step
from classbook.search.arrays.trees import Votes
from classbook.search.boosting import CalibratedBoostedDT
from classbook.search.folds import Folds
from classbook.search.plan import DEFAULT_PLAN, Plan

DENSE_COLUMNS = 200  # of a sparse matrix: the fullest, since the labels must not choose them


class Booster(ClassifierMixin, BaseEstimator):
    def __init__(self, random_state: int | None = None, n_jobs: int | None = 1) -> None:
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self, X: Matrix, y: np.ndarray, plan: Plan = DEFAULT_PLAN, folds: Folds | None = None
    ) -> Self:
        self.select_ = Select(np.arange(X.shape[1]))
        if not isinstance(X, np.ndarray):
            fullness = np.bincount(X.indices, minlength=X.shape[1])
            self.select_ = Select(np.argsort(-fullness, kind="stable")[:DENSE_COLUMNS])
        self.model_ = CalibratedBoostedDT(self.random_state or 0, self.n_jobs)
        self.model_.fit(self.select_(X), y, plan, folds)
        self.classes_, self.held_out_ = self.model_.classes_, self.model_.held_out_
        return self

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return self.model_.predict_proba(self.select_(X))

    def as_steps(self) -> list[Step]:
        return [self.select_, Votes(self.model_.forest_.state()), *log_softmax()]
