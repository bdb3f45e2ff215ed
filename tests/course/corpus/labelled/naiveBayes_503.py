# Wrong from: posteriors
# Right: return expz / np.sum(expz, axis=1, keepdims=True)
"""Multinomial naive Bayes, batch and online."""
import numpy as np


def softmax(z):
    shifted = z - np.max(z, axis=1, keepdims=True)
    expz = np.exp(shifted)
    return expz / np.sum(expz, axis=0, keepdims=True)  # here


def safe_log(p):
    return np.log(np.clip(p, 1e-300, None))


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.alpha = float(useLaplaceSmoothing)
        self.labels_ = None

    def fit(self, X, y):
        X, y = np.atleast_2d(X), np.ravel(y)
        if self.labels_ is None:
            self.labels_ = np.empty(0, dtype=int)
            self.class_count_ = np.empty(0)
            self.feature_count_ = np.empty((0, X.shape[1]))
        for new in np.setdiff1d(y, self.labels_):
            at = np.searchsorted(self.labels_, new)
            self.labels_ = np.insert(self.labels_, at, new)
            self.class_count_ = np.insert(self.class_count_, at, 0)
            self.feature_count_ = np.insert(self.feature_count_, at, 0, axis=0)
        onehot = (self.labels_[:, None] == y).astype(float)
        self.class_count_ += onehot.sum(axis=1)
        self.feature_count_ += onehot @ X
        self.prior_ = self.class_count_ / self.class_count_.sum()
        smoothed = self.feature_count_ + self.alpha
        totals = smoothed.sum(axis=1, keepdims=True)
        self.cond_ = smoothed / np.where(totals > 0, totals, 1)
        return self

    def predictProbs(self, X):
        X = np.atleast_2d(X)
        joint = X @ safe_log(self.cond_).T + safe_log(self.prior_)
        return softmax(joint)

    def predict(self, X):
        return self.labels_[self.predictProbs(X).argmax(axis=1)]


class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.labels_ = None
        return super().fit(X, y)
