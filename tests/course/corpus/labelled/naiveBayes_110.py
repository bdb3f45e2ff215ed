# Wrong from: priors. The batch fit keeps the counts of earlier fits instead of starting afresh.
import numpy as np


def tally(table, X, y):
    for x, c in zip(np.atleast_2d(X), np.atleast_1d(y)):
        entry = table.setdefault(int(c), {"n": 0, "x": np.zeros(len(x))})
        entry["n"] += 1
        entry["x"] += x
    return table


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.extra = 1.0 * useLaplaceSmoothing
        self.table = {}

    def fit(self, X, y):
        self.table = tally(self.table, X, y)  # here

    def predictProbs(self, X):
        n = sum(e["n"] for e in self.table.values())
        z = []
        for c in sorted(self.table):
            f = self.table[c]["x"] + self.extra
            with np.errstate(divide="ignore", invalid="ignore"):
                terms = np.where(X == 0, 0.0, X * np.log(f / f.sum()))
            z.append(terms.sum(axis=1) + np.log(self.table[c]["n"] / n))
        q = np.exp(z - np.max(z, axis=0))
        return (q / q.sum(axis=0)).T

    def predict(self, X):
        keys = sorted(self.table)
        return np.array([keys[row.argmax()] for row in self.predictProbs(X)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        tally(self.table, X, y)
