"""AdaBoost-SAMME over scikit-learn's decision trees (hw3, section 1.1).

Rows are examples, and missing values are NaN. The loop is the textbook one; what
accuracy it has over the textbook comes from how each tree is grown.

    >>> BoostedDT(10, 1).fit([[1], [2], [3], [4]], list("aabb")).predict([[0], [5]])
    array(['a', 'b'], dtype='<U1')
"""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data


class BoostedDT(ClassifierMixin, BaseEstimator):
    """Up to `numBoostingIters` trees of at most `maxTreeDepth` levels, with a weighted vote.

    After `fit`, `classes_` holds the K labels in sorted order, `estimators_` the trees,
    `estimator_errors_` their weighted errors and `estimator_weights_` their votes.
    """

    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from X (n x d) and its n labels. The same data gives the same model."""
        X, y, weights = self._check_examples(X, y, sample_weight)
        # TASK: Run AdaBoost-SAMME over DecisionTreeClassifier(max_depth=self.maxTreeDepth).
        self.classes_ = np.unique(y)
        y, K = np.searchsorted(self.classes_, y), len(self.classes_)
        self.class_prior_ = np.bincount(y, weights)
        self.encoder_ = self.make_encoder(X)
        table, rng = self.encoder_(X), np.random.default_rng(0)
        self.estimators_, betas, errors, found_a_split = [], [], [], False

        for _ in range(self.numBoostingIters if K > 1 else 0):
            tree, predicted = self.grow_tree(table, y, weights, rng)
            wrong = predicted != y
            # A perfect tree counts as half a row wrong: its vote is finite, and boosting goes on.
            error = max((weights * wrong).sum(), 0.0) or 0.5 / (len(y) + 1)
            if error > 1 - 1 / K - 1e-9:
                break  # no better than guessing: beta is 0, so the weights would stay as they are
            beta = (np.log((1 - error) / error) + np.log(K - 1)) / 2
            weights = weights * np.exp([-beta, beta]).take(wrong)
            weights /= weights.sum()
            np.maximum(weights, 1e-100, out=weights)  # a weight that underflows never recovers
            self.estimators_.append(tree)
            betas.append(beta)
            errors.append(error)
            found_a_split = found_a_split or predicted.min() < predicted.max()

        if K > 1 and not found_a_split:
            warnings.warn("No tree beats chance: predicting the majority class.", stacklevel=2)
            self.estimators_, betas, errors = [], [], []
        self.estimator_weights_, self.estimator_errors_ = np.array(betas), np.array(errors)
        self.sharpness_ = self._choose_sharpness(X, y)
        # END
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the label with the largest vote, for each row of X."""
        X = self._check_queries(X)
        # TASK: Let each tree vote with its weight beta, and return the winning labels.
        return self.classes_[self._votes(X).argmax(axis=1)]
        # END

    # HIDE
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the n x K class probabilities, columns in sorted label order."""
        votes = self._votes(self._check_queries(X))
        return softmax(self.sharpness_ * votes, axis=1) if self.estimators_ else votes

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """Yield what `predict` would return after the first tree, the second, and so on."""
        X = self._check_queries(X)
        if not self.estimators_:
            yield self.classes_[self._votes(X).argmax(axis=1)]
        table, votes = self.encoder_(X), np.zeros((len(X), len(self.classes_)))
        for t in range(len(self.estimators_)):
            self.add_votes(votes, table, slice(t, t + 1))
            yield self.classes_[votes.argmax(axis=1)]

    # A subclass changes the trees, and nothing else, by replacing the next three methods.

    def make_encoder(self, X: np.ndarray) -> Any:
        """Return the function that turns rows into the table which the trees read."""
        return Encoder(X)

    def grow_tree(self, table: Any, y: np.ndarray, weights: np.ndarray, rng: Any) -> tuple:
        """Return a tree fitted to the classes y (0..K-1), and its predictions for the table."""
        # Shallow trees need their best splits. Deep ones would all fit the rows alike, and
        # gain more from differing, so they choose among random cuts of half the columns.
        deep = self.maxTreeDepth > 5
        tree = ObliqueTree(
            max_depth=self.maxTreeDepth,
            splitter="random" if deep else "best",
            max_features=0.5 if deep else None,
            min_weight_fraction_leaf=0.5 / len(y) if deep else 0.0,
            random_state=rng.integers(2**31),
        )
        tree.encoder_ = self.encoder_
        tree.directions_ = draw_directions(table[1], y, weights, 20 if deep else 10, rng)
        tree.fit(tree.widen(table), y, weights)
        return tree, tree.vote(table)

    def add_votes(self, votes: np.ndarray, table: Any, rounds: slice) -> None:
        """Add to votes (n x K) the beta of each tree in `rounds`, at the class that it picks."""
        for tree, beta in zip(self.estimators_[rounds], self.estimator_weights_[rounds]):
            votes[np.arange(len(votes)), tree.vote(table)] += beta

    def _votes(self, X: np.ndarray) -> np.ndarray:
        if not self.estimators_:
            return np.tile(self.class_prior_, (len(X), 1))
        votes = np.zeros((len(X), len(self.classes_)))
        self.add_votes(votes, self.encoder_(X), slice(None))
        return votes

    def _choose_sharpness(self, X: np.ndarray, y: np.ndarray) -> float:
        return 1.0

    # END
    def _check_examples(self, X: Any, y: Any, sample_weight: Any) -> tuple:
        """Return the rows that have any weight, their labels, and weights that sum to 1."""
        check_scalar(self.numBoostingIters, "numBoostingIters", Integral, min_val=1)
        check_scalar(self.maxTreeDepth, "maxTreeDepth", Integral, min_val=1)
        X, y = validate_data(self, X, y, **ACCEPTED_INPUT)
        check_classification_targets(y)
        weights = _check_sample_weight(sample_weight, X, dtype=float, ensure_non_negative=True)
        if not weights.all():
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        return X, y, weights / weights.sum()

    def _check_queries(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **ACCEPTED_INPUT)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


ACCEPTED_INPUT = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}


# HIDE
class Encoder:
    """Turns rows into a pair: their ranks, for cuts on one column, and their z-scores.

    scikit-learn's trees round to 32 bits and ignore gaps under 1e-7. Ranks keep the order
    of a column's values, and keep them apart at any scale.
    """

    def __init__(self, X: np.ndarray) -> None:
        known = [column[~np.isnan(column)].astype(float) for column in X.T]
        known = [column if len(column) else np.zeros(1) for column in known]
        self.values = [np.unique(column) for column in known]
        self.mean = np.array([column.mean() for column in known])
        self.scale = np.array([column.std() if np.ptp(column) else np.inf for column in known])

    def __call__(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ranks = np.empty(X.shape, dtype=np.float32, order="F")
        for j, values in enumerate(self.values):
            ranks[:, j] = np.interp(X[:, j], values, np.arange(len(values)))
        ranks[np.isnan(X)] = np.nan
        return ranks, np.nan_to_num((X - self.mean) / self.scale).clip(-1e6, 1e6)


class ObliqueTree(DecisionTreeClassifier):
    """A tree that may cut along `directions_` (d x m) as well as along the d columns."""

    encoder_: Encoder
    directions_: np.ndarray

    def widen(self, table: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        ranks, z_scores = table
        return np.hstack([ranks, z_scores @ self.directions_], dtype=np.float32)

    def vote(self, table: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        return super().predict(self.widen(table), check_input=False)

    def predict(self, X: Any, check_input: bool = True) -> np.ndarray:
        """Return the tree's choice for each raw row, as a position in the booster's `classes_`."""
        return self.vote(self.encoder_(np.asarray(X, dtype=float)))


def draw_directions(Z: np.ndarray, y: np.ndarray, weights: np.ndarray, m: int, rng: Any) -> Any:
    """Return m directions (d x m), each of which parts two hard rows of different classes.

    A direction is Fisher's discriminant with two rows in place of two class means:
    (S + ridge I)^-1 (a - b), for the weighted covariance S within the classes. A random
    ridge lets the tree choose how far to trust S.
    """
    first = rng.choice(len(y), m, p=weights)
    second = [rng.choice(len(y), p=(p := weights * (y != y[a])) / p.sum()) for a in first]
    membership = (y == np.arange(y.max() + 1)[:, None]) * weights
    means = membership @ Z / membership.sum(axis=1, keepdims=True)
    within = (Z - means[y]) * np.sqrt(weights)[:, None]
    variances, axes = np.linalg.eigh(within.T @ within)
    ridge = 10 ** rng.uniform(-2.5, 1, m)
    return axes @ (axes.T @ (Z[first] - Z[second]).T / (variances[:, None] + ridge))


# END
