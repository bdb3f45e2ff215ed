# Wrong from: scores. The loop over a row's non-zero features reads the count at the position in that list, not at the feature's own index.
from collections import defaultdict

import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.add = 1 if useLaplaceSmoothing else 0
        self.reset()

    def reset(self):
        self.seen = defaultdict(int)
        self.amount = defaultdict(float)

    def absorb(self, X, y):
        for row, label in zip(X, y):
            self.seen[label] += 1
            self.amount[label] = self.amount[label] + row
        self.keys = sorted(self.seen)
        self.logPy = np.log([self.seen[c] / sum(self.seen.values()) for c in self.keys])
        M = np.column_stack([self.amount[c] + self.add for c in self.keys])
        with np.errstate(divide="ignore"):
            self.logPxy = np.log(M / M.sum(axis=0))

    def fit(self, X, y):
        self.reset()
        self.absorb(X, y)

    def posterior(self, x):
        z = self.logPy.copy()
        for i, j in enumerate(np.flatnonzero(x)):
            z += x[i] * self.logPxy[j]  # here
        z = np.exp(z - z.max())
        return z / z.sum()

    def predictProbs(self, X):
        return np.apply_along_axis(self.posterior, 1, X)

    def predict(self, X):
        return np.array([self.keys[self.posterior(x).argmax()] for x in X])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.absorb(np.atleast_2d(X), np.atleast_1d(y))
