# Wrong from: priors. A new label's count of rows starts at 1 and its first row is then counted again.
import math

import numpy as np


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = int(useLaplaceSmoothing)
        self.seen, self.totals = {}, {}

    def fit(self, X, y):
        for row, label in zip(np.atleast_2d(X), np.atleast_1d(y)):
            if label not in self.seen:
                self.seen[label] = 1  # here
                self.totals[label] = np.zeros(len(row))
            self.seen[label] += 1
            self.totals[label] += row
        n = sum(self.seen.values())
        self.priors = {c: m / n for c, m in self.seen.items()}
        self.cpt = {c: (t + self.smooth) / (t.sum() + self.smooth * len(t)) for c, t in self.totals.items()}

    def score(self, row, c):
        z = math.log(self.priors[c])
        for amount, p in zip(row, self.cpt[c]):
            if amount > 0:
                z += amount * math.log(p) if p > 0 else -math.inf
        return z

    def predictProbs(self, X):
        out = []
        for row in X:
            z = [self.score(row, c) for c in sorted(self.seen)]
            e = [math.exp(v - max(z)) for v in z]
            out.append([v / sum(e) for v in e])
        return np.array(out)

    def predict(self, X):
        return np.array(sorted(self.seen))[np.argmax(self.predictProbs(X), axis=1)]


class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.seen, self.totals = {}, {}
        super().fit(X, y)
