"""What the tuned boosters share, beyond the textbook's loop: class weights and stopping early."""

import time
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.class_weight import compute_class_weight

from boostedDT import BoostedDT
from crossval import assign_folds

Examples = tuple[np.ndarray, np.ndarray, np.ndarray]  # These are rows, labels and weights.

FULL_VIEW_DEPTH = 3  # Deeper trees gain more from differing than from seeing every column.
VALIDATION_FOLDS = 10  # One of this many folds is held out, to tell when to stop.

# The rule of thumb for the log odds of a typical winning lead; see `_inverse_temperature`.
LEAD_ROWS = 500  # This many rows are enough to tell the leads' mean and spread.
ODDS_PER_BETA = 4
ODDS_PER_STEADINESS = 1.75
MIN_LOG_ODDS = 2
MAX_LOG_ODDS = 4
TINY = 1e-9  # This keeps tied votes from dividing by 0.


class TunedBoostedDT(BoostedDT):
    """`BoostedDT`, with three options.

    `class_weight` is "balanced" or {label: weight}, and multiplies the rows' weights.
    `n_iter_no_change` holds out a tenth of the rows, stops when that many rounds have not lowered
    the error on them, and keeps the trees up to the best round. `time_limit` is in seconds.

    After `fit`, `stop_reason_` says why there are no more trees, and `validation_errors_`
    holds the held-out error after each round.
    """

    encoder_: Any
    estimators_: list[Any]
    _validation: Examples | None = None  # These are the held-out rows, during a fit.
    # No row's weight falls below this. That bounds a tree's beta, and lets a row that has long been
    # classified correctly regain weight in a few rounds.
    _least_weight = np.finfo(float).eps

    def __init__(
        self,
        numBoostingIters: int = 100,
        maxTreeDepth: int = 3,
        class_weight: str | dict | None = None,
        n_iter_no_change: int | None = None,
        time_limit: float | None = None,
    ) -> None:
        super().__init__(numBoostingIters, maxTreeDepth)
        self.class_weight = class_weight
        self.n_iter_no_change = n_iter_no_change
        self.time_limit = time_limit

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from X (n x d) and its n labels, and return self."""
        if self.n_iter_no_change is not None:
            check_scalar(self.n_iter_no_change, "n_iter_no_change", Integral, min_val=1)
        if self.time_limit is not None:
            check_scalar(self.time_limit, "time_limit", Real, min_val=0)
        self._started = time.perf_counter()
        try:
            return super().fit(X, y, sample_weight)
        finally:
            self._validation = None  # A fitted model holds no rows.

    def _check_examples(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> Examples:
        X, y, weights = super()._check_examples(X, y, sample_weight)
        if self.class_weight is not None:
            X, y, weights = self._weigh_classes(X, y, weights)
        if self.n_iter_no_change is not None:
            _, classes, sizes = np.unique(y, return_inverse=True, return_counts=True)
            held = (assign_folds(classes, VALIDATION_FOLDS) == 0) & (sizes[classes] > 1)
            self._validation = (X[held], y[held], weights[held]) if held.any() else None
            X = X[~held]
            y = y[~held]
            weights = weights[~held]
        return X, y, weights

    def _weigh_classes(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Examples:
        labels, classes = np.unique(y, return_inverse=True)
        if self.class_weight == "balanced":
            factors = 1 / np.bincount(classes, weights)
        else:
            factors = compute_class_weight(self.class_weight, classes=labels, y=y)
        if not (np.isfinite(factors).all() and factors.min() >= 0 and factors.any()):
            raise ValueError("class_weight needs finite weights of 0 or more, not all of them 0.")
        weights = weights * factors[classes]
        kept = weights > 0
        return X[kept], y[kept], weights[kept]

    def _rounds(self) -> Iterator[int]:
        self.validation_errors_: list[float] = []
        errors = self._held_out_errors()
        self.stop_reason_ = "no tree beats chance"  # This stands if the loop breaks off.
        for number in range(self.numBoostingIters):
            yield number
            if self._validation is not None:
                self.validation_errors_.append(next(errors))
            if reason := self._reason_to_stop():
                self.stop_reason_ = reason
                break

    def _reason_to_stop(self) -> str | None:
        done = len(self.estimators_)
        patience = self.n_iter_no_change
        if self._validation is not None and done - self._best_round() == patience:
            return f"the held-out error did not fall in the {patience} rounds after the best"
        if done == self.numBoostingIters:
            return f"all {done} rounds were run"
        if self.time_limit is not None and time.perf_counter() - self._started > self.time_limit:
            return f"the time limit of {self.time_limit:g} seconds was reached"
        return None

    def _held_out_errors(self) -> Iterator[float]:
        """Yield the weighted error on the held-out rows, once after each new tree."""
        assert self._validation is not None
        X, y, weights = self._validation
        table = self.encoder_(X)
        votes = np.zeros((len(y), len(self.classes_)))
        while True:
            self.add_votes(votes, table, slice(-1, None))
            yield float(np.average(self.classes_[votes.argmax(axis=1)] != y, weights=weights))

    def _best_round(self) -> int:
        return 1 + int(np.argmin(self.validation_errors_))

    def _keep_trees(self, count: int) -> None:
        self.estimators_ = self.estimators_[:count]
        self.estimator_errors_ = self.estimator_errors_[:count]
        self.estimator_weights_ = self.estimator_weights_[:count]

    def _finish(self, X: np.ndarray, y: np.ndarray) -> None:
        """Drop the trees after the best round, and set the temperature."""
        if self.validation_errors_:
            self._keep_trees(self._best_round())
        # A sample of the rows serves, unless all its votes are equal.
        sample = slice(None, None, 1 + len(X) // LEAD_ROWS)
        rows = sample if np.ptp(self._votes(X[sample]), axis=0).any() else slice(None)
        super()._finish(X[rows], y[rows])

    def _inverse_temperature(self, votes: np.ndarray, y: np.ndarray) -> float:
        """Return the factor that turns votes into log probabilities.

        SAMME's own factor, 2, makes every row certain, and so would one fitted to labels that
        the trees have memorised. This is a rule of thumb for the log odds of a typical winning
        lead: they stay low if the trees are weak, or if the leads vary widely. A row's lead is its
        top vote less its second. The factor gives the mean lead the least of three log odds.
        """
        second, first = np.sort(votes, axis=1)[:, -2:].T
        lead = first - second + TINY
        betas = self.estimator_weights_
        strength = ODDS_PER_BETA * np.average(betas, weights=betas)
        steadiness = max(MIN_LOG_ODDS, ODDS_PER_STEADINESS * lead.mean() / (lead.std() + TINY**2))
        ceiling = MAX_LOG_ODDS + np.log(len(self.classes_))
        return float(min(strength, steadiness, ceiling) / lead.mean())
