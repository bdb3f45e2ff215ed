# Wrong from: probabilities
# Right: self.theta = (self.counts + 1) / (totals + d)
import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, ClassifierMixin


def to_array(X):
    if sparse.issparse(X):
        X = X.toarray()
    return np.atleast_2d(np.array(X, dtype=float))


class NaiveBayes(ClassifierMixin, BaseEstimator):

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        X = to_array(X)
        y = np.ravel(y)
        n, d = X.shape
        self.classes = np.unique(y)
        K = len(self.classes)
        self.priors = np.zeros(K)
        self.counts = np.zeros((K, d))
        for k in range(K):
            rows = X[y == self.classes[k]]
            self.priors[k] = len(rows) / n
            self.counts[k] = rows.sum(axis=0)
        totals = self.counts.sum(axis=1, keepdims=True)
        if self.useLaplaceSmoothing:
            self.theta = (self.counts + 1) / (totals + K)  # here
        else:
            self.theta = self.counts / totals
        return self

    def predictProbs(self, X):
        X = to_array(X)
        z = np.zeros((X.shape[0], len(self.classes)))
        for k in range(len(self.classes)):
            z[:, k] = np.log(self.priors[k]) + xlogy(X, self.theta[k]).sum(axis=1)
        z = z - z.max(axis=1, keepdims=True)
        probs = np.exp(z)
        return probs / probs.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        # keep everything we have seen and retrain
        if hasattr(self, "seenX"):
            self.seenX = np.vstack([self.seenX, to_array(X)])
            self.seenY = np.concatenate([self.seenY, np.ravel(y)])
        else:
            self.seenX = to_array(X)
            self.seenY = np.array(y).ravel()
        return super().fit(self.seenX, self.seenY)
