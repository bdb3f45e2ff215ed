"""A released pipeline step that no candidate uses."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from classbook.classify.kinds.tree import best_features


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
