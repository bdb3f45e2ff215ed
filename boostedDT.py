"""AdaBoost-SAMME over scikit-learn's decision trees (hw3, section 1.1). Rows are examples.

>>> BoostedDT(10, 1).fit([[1], [2], [3], [4]], list("aabb")).predict([[0], [5]])
array(['a', 'b'], dtype='<U1')
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags, check_array, check_scalar, multiclass, validation


class BoostedDT(ClassifierMixin, BaseEstimator):
    """Up to `numBoostingIters` trees of at most `maxTreeDepth` levels, with a weighted vote."""

    estimators_: list[DecisionTreeClassifier]  # the trees, which predict indices into `classes_`
    estimator_errors_: NDArray  # their epsilons
    estimator_weights_: NDArray  # their betas
    _least_weight = np.finfo(float).tiny  # a weight that rounded to 0 could never grow back

    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "BoostedDT":
        """Learn from X (n x d) and its n labels, and return self."""
        # TASK: Run AdaBoost-SAMME over DecisionTreeClassifier(max_depth=self.maxTreeDepth).
        X, table, y, weights = self._start(X, y, sample_weight)
        # The table is X as the trees read it, y is 0..K-1, and each weight starts at 1/n.
        K, rng = len(self.classes_), np.random.default_rng(0)
        for _ in self._rounds():
            tree, predicted = self.grow_tree(table, y, weights, rng)
            wrong = predicted != y
            epsilon = (weights * wrong).sum() or 0.5 / (len(y) + 1)  # a perfect tree: half a row
            if epsilon > 1 - 1 / K - ROUNDING:  # no better than guessing
                break
            beta = (np.log((1 - epsilon) / epsilon) + np.log(K - 1)) / 2
            weights = weights * np.where(wrong, np.exp(beta), np.exp(-beta))
            weights = np.maximum(weights / weights.sum(), self._least_weight)
            self.estimators_.append(tree)
            self.estimator_errors_ = np.append(self.estimator_errors_, epsilon)
            self.estimator_weights_ = np.append(self.estimator_weights_, beta)
        self._finish(X, y)
        return self
        # END

    def grow_tree(
        self, table: NDArray, y: NDArray, weights: NDArray, rng: np.random.Generator
    ) -> tuple:
        """Return a tree fitted to the weighted rows, and the class that it gives each of them."""
        seed = rng.integers(np.iinfo(np.int32).max)  # it only chooses among equally good cuts
        tree = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=seed)
        return tree, tree.fit(table, y, weights).predict(table)

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the label with the largest vote, for each row of X."""
        # TASK: Let each tree vote with its weight beta, and return the winning labels.
        votes = self._votes(self._check_queries(X))
        return self.classes_[votes.argmax(axis=1)]
        # END

    def _votes(self, X: NDArray) -> NDArray:
        votes = np.zeros((len(X), len(self.classes_)))
        self.add_votes(votes, self.encoder_(X), slice(None))
        return votes if self.estimators_ else votes + self.class_prior_

    def add_votes(self, votes: NDArray, table: NDArray, rounds: slice) -> None:
        """Add to votes (n x K) the beta of each tree in `rounds`, at the class that it picks."""
        trees, betas = self.estimators_[rounds], self.estimator_weights_[rounds]
        for tree, beta in zip(trees, betas, strict=True):
            votes[np.arange(len(votes)), tree.predict(table)] += beta

    # That is all of SAMME. Below are two more ways to predict, the set-up, and the input checks.

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray]:
        """Yield what `predict` would return after the first tree, the second, and so on."""
        rows = self._check_queries(X)
        table, votes = self.encoder_(rows), np.zeros((len(rows), len(self.classes_)))
        for t in range(len(self.estimators_) or 1):
            self.add_votes(votes, table, slice(t, t + 1))
            yield self.classes_[votes.argmax(axis=1)] if self.estimators_ else self.predict(X)

    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Return n x K rough probabilities: a softmax of the votes, in the order of `classes_`."""
        votes = self._votes(self._check_queries(X))
        return softmax(self.inverse_temperature_ * votes, axis=1) if self.estimators_ else votes

    def _start(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        """Begin a model with no trees. Return X, X as the trees read it, y and the weights."""
        rows, labels, weights = self._check_examples(X, y, sample_weight)
        self.classes_, y = np.unique(labels, return_inverse=True)
        self.class_prior_, self.encoder_ = np.bincount(y, weights), self.make_encoder(rows)
        self.estimators_ = []
        self.estimator_errors_ = self.estimator_weights_ = np.empty(0)
        return rows, self.encoder_(rows), y, weights

    def _rounds(self) -> Iterable[int]:
        return range(self.numBoostingIters)  # a subclass may stop sooner

    def _finish(self, X: NDArray, y: NDArray) -> None:
        votes = self._votes(X)
        if len(self.classes_) > 1 and (votes == votes[0]).all():  # the trees tell no rows apart
            warnings.warn("No tree beats chance: predicting the majority class.", stacklevel=3)
            self.estimators_ = []
            self.estimator_errors_ = self.estimator_weights_ = np.empty(0)
        self.inverse_temperature_ = self._inverse_temperature(votes, y) if self.estimators_ else 1

    def _inverse_temperature(self, votes: NDArray, y: NDArray) -> float:
        """Return the factor s for which softmax(s * votes) has the least log loss. Trees that
        memorise the rows would make it infinite, so a narrow win gets at most `MOST_ODDS` to 1."""
        runner_up, winner = np.sort(votes, axis=1)[:, -2:].T
        most = np.log(MOST_ODDS) / max(np.quantile(winner - runner_up, NARROW), ROUNDING)
        true = np.arange(len(y)), y
        return minimize_scalar(lambda s: -log_softmax(s * votes, 1)[true].sum(), bounds=(0, most)).x

    sharpness_ = property(  # an alias of `inverse_temperature_`
        lambda self: self.inverse_temperature_,
        lambda self, value: setattr(self, "inverse_temperature_", value),
    )

    def make_encoder(self, X: NDArray) -> Callable[[NDArray], NDArray]:
        """Return the function from rows to what the trees read: nearly always the rows as given."""
        fine = {j: np.unique(x[~np.isnan(x)]) for j, x in enumerate(X.T) if _too_fine(x)}
        return partial(_ranked, fine)

    def _check_examples(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[NDArray, NDArray, NDArray]:
        """Return the rows that have any weight, their labels, and weights that sum to 1."""
        check_scalar(self.numBoostingIters, "numBoostingIters", Integral, min_val=1)
        check_scalar(self.maxTreeDepth, "maxTreeDepth", Integral, min_val=1)
        rows, labels = validation.validate_data(self, X, y, **ACCEPTED_INPUT)
        multiclass.check_classification_targets(labels)
        weights = np.asarray(1 if sample_weight is None else sample_weight, dtype=float)
        weights = np.full(len(labels), weights) if weights.ndim == 0 else weights
        check_array(weights, ensure_2d=False, ensure_non_negative=True, input_name="sample_weight")
        if weights.shape != labels.shape or not weights.any():
            raise ValueError("sample_weight needs one weight per row, and not all of them zero.")
        kept = slice(None) if weights.all() else weights > 0
        return rows[kept], labels[kept], weights[kept] / weights.sum()

    def _check_queries(self, X: ArrayLike) -> NDArray:
        validation.check_is_fitted(self)
        return validation.validate_data(self, X, reset=False, **ACCEPTED_INPUT)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


ROUNDING = 1e-9  # an error this close to chance is chance
NARROW, MOST_ODDS = 0.05, 50  # a narrow win leads the vote by this quantile of all the rows' leads
TREE_GAP = 1e-7  # scikit-learn's trees round to 32 bits, and then ignore gaps this small
BY_CHANCE = 0.01  # the share of rows that may be lost in those gaps without harm
ACCEPTED_INPUT = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}


def _too_fine(column: NDArray) -> bool:
    """Say whether the trees would confuse the column's values, as with 16777216 and 16777217."""
    values = np.unique(column[~np.isnan(column)])
    if np.any(np.abs(values) > np.finfo(np.float32).max):
        return True
    confused = values[1:][np.diff(values.astype(np.float32)) <= TREE_GAP]
    return bool(np.isin(column, confused).mean() > BY_CHANCE)


def _ranked(fine_columns: dict[int, NDArray], X: NDArray) -> NDArray:
    """Return X in 32 bits, with each of these columns as a rank among its training values."""
    table = X.astype(float)
    for j, values in fine_columns.items():
        table[:, j] = np.interp(X[:, j], values, np.arange(len(values)))
    return table.clip(np.finfo(np.float32).min, np.finfo(np.float32).max).astype(np.float32)


def __getattr__(name: str) -> object:  # released names that have moved
    if name in ("Discriminants", "Encoder", "ObliqueTree", "WEAK"):
        return getattr(import_module("classbook.legacy.textbook"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
