"""The engine as two scikit-learn estimators, for arrays. See docs/search.md."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import bestClassifier
import boostedDT
from bestClassifier import Matrix, Pool, class_scores
from classbook.search.arrays.export import weighted_sum
from classbook.search.arrays.trees import constant_tree
from classbook.search.candidates import as_candidates, booster_pool, sparse_pool, table_pool
from classbook.search.engine import search
from classbook.search.fits import Inputs
from classbook.search.folds import group_copies
from classbook.search.plan import DEFAULT_PLAN, Plan

INSTANT = 1e-9  # This is in seconds.


class BestClassifier(bestClassifier.BestClassifier):
    """The best blend of classifiers that a race can find, with the textbook's interface.

    `time_limit` includes the final fit: short of time, candidates train on fewer rows.
    `fit` also sets `blend_`, which turns the scores of `members_` into probabilities, and
    `held_out_`: some rows' positions, and their probabilities from models and a blend that
    never saw their fold.
    """

    _plan = DEFAULT_PLAN  # `fit` puts its own here while it runs, for `search`.

    def fit(self, X: ArrayLike, y: ArrayLike, plan: Plan = DEFAULT_PLAN) -> Self:
        """Learn from X (n x d) and its n labels, for the groups, times and metric of the plan."""
        self._plan = plan
        try:
            super().fit(X, y)
        finally:
            del self._plan
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the n x K class probabilities, columns in sorted label order."""
        rows = self._check_queries(X)
        K = len(self.classes_)
        return self.blend_([class_scores(model, rows, K) for model, _, _ in self.members_])

    def builtin_candidates(self, X: Matrix) -> Pool:
        n, d = X.shape
        K = len(self.classes_)
        return sparse_pool(X, K) if sparse.issparse(X) else table_pool(n, d, K)

    def search(self, pool: Pool, X: Matrix, y: np.ndarray, seed: int) -> None:
        # A linear SVM's solver has one random generator, and a user's model may not be thread-safe.
        threads = not (sparse.issparse(X) or self.candidates)
        candidates = as_candidates(pool, Inputs(X), seed)
        plan = _within(self._plan, self.time_limit)
        found = search(candidates, y, group_copies(X, y), plan, seed, self.n_jobs, threads)
        # The textbook's `members_` are (model, inverse temperature, weight), so each weight of the
        # mix is split into those two factors. `predict_proba` uses only the models and `blend_`.
        inverse_temperatures = (found.mix.weights / found.shares).tolist()
        self.members_ = list(zip(found.models(), inverse_temperatures, found.shares, strict=True))
        self.blend_ = found.mix
        self.leaderboard_ = found.leaderboard
        self.expected_accuracy_, self.expected_interval_ = found.held_out.estimate()
        self.held_out_ = found.held_out.positions, found.held_out.probabilities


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

    def fit(self, X: ArrayLike, y: ArrayLike, plan: Plan = DEFAULT_PLAN) -> Self:
        """Learn from X (n x d) and its labels, within the plan's time limit and our own."""
        table, labels = validate_data(self, X, y, **boostedDT.ACCEPTED_INPUT)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        inputs = Inputs(table)
        boosters = as_candidates(booster_pool(len(self.classes_)), inputs, seed)
        copies = group_copies(table, classes)
        found = search(boosters, classes, copies, _within(plan, self.time_limit), seed, self.n_jobs)

        self.forest_ = weighted_sum([(constant_tree(found.mix.bias), 1.0), *found.steps(inputs)])
        weights = dict(zip(found.members, found.mix.weights, strict=True))
        self.rounds_ = {
            each.model.learn.keywords["depth"]: max(len(f.model.step_.roots) for f in each.fits)
            for each in boosters
            if weights.get(each)
        }
        self.held_out_ = found.held_out.positions, found.held_out.probabilities
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return n x K probabilities, in the order of `classes_`."""
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, **boostedDT.ACCEPTED_INPUT)
        return softmax(self.forest_(table), axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable label for each row of X."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _within(plan: Plan, seconds: float | None) -> Plan:
    limits = [limit for limit in (seconds, plan.time_limit) if limit is not None]
    # The search takes 0 for no limit, so no time at all is passed on as an instant.
    return replace(plan, time_limit=max(min(limits), INSTANT) if limits else None)
