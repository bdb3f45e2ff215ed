"""AdaBoost-SAMME over scikit-learn's decision trees (hw3, section 1.1).

Rows are examples, and missing values are NaN.

    >>> BoostedDT(10, 1).fit([[1], [2], [3], [4]], list("aabb")).predict([[0], [5]])
    array(['a', 'b'], dtype='<U1')
"""
# HIDE
# The loop is the textbook one. What accuracy it has over the textbook comes from how each
# tree is grown: see `grow_tree`, and the three helpers at the end of the file.
# END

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
from sklearn.utils.parallel import _get_threadpool_controller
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
            error = (weights * wrong).sum() or 0.5 / (len(y) + 1)
            if error > 1 - 1 / K - 1e-9:
                break  # no better than guessing: beta is 0, so the weights would stay as they are
            beta = (np.log((1 - error) / error) + np.log(K - 1)) / 2
            weights = weights * np.exp([-beta, beta]).take(wrong)
            weights /= weights.sum()
            np.maximum(weights, 2.0**-52, out=weights)  # any less would be lost in rounding
            self.estimators_.append(tree)
            betas.append(beta)
            errors.append(error)
            found_a_split = found_a_split or predicted.min() < predicted.max()

        if K > 1 and not found_a_split:
            warnings.warn("No tree beats chance: predicting the majority class.", stacklevel=2)
            self.estimators_, betas, errors = [], [], []
        self.estimator_weights_, self.estimator_errors_ = np.array(betas), np.array(errors)
        self.sharpness_ = self._choose_sharpness(X[:: 1 + len(X) // 500])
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
        tree = ObliqueTree(max_depth=self.maxTreeDepth, random_state=rng.integers(2**31))
        tree.encoder_ = self.encoder_
        # Threads slow these small products down, and could change how their sums round.
        with _get_threadpool_controller().limit(limits=1, user_api="blas"):
            tree.discriminants_ = Discriminants(table[1], y, weights, rng)
            wide = tree.widen(table)
        # Strong trees would all fit the rows alike, and gain more from differing: they choose
        # among a few random cuts. Where that leaves a tree weak, it is regrown with the best cuts.
        share = min(1.0, 3 / self.maxTreeDepth)  # of the columns; a deep tree has many chances
        for cuts, columns, leaf in (("random", 0.6, 1 / (len(y) + 1)), ("best", share, 0.0)):
            tree.set_params(splitter=cuts, max_features=columns, min_weight_fraction_leaf=leaf)
            predicted = tree.fit(wide, y, weights).vote(wide)
            if (weights * (predicted != y)).sum() < (0.3 if self.maxTreeDepth > 1 else 0):
                break
        return tree, predicted

    def add_votes(self, votes: np.ndarray, table: Any, rounds: slice) -> None:
        """Add to votes (n x K) the beta of each tree in `rounds`, at the class that it picks."""
        for tree, beta in zip(
            self.estimators_[rounds], self.estimator_weights_[rounds], strict=True
        ):
            votes[np.arange(len(votes)), tree.vote(tree.widen(table))] += beta

    def _votes(self, X: np.ndarray) -> np.ndarray:
        if not self.estimators_:
            return np.tile(self.class_prior_, (len(X), 1))
        votes = np.zeros((len(X), len(self.classes_)))
        self.add_votes(votes, self.encoder_(X), slice(None))
        return votes

    def _choose_sharpness(self, X: np.ndarray) -> float:
        """Return the factor that turns votes into log probabilities.

        SAMME's own factor, 2, makes every row certain, and so would one fitted to labels that
        the trees have memorised. This is a rule of thumb for the log odds of a typical winning
        lead: they stay low if the trees are weak, or if the leads vary widely.
        """
        if not self.estimators_:
            return 1.0
        second, first = np.sort(self._votes(X), axis=1)[:, -2:].T
        lead = first - second + 1e-9
        strength = 4 * np.average(self.estimator_weights_, weights=self.estimator_weights_)
        steadiness = max(2, 1.75 * lead.mean() / (lead.std() + 1e-12))
        return float(min(strength, steadiness, 4 + np.log(len(self.classes_))) / lead.mean())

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


class Discriminants:
    """A few features for one tree, each made to part two hard rows of different classes.

    Linear ones are Fisher's discriminant with the two rows in place of two class means:
    (S + ridge I)^-1 (a - b), for the weighted covariance S within the classes. Quadratic
    ones are the Mahalanobis distances to the two rows' classes, and their difference.
    """

    LINEAR, QUADRATIC, COLUMNS = 20, 2, 40

    def __init__(self, Z: np.ndarray, y: np.ndarray, weights: np.ndarray, rng: Any) -> None:
        self.columns = rng.permutation(Z.shape[1])[: self.COLUMNS]  # bounds the cost of S
        Z = Z[:, self.columns]
        n, d = Z.shape
        a = rng.choice(n, self.LINEAR, p=weights)
        rivals = (weights * (y != y[a, None])).cumsum(axis=1)
        b = (rivals <= rng.random((self.LINEAR, 1)) * rivals[:, -1:]).argmin(axis=1)

        membership = (y == np.arange(y.max() + 1)[:, None]) * weights
        shares = membership.sum(axis=1)
        means = membership @ Z / shares[:, None]
        within = (Z - means[y]) * np.sqrt(weights)[:, None]
        S, identity = within.T @ within, np.eye(d)
        # The ridge is random, so that the tree can choose how far to trust S.
        ridges = 10 ** rng.uniform(-2.5, 1, (self.LINEAR, 1, 1)) + 10 * d / n
        self.directions = np.linalg.solve(S + ridges * identity, (Z[a] - Z[b])[..., None])[..., 0]

        classes, covariances = y[np.r_[a[: self.QUADRATIC], b[: self.QUADRATIC]]], []
        for k in classes:
            # The fewer its effective rows per column, the more a class leans on S and a ridge.
            own, doubt = within[y == k], d * ((membership[k] / shares[k]) ** 2).sum()
            blend = min(1, doubt) * S + max(0, 1 - doubt) * own.T @ own / shares[k]
            covariances.append(blend + (0.001 + 0.1 * doubt**2) * identity)
        self.centres, self.whiteners = (
            means[classes],
            np.linalg.inv(np.linalg.cholesky(covariances)),
        )

    def __call__(self, Z: np.ndarray) -> np.ndarray:
        """Return the features, with a column for each row of Z."""
        Z = Z.T[self.columns]
        white = self.whiteners @ Z - self.whiteners @ self.centres[..., None]
        to_a, to_b = np.split(np.einsum("kdn,kdn->kn", white, white), 2)
        return np.vstack([self.directions @ Z, to_a, to_b, to_a - to_b])


class ObliqueTree(DecisionTreeClassifier):
    """A tree that may cut on its discriminants as well as on the table's own columns."""

    encoder_: Encoder
    discriminants_: Discriminants

    def widen(self, table: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        ranks, z_scores = table
        return np.vstack([ranks.T, self.discriminants_(z_scores)], dtype=np.float32).T

    def vote(self, wide: np.ndarray) -> np.ndarray:
        return super().predict(wide, check_input=False)

    def predict(self, X: Any, check_input: bool = True) -> np.ndarray:
        """Return the tree's choice for each raw row, as a position in the booster's `classes_`."""
        return self.vote(self.widen(self.encoder_(np.asarray(X, dtype=float))))


# END
