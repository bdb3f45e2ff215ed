# Wrong from: priors. The rows are counted by += on a repeated index, which adds only 1 for each class in a call.
import numpy as np
from scipy.special import softmax, xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.k = 1.0 if useLaplaceSmoothing else 0.0
        self.classes = None

    def _add(self, X, y):
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        if self.classes is None:
            self.classes, self.rows, self.N = y[:0], np.zeros(0), np.zeros((0, X.shape[1]))
        for c in np.setdiff1d(y, self.classes):
            at = np.searchsorted(self.classes, c)
            self.classes = np.insert(self.classes, at, c)
            self.rows = np.insert(self.rows, at, 0)
            self.N = np.insert(self.N, at, 0, axis=0)
        idx = np.searchsorted(self.classes, y)
        self.rows[idx] += 1  # here
        np.add.at(self.N, idx, X)
        self.prior = self.rows / self.rows.sum()
        self.p = (self.N + self.k) / (self.N + self.k).sum(axis=1, keepdims=True)

    def fit(self, X, y):
        self.classes = None
        self._add(X, y)

    def predictProbs(self, X):
        z = xlogy(X[:, None, :], self.p[None]).sum(axis=2) + np.log(self.prior)
        return softmax(z, axis=1)

    def predict(self, X):
        return self.classes[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self._add(X, y)
