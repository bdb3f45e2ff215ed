# Wrong from: posteriors. The softmax subtracts the maximum of the whole matrix instead of each row's, so long documents become 0/0.
from collections import Counter, defaultdict

import numpy as np


def normalise(z):
    shifted = np.exp(z - np.max(z))  # here
    return shifted / shifted.sum(axis=1).reshape(-1, 1)


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smoothing = useLaplaceSmoothing
        self.label_counts, self.feature_counts = Counter(), defaultdict(float)

    def fit(self, X, y):
        self.__init__(self.smoothing)
        self.count(X, y)

    def count(self, X, y):
        self.label_counts.update(y)
        for x, c in zip(X, y):
            self.feature_counts[c] = self.feature_counts[c] + x
        self.order = sorted(self.label_counts)

    def log_joint(self, X):
        N = np.array([self.feature_counts[c] for c in self.order]).T + (1 if self.smoothing else 0)
        m = np.array([self.label_counts[c] for c in self.order])
        z = X.dot(np.log(N / N.sum(axis=0) + (N == 0))) + np.log(m / m.sum())
        return np.where((X > 0).dot(N == 0), -np.inf, z)

    def predict(self, X):
        return np.take(self.order, self.log_joint(X).argmax(axis=1))

    def predictProbs(self, X):
        return normalise(self.log_joint(X))


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.count(np.atleast_2d(X), np.atleast_1d(y))
