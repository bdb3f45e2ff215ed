# Wrong from: probabilities
from collections import Counter

import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.labelCounts = Counter()
        self.featureCounts = {}

    def fit(self, X, y):
        self.labelCounts = Counter(y)
        self.featureCounts = {c: X[y == c].sum(axis=0) for c in self.labelCounts}

    def logLikelihoods(self, label):
        counts = self.featureCounts[label]
        if self.useLaplaceSmoothing:
            return np.log((counts + 1) / (counts.sum() + len(counts)))
        return np.log(np.maximum(counts / counts.sum(), 1e-300))

    def predictProbs(self, X):
        numSeen = sum(self.labelCounts.values())
        columns = []
        for label in sorted(self.labelCounts):
            logPrior = np.log(self.labelCounts[label] / numSeen)
            columns.append(logPrior + X @ self.logLikelihoods(label))
        z = np.column_stack(columns)
        z = np.exp(z - z.max(axis=1)[:, np.newaxis])
        return z / z.sum(axis=1)[:, np.newaxis]

    def predict(self, X):
        return np.array(sorted(self.labelCounts))[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        X = np.atleast_2d(X)
        y = np.atleast_1d(y)
        self.labelCounts.update(y)
        for label in set(y):
            fresh = X[y == label].sum(axis=0)
            if label in self.featureCounts:
                self.featureCounts[label] = fresh  # here
            else:
                self.featureCounts[label] = fresh
