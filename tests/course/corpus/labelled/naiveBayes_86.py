# Wrong from: scores. The guard for absent features keeps only amounts of at least 1, so fractions under 1 are left out of the score.
from collections import Counter, defaultdict

import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.reset()

    def reset(self):
        self.labelCounts = Counter()
        self.featureCounts = defaultdict(float)

    def learn(self, X, y):
        for i in range(len(y)):
            self.labelCounts[y[i]] += 1
            self.featureCounts[y[i]] = self.featureCounts[y[i]] + X[i]
        self.classes = sorted(self.labelCounts)
        counts = np.array([self.labelCounts[c] for c in self.classes])
        self.logPriors = np.log(counts) - np.log(counts.sum())
        N = np.array([self.featureCounts[c] for c in self.classes])
        if self.useLaplaceSmoothing:
            N = N + 1
        with np.errstate(divide="ignore"):
            self.logCond = np.log(N) - np.log(N.sum(axis=1)).reshape(-1, 1)

    def fit(self, X, y):
        self.reset()
        self.learn(X, y)

    def rowScores(self, x):
        present = x >= 1  # here
        return self.logPriors + (self.logCond[:, present] * x[present]).sum(axis=1)

    def predict(self, X):
        return np.array([self.classes[np.argmax(self.rowScores(x))] for x in X])

    def predictProbs(self, X):
        result = [np.exp(z - max(z)) for z in map(self.rowScores, X)]
        return np.array([r / r.sum() for r in result])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if np.ndim(X) == 1:
            X, y = [X], [y]
        self.learn(X, y)
