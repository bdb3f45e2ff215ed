"""Kernel machines that compute their kernel as one matrix."""

from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import euclidean_distances
from sklearn.metrics.pairwise import manhattan_distances
from sklearn.svm import SVC
from sklearn.utils import gen_batches


class KernelMachine(ClassifierMixin, BaseEstimator):
    """An SVM, or kernel ridge regression on the class indicators if C is None.

    The kernel is exp(-gamma * distance / mean distance), where the distance is squared
    Euclidean ("RBF"), Euclidean ("exponential") or Manhattan ("Laplacian"). Computing it
    as one matrix is several times faster than leaving it to the SVM, entry by entry.
    """

    def __init__(self, kernel: str = "RBF", gamma: float = 1.0, C: float | None = None) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.C = C

    def describe(self) -> str:
        if self.C is None:
            return f"{self.kernel} kernel ridge (gamma {self.gamma})"
        return f"{self.kernel} SVM (gamma {self.gamma}, C {self.C})"

    def fit(self, X: Any, y: np.ndarray) -> Self:
        self.rows_, self.classes_ = X, np.unique(y)
        gram = self._distances(X).astype(np.float32)  # ample for fitting, and twice as fast
        self.rate_ = self.gamma / float(gram.mean() or 1)
        np.exp(np.multiply(gram, -self.rate_, out=gram), out=gram)
        if self.C is not None:
            self.svm_ = SVC(C=self.C, kernel="precomputed", random_state=0).fit(gram, y)
            return self
        targets = (y[:, None] == self.classes_) - np.float32(1 / len(self.classes_))
        gram[np.diag_indices(len(y))] += 0.05 if self.kernel == "RBF" else 0.01
        factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
        self.coef_ = linalg.cho_solve(factor, targets, check_finite=False)  # (K + lambda I)^-1 Y
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        parts = []
        for batch in gen_batches(X.shape[0], 1000):
            gram = np.exp(-self.rate_ * self._distances(X[batch]))
            parts.append(gram @ self.coef_ if self.C is None else self.svm_.decision_function(gram))
        return np.concatenate(parts)

    def _distances(self, X: Any) -> np.ndarray:
        if self.kernel == "Laplacian":
            return manhattan_distances(X, self.rows_)
        return euclidean_distances(X, self.rows_, squared=self.kernel == "RBF")
