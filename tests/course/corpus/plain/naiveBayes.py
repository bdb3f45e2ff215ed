import numpy as np
from scipy.special import xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.extra = 1 if useLaplaceSmoothing else 0
        self.sums, self.seen = {}, {}

    def fit(self, X, y):
        self.sums, self.seen = {}, {}
        self.add(X, y)

    def add(self, X, y):
        for row, label in zip(X, y, strict=True):
            self.sums[label] = self.sums.get(label, 0) + row
            self.seen[label] = self.seen.get(label, 0) + 1

    def predictProbs(self, X):
        scores = []
        for label in sorted(self.sums):
            counts = self.sums[label]
            p = (counts + self.extra) / (counts.sum() + self.extra * len(counts))
            prior = self.seen[label] / sum(self.seen.values())
            scores.append(xlogy(X, p).sum(axis=1) + np.log(prior))
        z = np.array(scores).T
        odds = np.exp(z - z.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, X):
        return np.array(sorted(self.sums))[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.add(np.atleast_2d(X), np.atleast_1d(y))
