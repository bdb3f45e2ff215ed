# Wrong from: probabilities
# Right: self.log_lik_ = np.log(smoothed) - np.log(smoothed.sum(axis=1))[:, None]
import numpy as np
import scipy.sparse as sp
from scipy.special import logsumexp


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.labels_ = None

    @staticmethod
    def _matrix(X):
        return sp.csr_array(X if sp.issparse(X) else np.atleast_2d(X), dtype=float)

    def _accumulate(self, X, y):
        X, y = self._matrix(X), np.atleast_1d(y)
        if self.labels_ is None:
            self.labels_ = y[:0]
            self.class_count_ = np.zeros(0)
            self.feature_count_ = np.zeros((0, X.shape[1]))
        for label in np.unique(y):
            k = np.searchsorted(self.labels_, label)
            if label not in self.labels_:
                self.labels_ = np.union1d(self.labels_, [label])
                self.class_count_ = np.insert(self.class_count_, k, 0)
                self.feature_count_ = np.insert(self.feature_count_, k, 0, axis=0)
            members = np.flatnonzero(y == label)
            self.class_count_[k] += members.size
            self.feature_count_[k] += X[members].sum(axis=0)

        smoothed = self.feature_count_ + float(self.useLaplaceSmoothing)
        with np.errstate(divide="ignore"):
            self.log_lik_ = np.log(smoothed) - np.log(smoothed.sum(axis=0))[None, :]  # here
        self.log_prior_ = np.log(self.class_count_ / self.class_count_.sum())
        return self

    def fit(self, X, y):
        self.labels_ = None
        return self._accumulate(X, y)

    def _joint(self, X):
        # a sparse product skips the zeros, so 0 * log(0) never happens
        return self._matrix(X) @ self.log_lik_.T + self.log_prior_

    def predictProbs(self, X):
        joint = self._joint(X)
        return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))

    def predict(self, X):
        return self.labels_[np.argmax(self._joint(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        return self._accumulate(X, y)
