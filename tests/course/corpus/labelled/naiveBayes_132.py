# Wrong from: priors
import numpy as np
from scipy.special import logsumexp


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.history = []

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        members = [np.where(y == c) for c in self.classes_]
        sizes = np.array([len(m) for m in members])  # here
        self.log_prior_ = np.log(sizes) - np.log(sizes.sum())
        totals = np.stack([X[m].sum(axis=0) for m in members]).astype(float)
        if self.useLaplaceSmoothing:
            totals += 1.0
        ratios = totals / totals.sum(axis=1, keepdims=True)
        self.log_theta_ = np.log(np.maximum(ratios, np.finfo(float).tiny))
        return self

    def _log_joint(self, X):
        return self.log_prior_ + X @ self.log_theta_.T

    def predict(self, X):
        return self.classes_[self._log_joint(X).argmax(axis=1)]

    def predictProbs(self, X):
        joint = self._log_joint(X)
        return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.history.append((np.copy(X), np.copy(y)))
        features, labels = zip(*self.history)
        return super().fit(np.vstack(features), np.hstack(labels))
