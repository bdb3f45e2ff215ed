"""Kernel machines that compute their kernel as one matrix."""

from typing import Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils import gen_batches

from classbook.search.arrays.export import kernel_steps
from classbook.search.arrays.steps import Chain, Kernel, LeastMargins, Matrix, Step, distances

# Each ridge is added to a kernel's diagonal. The last two kernels need less to stay well
# conditioned.
RIDGES = {"RBF": 0.05, "exponential": 0.01, "Laplacian": 0.01}
BATCH_ROWS = 1000  # The kernel of this many rows is held at a time.
# This share of the mean diagonal keeps a system solvable when two landmarks are equal.
JITTER = 1e-9


class KernelMachine(ClassifierMixin, BaseEstimator):
    """An SVM, or kernel ridge regression on the class indicators if C is None.

    The kernel is exp(-gamma * distance / mean distance), where the distance is squared
    Euclidean ("RBF"), Euclidean ("exponential") or Manhattan ("Laplacian"). Computing it
    as one matrix is several times faster than leaving it to the SVM, entry by entry.
    With `landmarks`, ridge regression measures distances to only that many of the rows.

    The SVM scores a class by its narrowest margin over another. One-against-one votes would
    be the same for sure rows as for doubtful ones, and so would blend poorly.
    """

    def __init__(
        self,
        kernel: str = "RBF",
        gamma: float = 1.0,
        C: float | None = None,
        landmarks: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.C = C
        self.landmarks = landmarks

    def describe(self) -> str:
        """Return its name on the leaderboard."""
        if self.C is not None:
            return f"{self.kernel} SVM (gamma {self.gamma}, C {self.C})"
        kind = "approximate " if self.landmarks else ""
        return f"{kind}{self.kernel} kernel ridge (gamma {self.gamma})"

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.rows_ = X
        self.classes_ = np.unique(y)
        if self.C is None and self.landmarks and len(y) > self.landmarks:
            self.rows_ = X[np.random.default_rng(0).permutation(len(y))[: self.landmarks]]
            self.coef_ = self._fit_landmarks(X, y)
        elif self.C is None:
            gram = self._gram()
            gram[np.diag_indices(len(y))] += RIDGES[self.kernel]
            self.coef_ = solve_symmetric(gram, self._targets(y))  # This is (K + lambda I)^-1 Y.
        else:
            self.svm_ = SVC(C=self.C, kernel="precomputed", random_state=0)
            self.svm_.fit(self._gram(), y)
        return self

    def decision_function(self, X: Matrix) -> np.ndarray:
        chain = Chain(self.as_steps())
        return np.concatenate([chain(X[batch]) for batch in gen_batches(X.shape[0], BATCH_ROWS)])

    def as_steps(self) -> list[Step]:
        """Return the fitted machine as plain arrays."""
        return kernel_steps(self, LeastMargins)

    def _gram(self) -> np.ndarray:
        """Set `rate_`, and return the Gram matrix of `rows_`."""
        rows = self.rows_.astype(np.float32)  # 32 bits are ample for fitting, and twice as fast.
        gram = distances(rows, rows, self.kernel).astype(np.float32, copy=False)
        self.rate_ = self.gamma / float(gram.mean() or 1)
        return np.exp(np.multiply(gram, -self.rate_, out=gram), out=gram)

    def _targets(self, y: np.ndarray) -> np.ndarray:
        """Return the labels as n x K indicators, less their mean."""
        return (y[:, None] == self.classes_) - np.float32(1 / len(self.classes_))

    def _fit_landmarks(self, X: Matrix, y: np.ndarray) -> np.ndarray:
        self.rate_ = self.gamma / float(distances(self.rows_, self.rows_, self.kernel).mean() or 1)
        kernel = Kernel(self.kernel, self.rate_, self.rows_)
        return solve_symmetric(*normal_equations(kernel, X, self._targets(y), RIDGES[self.kernel]))


def normal_equations(
    kernel: Kernel, X: Matrix, targets: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return K'K + ridge G, and K'Y. K is rows x landmarks, and G is the landmarks' Gram matrix."""
    left = ridge * kernel(kernel.rows).astype(float, copy=False)
    right = np.zeros((len(left), targets.shape[1]))
    for batch in gen_batches(len(targets), BATCH_ROWS):
        K = kernel(X[batch])
        left += K.T @ K
        right += K.T @ targets[batch]
    left[np.diag_indices(len(left))] += JITTER * left.diagonal().mean()
    return left, right


def solve_symmetric(symmetric: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve a positive definite system by Cholesky's method. The matrix is overwritten."""
    factor = linalg.cho_factor(symmetric.T, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, right, check_finite=False)
