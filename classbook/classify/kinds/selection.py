"""Keeping the most informative features of a wide sparse matrix."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from decision_tree import calculate_information_gain


def best_features(X: sparse.csr_array, y: np.ndarray, count: int, always: int = 0) -> np.ndarray:
    """Return the first `always` columns, and the `count` others whose presence tells most."""
    if X.shape[1] <= always + count:
        return np.arange(X.shape[1])
    gain = calculate_information_gain(X[:, always:].T, y)
    return np.r_[:always, always + np.sort(np.argsort(-gain, kind="stable")[:count])]


class DenseSelection(TransformerMixin, BaseEstimator):
    """`best_features` as a pipeline step, for learners that need a dense table."""

    def __init__(self, count: int, always: int) -> None:
        self.count = count
        self.always = always

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self:
        self.kept_ = best_features(X, y, self.count, self.always)
        return self

    def transform(self, X: sparse.csr_array) -> np.ndarray:
        return X[:, self.kept_].toarray()
