# mistakes: categorical
from collections import Counter, defaultdict
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.k = 1 if useLaplaceSmoothing else 0
        self.clear()

    def clear(self):
        self.seen = Counter()
        self.cpt = Counter()
        self.values = defaultdict(set)

    def add(self, X, y):
        for row, label in zip(np.atleast_2d(X), np.atleast_1d(y)):
            self.seen[label] += 1
            for j, v in enumerate(row):
                self.cpt[label, j, v] += 1
                self.values[j].add(v)

    def fit(self, X, y):
        self.clear()
        self.add(X, y)

    def predictProbs(self, X):
        out = []
        for row in X:
            z = []
            for c in sorted(self.seen):
                s = np.log(self.seen[c] / sum(self.seen.values()))
                for j, v in enumerate(row):
                    p = (self.cpt[c, j, v] + self.k) / (self.seen[c] + self.k * len(self.values[j]))
                    s += np.log(max(p, 1e-300))
                z.append(s)
            e = np.exp(np.array(z) - max(z))
            out.append(e / e.sum())
        return np.array(out)

    def predict(self, X):
        return np.array(sorted(self.seen))[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.add(X, y)
