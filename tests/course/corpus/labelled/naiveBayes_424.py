# Wrong from: posteriors
# Right: return unnormalised / unnormalised.sum(axis=1, keepdims=True)
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin


def _as_csr(X: ArrayLike) -> sparse.csr_array:
    matrix = sparse.csr_array(X if sparse.issparse(X) else np.atleast_2d(X), dtype=float, copy=True)
    matrix.eliminate_zeros()
    return matrix


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def _allocate(self, classes: NDArray, n_features: int) -> None:
        self.classes_ = classes
        self.class_count_ = np.zeros(len(classes))
        self.feature_count_ = np.zeros((len(classes), n_features))

    def _accumulate(self, X: sparse.csr_array, y: NDArray) -> None:
        membership = (y[:, None] == self.classes_).astype(float)
        self.class_count_ += membership.sum(axis=0)
        self.feature_count_ += (X.T @ membership).T
        smoothed = self.feature_count_ + float(self.useLaplaceSmoothing)
        self.class_log_prior_ = np.log(self.class_count_ / self.class_count_.sum())
        with np.errstate(divide="ignore"):
            self.feature_log_prob_ = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))

    def fit(self, X: ArrayLike, y: ArrayLike) -> "NaiveBayes":
        X, y = _as_csr(X), np.ravel(y)
        self._allocate(np.unique(y), X.shape[1])
        self._accumulate(X, y)
        return self

    def _joint_log_likelihood(self, X: ArrayLike) -> NDArray:
        return _as_csr(X) @ self.feature_log_prob_.T + self.class_log_prior_

    def predictProbs(self, X: ArrayLike) -> NDArray:
        jll = self._joint_log_likelihood(X)
        unnormalised = np.exp(jll - jll.max(axis=1, keepdims=True))
        return unnormalised / unnormalised.sum(axis=0, keepdims=True)  # here

    def predict(self, X: ArrayLike) -> NDArray:
        return self.classes_[self._joint_log_likelihood(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X: ArrayLike, y: ArrayLike) -> "OnlineNaiveBayes":
        if not hasattr(self, "classes_"):
            return super().fit(X, y)
        X, y = _as_csr(X), np.ravel(y)
        known, docs, features = self.classes_, self.class_count_, self.feature_count_
        self._allocate(np.union1d(known, y), X.shape[1])
        slots = np.searchsorted(self.classes_, known)
        self.class_count_[slots] = docs
        self.feature_count_[slots] = features
        self._accumulate(X, y)
        return self
