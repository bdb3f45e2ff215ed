# Wrong from: posteriors
from collections import Counter

import numpy as np
from scipy.special import logsumexp


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing
        self.reset()

    def reset(self):
        self.freq = Counter()
        self.sums = {}
        self.n = 0

    def fit(self, X, y):
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        self.n += len(y)
        self.freq.update(y)
        for c in np.unique(y):
            self.sums[c] = self.sums.get(c, 0) + X[y == c].sum(axis=0)
        self.order = np.array(sorted(self.sums))
        self.log_prior = np.log([self.freq[c] / self.n for c in self.order])
        table = np.array([self.sums[c] for c in self.order], dtype=float)
        if self.laplace:
            table = table + 1
        theta = table / table.sum(axis=1, keepdims=True)
        self.log_theta = np.log(np.maximum(theta, 1e-300))

    def _scores(self, X):
        return X @ self.log_theta.T + self.log_prior

    def predictProbs(self, X):
        s = self._scores(X)
        return np.exp(s - logsumexp(s))  # here

    def predict(self, X):
        return self.order[np.argmax(self._scores(X), axis=1)]


class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.reset()
        super().fit(X, y)
