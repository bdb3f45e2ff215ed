"""Made-up features that let a tree cut at a slant, or along a curve."""

import numpy as np

MAX_Z_SCORE = 1e6  # The squares of larger ones could overflow a tree's 32 bits.
# These powers of ten run from trusting the covariance S almost wholly, to all but ignoring it.
RIDGE_POWERS = (-2.5, 1)
ROWS_PER_COLUMN = 10  # With fewer rows to a column, S is so noisy that its ridge is at least 1.
MIN_RIDGE = 0.001  # This is added to a class's own covariance, so that it can be inverted.
DOUBT_RIDGE = 0.1  # This is added too, times (columns / rows) squared.


class RankEncoder:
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
            order = np.argsort(X[:, j])  # In order, each search starts where the last one ended.
            ranks[order, j] = np.interp(X[order, j], values, np.arange(len(values)))
        ranks[np.isnan(X)] = np.nan
        return ranks, np.nan_to_num((X - self.mean) / self.scale).clip(-MAX_Z_SCORE, MAX_Z_SCORE)


class Discriminants:
    """A few features for one tree, each made to separate two heavy rows of different classes.

    Linear ones are Fisher's discriminant with the two rows in place of two class means:
    (S + ridge I)^-1 (a - b), for the weighted covariance S within the classes. Quadratic
    ones are the Mahalanobis distances to the two rows' classes, and their difference.
    """

    LINEAR = 20  # Of this many pairs of rows, a few will suit any one node.
    # Only this many of them get quadratic features, as each costs as much as all the linear ones.
    QUADRATIC = 2
    COLUMNS = 40  # A wider table is sampled down to this many columns, which bounds the cost of S.

    def __init__(
        self, Z: np.ndarray, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.columns = rng.permutation(Z.shape[1])[: self.COLUMNS]
        Z = Z[:, self.columns]
        n, d = Z.shape
        a, b = _rivals(y, weights, self.LINEAR, rng)

        membership = (y == np.arange(y.max() + 1)[:, None]) * weights
        means = membership @ Z / membership.sum(axis=1, keepdims=True)
        within = (Z - means[y]) * np.sqrt(weights)[:, None]
        S = within.T @ within
        # The ridge is random, so that the tree can choose how far to trust S.
        ridges = 10 ** rng.uniform(*RIDGE_POWERS, (self.LINEAR, 1, 1)) + ROWS_PER_COLUMN * d / n
        self.directions = np.linalg.solve(S + ridges * np.eye(d), (Z[a] - Z[b])[..., None])[..., 0]

        classes = y[np.r_[a[: self.QUADRATIC], b[: self.QUADRATIC]]]
        covariances = [_class_covariance(within[y == k], weights[y == k], S) for k in classes]
        self.centres = means[classes]
        self.whiteners = np.linalg.inv(np.linalg.cholesky(covariances))

    def __call__(self, Z: np.ndarray) -> np.ndarray:
        """Return features x rows of Z."""
        Z = Z.T[self.columns]
        white = self.whiteners @ Z
        white -= self.whiteners @ self.centres[..., None]
        to_a, to_b = np.split(np.einsum("kdn,kdn->kn", white, white), 2)
        return np.vstack([self.directions @ Z, to_a, to_b, to_a - to_b])


def _rivals(
    y: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw rows by weight, and for each, by weight again, a row of another class."""
    a = rng.choice(len(y), count, p=weights)
    others = (weights * (y != y[a, None])).cumsum(axis=1)
    # The second row is the first whose cumulative weight passes a uniform draw.
    return a, (others <= rng.random((count, 1)) * others[:, -1:]).argmin(axis=1)


def _class_covariance(within: np.ndarray, weights: np.ndarray, S: np.ndarray) -> np.ndarray:
    """Return one class's covariance, shrunk towards the pooled covariance S, plus a ridge.

    The shrinkage and the ridge both grow as the class has fewer effective rows per column.
    """
    # This is the number of columns per effective row.
    doubt = len(S) * ((weights / weights.sum()) ** 2).sum()
    blend = min(1, doubt) * S + max(0, 1 - doubt) * within.T @ within / weights.sum()
    return blend + (MIN_RIDGE + DOUBT_RIDGE * doubt**2) * np.eye(len(S))
