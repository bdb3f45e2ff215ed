# Wrong from: priors. A label's row count starts at 1 when it is first seen and is then also incremented, so every class has one row too many.
import math

import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = useLaplaceSmoothing
        self.stats = {}

    def learn(self, row, label):
        if label not in self.stats:
            self.stats[label] = {"docs": 1, "feats": np.zeros(len(row))}  # here
        self.stats[label]["docs"] += 1
        self.stats[label]["feats"] += row

    def fit(self, X, y):
        self.stats = {}
        for i in range(len(y)):
            self.learn(X[i], y[i])

    def score(self, row, label):
        feats = self.stats[label]["feats"] + (1 if self.smooth else 0)
        total = math.log(self.stats[label]["docs"] / sum(s["docs"] for s in self.stats.values()))
        used = row > 0
        if (feats[used] == 0).any():
            return -math.inf
        return total + row[used].dot(np.log(feats[used] / feats.sum()))

    def predictProbs(self, X):
        result = []
        for row in X:
            z = np.array([self.score(row, label) for label in sorted(self.stats)])
            top = np.exp(z - max(z))
            result.append(top / sum(top))
        return np.array(result)

    def predict(self, X):
        return np.array(sorted(self.stats))[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        for row, label in zip(np.atleast_2d(X), np.atleast_1d(y)):
            self.learn(row, label)
