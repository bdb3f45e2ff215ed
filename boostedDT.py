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
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags, check_array, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

# HIDE
ROUNDING = 1e-9  # an error this close to chance is chance
WEAK = 0.3  # a tree with this much weighted error needs strength more than variety
MOST_ODDS = 50  # a cap on a typical winner's odds, as trees that memorise the rows prove little
TREE_GAP = 1e-7  # scikit-learn's trees round to 32 bits, and then ignore gaps this small
BY_CHANCE = 0.01  # the share of rows that may be lost in those gaps without harm
ACCEPTED_INPUT = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}
# END


class BoostedDT(ClassifierMixin, BaseEstimator):
    """Up to `numBoostingIters` trees of at most `maxTreeDepth` levels, with a weighted vote.

    After `fit`, `classes_` holds the K labels in sorted order, and `estimators_` the trees,
    which predict positions in `classes_`. `estimator_errors_` and `estimator_weights_` hold
    each tree's epsilon (never quite 0) and beta. A missing value is NaN. The same data gives
    the same model.
    """

    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "BoostedDT":
        """Learn from X (n x d) and its n labels, and return self."""
        # TASK: Run AdaBoost-SAMME over DecisionTreeClassifier(max_depth=self.maxTreeDepth).
        X, y, weights = self._check_examples(X, y, sample_weight)
        self.classes_, y = np.unique(y, return_inverse=True)
        self.class_prior_ = np.bincount(y, weights)
        self.encoder_ = self.make_encoder(X)
        table, K, rng = self.encoder_(X), len(self.classes_), np.random.default_rng(0)
        self.estimators_: list[DecisionTreeClassifier] = []
        self.estimator_errors_ = self.estimator_weights_ = np.empty(0)
        found_a_split = False

        for _ in self._rounds():
            tree, predicted = self.grow_tree(table, y, weights, rng)
            wrong = predicted != y
            error = (weights * wrong).sum()
            if error == 0:
                error = 0.5 / (len(y) + 1)  # half a row, so that a perfect tree's vote is finite
            if error > 1 - 1 / K - ROUNDING:
                break  # no better than guessing, so beta would not be positive
            beta = (np.log((1 - error) / error) + np.log(K - 1)) / 2
            weights = weights * np.where(wrong, np.exp(beta), np.exp(-beta))
            weights = np.maximum(weights / weights.sum(), np.finfo(float).eps)  # never quite 0

            self.estimators_.append(tree)
            self.estimator_errors_ = np.append(self.estimator_errors_, error)
            self.estimator_weights_ = np.append(self.estimator_weights_, beta)
            found_a_split = found_a_split or predicted.min() < predicted.max()

        if K > 1 and not found_a_split:  # trees that each pick one class add nothing to the prior
            warnings.warn("No tree beats chance: predicting the majority class.", stacklevel=2)
            self.estimators_ = []
            self.estimator_errors_ = self.estimator_weights_ = np.empty(0)
        self.sharpness_ = self._choose_sharpness(X)
        return self
        # END

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the label with the largest vote, for each row of X."""
        # TASK: Let each tree vote with its weight beta, and return the winning labels.
        votes = self._votes(self._check_queries(X))
        return self.classes_[votes.argmax(axis=1)]
        # END

    # HIDE
    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Return n x K rough probabilities: a softmax of the votes, in the order of `classes_`."""
        votes = self._votes(self._check_queries(X))
        return softmax(self.sharpness_ * votes, axis=1) if self.estimators_ else votes

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray]:
        """Yield what `predict` would return after the first tree, the second, and so on."""
        X = self._check_queries(X)
        if not self.estimators_:
            yield self.classes_[self._votes(X).argmax(axis=1)]
        table, votes = self.encoder_(X), np.zeros((len(X), len(self.classes_)))
        for t in range(len(self.estimators_)):
            self.add_votes(votes, table, slice(t, t + 1))
            yield self.classes_[votes.argmax(axis=1)]

    # A subclass changes the trees, and nothing else, by replacing the next three methods.

    def make_encoder(self, X: NDArray) -> Callable[[NDArray], NDArray]:
        """Return the function from rows to what the trees read: nearly always the rows as given."""
        return partial(_ranked, {j: _values(x) for j, x in enumerate(X.T) if _too_fine(x)})

    def grow_tree(
        self, table: NDArray, y: NDArray, weights: NDArray, rng: np.random.Generator
    ) -> tuple[DecisionTreeClassifier, NDArray]:
        """Return a tree fitted to the weighted classes y (0..K-1), and its predictions of them."""
        # Strong trees would all fit the rows alike, and a vote gains most from trees that differ.
        # So a tree first tries one random cut per column, and the best cuts only if it is weak.
        for cuts in ("random", "best") if self.maxTreeDepth > 1 else ("best",):
            seed = rng.integers(np.iinfo(np.int32).max)
            tree = DecisionTreeClassifier(
                splitter=cuts, max_depth=self.maxTreeDepth, random_state=seed
            )
            predicted = tree.fit(table, y, weights).predict(table)
            if weights[predicted != y].sum() < WEAK:
                break
        return tree, predicted

    def add_votes(self, votes: NDArray, table: NDArray, rounds: slice) -> None:
        """Add to votes (n x K) the beta of each tree in `rounds`, at the class that it picks."""
        trees, betas = self.estimators_[rounds], self.estimator_weights_[rounds]
        for tree, beta in zip(trees, betas, strict=True):
            votes[np.arange(len(votes)), tree.predict(table)] += beta

    def _rounds(self) -> Iterable[int]:
        """Count the rounds. A subclass may end them early."""
        return range(self.numBoostingIters)

    def _votes(self, X: NDArray) -> NDArray:
        if not self.estimators_:
            return np.tile(self.class_prior_, (len(X), 1))
        votes = np.zeros((len(X), len(self.classes_)))
        self.add_votes(votes, self.encoder_(X), slice(None))
        return votes

    def _choose_sharpness(self, X: NDArray) -> float:
        """Return the factor for `predict_proba`. Votes grow each round, and would soon be certain.

        One tree's pick is worth log odds of 2 beta. As a rule of thumb, an average lead in the
        vote is taken to be worth two trees that agree.
        """
        if not self.estimators_:
            return 1.0
        runner_up, winner = np.sort(self._votes(X), axis=1)[:, -2:].T
        two_trees = 2 * 2 * self.estimator_weights_.mean()
        log_odds = min(two_trees, np.log(MOST_ODDS * (len(self.classes_) - 1)))
        average_lead = np.mean(winner - runner_up) or 1
        return float(log_odds / average_lead)

    def _check_examples(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[NDArray, NDArray, NDArray]:
        """Return the rows that have any weight, their labels, and weights that sum to 1."""
        check_scalar(self.numBoostingIters, "numBoostingIters", Integral, min_val=1)
        check_scalar(self.maxTreeDepth, "maxTreeDepth", Integral, min_val=1)
        rows, labels = validate_data(self, X, y, **ACCEPTED_INPUT)
        check_classification_targets(labels)
        weights = np.asarray(1 if sample_weight is None else sample_weight, dtype=float)
        weights = np.full(len(labels), weights) if weights.ndim == 0 else weights
        check_array(weights, ensure_2d=False, ensure_non_negative=True, input_name="sample_weight")
        if weights.shape != labels.shape or not weights.any():
            raise ValueError("sample_weight needs one weight per row, and not all of them zero.")
        kept = slice(None) if weights.all() else weights > 0
        return rows[kept], labels[kept], weights[kept] / weights.sum()

    def _check_queries(self, X: ArrayLike) -> NDArray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **ACCEPTED_INPUT)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    # END


# HIDE
def _values(column: NDArray) -> NDArray:
    return np.unique(column[~np.isnan(column)])


def _too_fine(column: NDArray) -> bool:
    """Say whether the trees would confuse the column's values, as with 16777216 and 16777217."""
    values = _values(column)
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


def __getattr__(name: str) -> object:
    """Find the released names that have moved into the package."""
    if name in ("Discriminants", "Encoder", "ObliqueTree"):
        return getattr(import_module("classbook.fast.oblique"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# END
