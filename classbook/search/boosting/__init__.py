"""SAMME with its depth, its rounds and its probabilities all chosen on held-out rows.

Each fold boosts at four depths, doubling the rounds of a depth while that lowers the held-out
log loss. The votes at every stopping point are mixed by a logistic fit on the held-out rows.
That fit only rescales the trees' betas, so the result is one weighted forest: the mean of the
folds' own. There is no final fit, and the search can stop at any point.
"""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from boostedDT import ACCEPTED_INPUT
from classbook.search.boosting.depths import DepthSearch
from classbook.search.folds import Folds, group_copies, plan_folds
from classbook.search.plan import DEFAULT_PLAN, Plan

LARGE = 50_000  # rows, from which three folds are as steady as five
GROWING_SHARE = 0.9  # of a time limit; the rest is for scoring the held-out rows


def boosting_folds(y: np.ndarray, copies: np.ndarray, plan: Plan, seed: int = 0) -> Folds:
    return plan_folds(y, copies, plan, 5 if len(y) < LARGE else 3, seed)


class CalibratedBoostedDT(ClassifierMixin, BaseEstimator):
    """Boosted trees with nothing to tune, whose probabilities can be acted on.

    After `fit`, `forest_` is the model, and `rounds_` maps each depth to the rounds kept.
    `held_out_` is the held-out rows' positions, and their probabilities from trees and a mix
    that never saw their fold. With no time limit, the model is the same for any `n_jobs`.
    """

    def __init__(
        self, random_state: int = 0, n_jobs: int | None = -1, time_limit: float | None = None
    ) -> None:
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.time_limit = time_limit

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        plan: Plan = DEFAULT_PLAN,
        folds: Folds | None = None,
        allies: Sequence[np.ndarray] = (),
    ) -> Self:
        """Learn from X (n x d) and its labels, within the plan's time limit and our own.

        `folds` are (train, test) pairs, by default the plan's. To stack base models with the
        trees, pass their n x K out-of-fold scores as `allies`. The caller then adds those models'
        scores to the forest's, times `ally_weights_`.
        """
        limit = min(each for each in (self.time_limit, plan.time_limit, np.inf) if each is not None)
        deadline = time.perf_counter() + GROWING_SHARE * limit
        table, labels = validate_data(self, X, y, **ACCEPTED_INPUT)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        folds = folds or boosting_folds(
            classes, group_copies(table, classes), plan, self.random_state
        )
        with (
            ThreadPoolExecutor(effective_n_jobs(self.n_jobs)) as pool,
            threadpool_limits(1, "blas"),  # its threads spin, which a busy machine punishes
        ):
            search = DepthSearch(table, classes, folds, allies, self.random_state)
            search.grow(pool, deadline)
            self.forest_, self.rounds_ = search.forest(search.mix), search.rounds()
            self.ally_weights_ = search.mix.weights[: len(allies)]
            self.held_out_ = search.held_out(pool)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return n x K probabilities, in the order of `classes_`."""
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, **ACCEPTED_INPUT)
        return softmax(self.forest_.scores(table), axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable label for each row of X."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
