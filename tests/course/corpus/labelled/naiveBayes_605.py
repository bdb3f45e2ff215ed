# Wrong from: probabilities
# Right: self.words[label][j] += amount
"""Multinomial NB with dictionaries keyed by the label."""
import math

import numpy as np


def to_rows(X):
    if hasattr(X, "toarray"):
        X = X.toarray()
    return np.array(X, dtype=float, ndmin=2).tolist()


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.docs = {}
        self.words = {}

    def learn(self, X, y):
        for row, label in zip(to_rows(X), np.ravel(y).tolist()):
            if label not in self.docs:
                self.docs[label] = 0
                self.words[label] = [0.0] * len(row)
            self.docs[label] += 1
            for j, amount in enumerate(row):
                self.words[label][j] += amount > 0  # here
        return self

    def fit(self, X, y):
        self.docs = {}
        self.words = {}
        return self.learn(X, y)

    def log_score(self, row, label):
        counts = self.words[label]
        if self.useLaplaceSmoothing:
            counts = [c + 1 for c in counts]
        total = sum(counts)
        score = math.log(self.docs[label] / sum(self.docs.values()))
        for amount, c in zip(row, counts):
            if amount == 0:
                continue
            if c == 0:
                return -math.inf
            score += amount * math.log(c / total)
        return score

    def predictProbs(self, X):
        result = []
        for row in to_rows(X):
            scores = [self.log_score(row, label) for label in sorted(self.docs)]
            top = max(scores)
            raw = [math.exp(s - top) for s in scores]
            result.append([r / sum(raw) for r in raw])
        return np.array(result)

    def predict(self, X):
        order = sorted(self.docs)
        return np.array([order[int(np.argmax(p))] for p in self.predictProbs(X)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        return self.learn(X, y)
