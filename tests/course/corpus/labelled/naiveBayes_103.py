# Wrong from: scores. The score adds each present feature's log probability once, instead of multiplying it by the amount.
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = useLaplaceSmoothing
        self.stats = {}

    def _absorb(self, X, y):
        for c in np.unique(y):
            m, f = self.stats.get(c, (0, 0.0))
            self.stats[c] = (m + np.sum(y == c), f + X[y == c].sum(0))
        self.labels = np.array(sorted(self.stats))
        sizes = np.array([self.stats[c][0] for c in self.labels])
        F = np.column_stack([self.stats[c][1] for c in self.labels]) + int(self.smooth)
        self.logPrior = np.log2(sizes / sizes.sum())
        with np.errstate(divide="ignore"):
            self.logCond = np.log2(F / F.sum(0))  # d x K

    def fit(self, X, y):
        self.stats = {}
        self._absorb(X, y)

    def _score(self, x):
        nz = np.flatnonzero(x)
        return self.logPrior + self.logCond[nz].sum(axis=0)  # here

    def predict(self, X):
        return self.labels[[np.argmax(self._score(x)) for x in X]]

    def predictProbs(self, X):
        out = []
        for x in X:
            s = self._score(x)
            s = 2.0 ** (s - s.max())
            out.append(s / s.sum())
        return np.array(out)


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self._absorb(np.atleast_2d(X), np.atleast_1d(y))
