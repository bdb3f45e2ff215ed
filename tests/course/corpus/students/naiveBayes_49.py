# mistakes: amounts-cut, k-is-max-label, overflow
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.k = int(useLaplaceSmoothing)
        self.data = {}

    def fit(self, X, y):
        self.data = {}
        self._store(X, y)

    def _store(self, X, y):
        counts = np.array(X, dtype=int, ndmin=2)
        for label, x in zip(np.array(y, dtype=int, ndmin=1), counts):
            self.data.setdefault(label, []).append(x)
        self.order = sorted(self.data)

    def predictProbs(self, X):
        n = sum(map(len, self.data.values()))
        width = max(max(self.order) + 1, len(self.order))
        M = np.zeros((X.shape[0], width))
        for pos, label in enumerate(self.order):
            occ = np.sum(self.data[label], axis=0) + self.k
            p = occ / float(occ.sum())
            M[:, pos] = len(self.data[label]) / n * np.prod(np.power(p, X), axis=1)
        return M / M.sum(1).reshape(-1, 1)

    def predict(self, X):
        best = np.argmax(self.predictProbs(X), 1)
        return np.array([self.order[b] for b in best])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self._store(X, y)
