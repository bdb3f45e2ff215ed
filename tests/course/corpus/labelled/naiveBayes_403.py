# Wrong from: posteriors
# Right: return unnorm / np.sum(unnorm, axis=1, keepdims=True)
import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin


def _csr(X):
    return sp.csr_array(X if sp.issparse(X) else np.atleast_2d(X), dtype=float)


def _softmax(z):
    unnorm = np.exp(z - np.max(z, axis=1, keepdims=True))
    return unnorm / np.sum(unnorm)  # here


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def _refresh(self):
        smoothed = self.feature_count_ + int(self.useLaplaceSmoothing)
        with np.errstate(divide="ignore"):
            self.feature_log_prob_ = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        self.class_log_prior_ = np.log(self.class_count_ / self.class_count_.sum())
        return self

    def fit(self, X: ArrayLike, y: ArrayLike) -> "NaiveBayes":
        y = np.ravel(y)
        self.classes_ = np.unique(y)
        Y = (y[:, None] == self.classes_).astype(float)
        self.class_count_ = Y.sum(axis=0)
        self.feature_count_ = Y.T @ _csr(X)
        return self._refresh()

    def predictProbs(self, X: ArrayLike) -> NDArray:
        # sparse product skips the zeros, so 0 * -inf never comes up
        jll = _csr(X) @ self.feature_log_prob_.T + self.class_log_prior_
        return _softmax(jll)

    def predict(self, X: ArrayLike) -> NDArray:
        return self.classes_[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X: ArrayLike, y: ArrayLike) -> "OnlineNaiveBayes":
        if not hasattr(self, "classes_"):
            return super().fit(X, y)
        y = np.ravel(y)
        merged = np.union1d(self.classes_, y)
        Y = (y[:, None] == merged).astype(float)
        class_count, feature_count = Y.sum(axis=0), Y.T @ _csr(X)
        old = np.searchsorted(merged, self.classes_)
        class_count[old] += self.class_count_
        feature_count[old] += self.feature_count_
        self.classes_, self.class_count_, self.feature_count_ = merged, class_count, feature_count
        return self._refresh()
