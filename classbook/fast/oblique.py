"""BoostedDT's loop over trees that may also cut at a slant, or along a curve."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import ThreadpoolController

from classbook.fast.tuned import TunedBoostedDT

THREADS = ThreadpoolController()


class ObliqueBoostedDT(TunedBoostedDT):
    """AdaBoost-SAMME whose trees are each offered a few discriminants beside the columns."""

    def make_encoder(self, X: np.ndarray) -> Any:
        """Return the function that turns rows into the table which the trees read."""
        return Encoder(X)

    def grow_tree(self, table: Any, y: np.ndarray, weights: np.ndarray, rng: Any) -> tuple:
        """Return a tree fitted to the classes y (0..K-1), and its predictions for the table."""
        tree = ObliqueTree(max_depth=self.maxTreeDepth, random_state=rng.integers(2**31))
        tree.encoder_ = self.encoder_
        # Threads slow these small products down, and could change how their sums round.
        with THREADS.limit(limits=1, user_api="blas"):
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
