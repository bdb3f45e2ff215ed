"""AdaBoost-SAMME over scikit-learn's decision trees (hw3, section 1.1). Rows are examples.

>>> BoostedDT(10, 1).fit([[1], [2], [3], [4]], list("aabb")).predict([[0], [5]])
array(['a', 'b'], dtype='<U1')
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags, check_array, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

# Numbers that are closer than this differ only by floating-point error.
ROUNDING = 1e-9


class BoostedDT(ClassifierMixin, BaseEstimator):
    """Up to `numBoostingIters` trees of at most `maxTreeDepth` levels, with a weighted vote.

    After `fit`, `estimators_` holds the trees, which predict positions in `classes_`.
    `estimator_errors_` holds their epsilons, and `estimator_weights_` their betas.
    """

    estimators_: list[DecisionTreeClassifier]
    estimator_errors_: NDArray
    estimator_weights_: NDArray

    # No row's weight falls below this, since one that rounded to 0 could never grow back.
    _least_weight = np.finfo(float).tiny

    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "BoostedDT":
        """Learn from X (n x d) and its n labels, and return self."""
        # TASK: Run AdaBoost-SAMME over DecisionTreeClassifier(max_depth=self.maxTreeDepth).
        X, labels, weights = self._check_examples(X, y, sample_weight)
        weights = weights / weights.sum()  # With no sample_weight, each row starts at 1/n.
        self.classes_, y = np.unique(labels, return_inverse=True)  # y is now 0..K-1.
        self.class_prior_ = np.bincount(y, weights)
        self.encoder_ = self.make_encoder(X)
        table = self.encoder_(X)  # This is X, in the form that the trees read.
        n = len(y)
        K = len(self.classes_)
        rng = np.random.default_rng(0)

        self._forget_trees()  # A second fit starts afresh.
        for _ in self._rounds():  # There are numBoostingIters of them.
            tree, predicted = self.grow_tree(table, y, weights, rng)
            wrong = predicted != y

            # The error epsilon is the weight of the rows that the tree gets wrong.
            epsilon = (weights * wrong).sum()
            if epsilon == 0:
                # Beta would be infinite, so count about half a row as wrong. Boosting goes on,
                # as other trees may be perfect too, and their vote is steadier than one alone.
                epsilon = 0.5 / (n + 1)
            if epsilon > 1 - 1 / K - ROUNDING:  # The tree is no better than random guessing.
                break

            # The handout's equation is beta = 1/2 (ln((1 - epsilon) / epsilon) + ln(K - 1)).
            beta = (np.log((1 - epsilon) / epsilon) + np.log(K - 1)) / 2

            # Wrong rows gain weight and right rows lose it. Then the weights sum to 1 again.
            weights = weights * np.where(wrong, np.exp(beta), np.exp(-beta))
            weights = weights / weights.sum()
            weights = np.maximum(weights, self._least_weight)

            self.estimators_.append(tree)
            self.estimator_errors_ = np.append(self.estimator_errors_, epsilon)
            self.estimator_weights_ = np.append(self.estimator_weights_, beta)
        self._finish(X, y)  # This sets up `predict_proba`, and drops the trees if all are useless.
        return self
        # END

    def _rounds(self) -> Iterable[int]:
        """Return the rounds to run. A subclass may stop sooner."""
        return range(self.numBoostingIters)

    def grow_tree(
        self, table: NDArray, y: NDArray, weights: NDArray, rng: np.random.Generator
    ) -> tuple[DecisionTreeClassifier, NDArray]:
        """Return a tree fitted to the weighted rows, and the class that it gives each of them."""
        seed = rng.integers(np.iinfo(np.int32).max)  # It only chooses among equally good cuts.
        tree = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=seed)
        tree.fit(table, y, sample_weight=weights)
        return tree, tree.predict(table)

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the label with the largest vote, for each row of X."""
        # TASK: Let each tree vote with its weight beta, and return the winning labels.
        votes = self._votes(self._check_queries(X))
        return self.classes_[votes.argmax(axis=1)]
        # END

    def _votes(self, X: NDArray) -> NDArray:
        """Return the n x K votes of all the trees or, if there are none, the classes' shares."""
        if not self.estimators_:
            return np.tile(self.class_prior_, (len(X), 1))
        votes = np.zeros((len(X), len(self.classes_)))
        self.add_votes(votes, self.encoder_(X), rounds=slice(0, len(self.estimators_)))
        return votes

    def add_votes(self, votes: NDArray, table: NDArray, rounds: slice) -> None:
        """Add to votes (n x K) the beta of each tree in `rounds`, at the class that it picks."""
        trees = self.estimators_[rounds]
        betas = self.estimator_weights_[rounds]
        for tree, beta in zip(trees, betas, strict=True):
            votes[np.arange(len(votes)), tree.predict(table)] += beta

    # That is all of SAMME. The shell command `make` runs it on the challenge, and writes
    # predictions-BoostedDT.dat. The rest gives two more ways to predict, copes with awkward data,
    # and checks the input.

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray]:
        """Yield what `predict` would return after the first tree, the second, and so on."""
        rows = self._check_queries(X)
        if not self.estimators_:
            yield self.predict(X)
        table = self.encoder_(rows)
        votes = np.zeros((len(rows), len(self.classes_)))
        for t in range(len(self.estimators_)):
            self.add_votes(votes, table, rounds=slice(t, t + 1))
            yield self.classes_[votes.argmax(axis=1)]

    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Return n x K rough probabilities: a softmax of the votes, in the order of `classes_`."""
        votes = self._votes(self._check_queries(X))
        if not self.estimators_:
            return votes
        return softmax(self.inverse_temperature_ * votes, axis=1)

    def _finish(self, X: NDArray, y: NDArray) -> None:
        """Drop the trees if they tell no rows apart, and choose how sure `predict_proba` is."""
        votes = self._votes(X)
        if len(self.classes_) > 1 and (votes == votes[0]).all():
            warnings.warn("No tree beats chance: predicting the majority class.", stacklevel=3)
            self._forget_trees()
        self.inverse_temperature_ = self._inverse_temperature(votes, y) if self.estimators_ else 1

    def _inverse_temperature(self, votes: NDArray, y: NDArray) -> float:
        """Return the factor s for which softmax(s * votes) has the least log loss."""

        def log_loss(s: float) -> float:
            return -log_softmax(s * votes, axis=1)[np.arange(len(y)), y].sum()

        runner_up, winner = np.sort(votes, axis=1)[:, -2:].T
        narrow_lead = np.quantile(winner - runner_up, NARROW_WIN_QUANTILE)
        largest_s = np.log(MAX_ODDS_OF_NARROW_WIN) / max(narrow_lead, ROUNDING)
        return minimize_scalar(log_loss, bounds=(0, largest_s)).x

    def _forget_trees(self) -> None:
        self.estimators_ = []
        self.estimator_errors_ = np.empty(0)
        self.estimator_weights_ = np.empty(0)

    def make_encoder(self, X: NDArray) -> Callable[[NDArray], NDArray]:
        """Return the function from rows to what the trees read: nearly always the rows as given.

        A column whose values the trees would confuse is read as ranks instead.
        """
        values_by_column = {}
        for j, column in enumerate(X.T):
            values = np.unique(column[~np.isnan(column)])
            if _trees_would_confuse(values, column):
                values_by_column[j] = values
        return partial(_with_ranks, values_by_column)

    def _check_examples(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[NDArray, NDArray, NDArray]:
        """Return the rows that have any weight, their labels, and their weights (by default 1)."""
        check_scalar(self.numBoostingIters, "numBoostingIters", Integral, min_val=1)
        check_scalar(self.maxTreeDepth, "maxTreeDepth", Integral, min_val=1)
        rows, labels = validate_data(self, X, y, **ACCEPTED_INPUT)
        check_classification_targets(labels)

        weights = np.asarray(1 if sample_weight is None else sample_weight, dtype=float)
        if weights.ndim == 0:  # One number stands for every row.
            weights = np.full(len(labels), weights)
        check_array(weights, ensure_2d=False, ensure_non_negative=True, input_name="sample_weight")
        if weights.shape != labels.shape or not weights.any():
            raise ValueError("sample_weight needs one weight per row, and not all of them zero.")

        kept = weights > 0
        if kept.all():
            return rows, labels, weights
        return rows[kept], labels[kept], weights[kept]

    def _check_queries(self, X: ArrayLike) -> NDArray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **ACCEPTED_INPUT)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


# scikit-learn's trees take NaN as a blank.
ACCEPTED_INPUT = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}

# Trees that memorise the rows would make every prediction certain. So a narrow win, whose lead in
# the vote is at this quantile of all the rows' leads, gets at most these odds.
NARROW_WIN_QUANTILE = 0.05
MAX_ODDS_OF_NARROW_WIN = 50

# scikit-learn's trees round values to 32 bits, and then cannot cut in a gap this small.
MIN_GAP_FOR_A_CUT = 1e-7
# In a large table a few values fall that close by chance, which does no harm.
MAX_CONFUSED_SHARE = 0.01


def _trees_would_confuse(values: NDArray, column: NDArray) -> bool:
    """Say whether a column's sorted values blur in 32 bits, as 16777216 and 16777217 do."""
    if np.any(np.abs(values) > np.finfo(np.float32).max):
        return True
    gaps = np.diff(values.astype(np.float32))
    confused = values[1:][gaps <= MIN_GAP_FOR_A_CUT]
    return bool(np.isin(column, confused).mean() > MAX_CONFUSED_SHARE)


def _with_ranks(values_by_column: dict[int, NDArray], X: NDArray) -> NDArray:
    """Return X in 32 bits, with each of these columns as a rank among its training values."""
    table = X.astype(float)
    for j, values in values_by_column.items():
        table[:, j] = np.interp(X[:, j], values, np.arange(len(values)))
    limits = np.finfo(np.float32)
    return table.clip(limits.min, limits.max).astype(np.float32)
