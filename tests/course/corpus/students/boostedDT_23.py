# mistakes: labels-as-indexes, double-update
from collections import namedtuple
import numpy as np
from sklearn.tree import DecisionTreeClassifier

Round = namedtuple("Round", "tree beta")


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self._n = numBoostingIters
        self._d = maxTreeDepth

    def _boost(self, X, y):
        u = np.ones(y.shape) / y.size
        for _ in range(self._n):
            t = DecisionTreeClassifier(max_depth=self._d).fit(X, y, sample_weight=u)
            margin = 2 * (t.predict(X) == y) - 1
            err = float(np.clip(u[margin == -1].sum(), 1e-14, 1 - 1e-14))
            a = np.log((1 - err) / err) + np.log(self._k - 1)
            yield Round(t, a / 2)
            u = u * np.exp(-a * margin)
            u = u / u.sum()

    def fit(self, X, y):
        self._k = np.unique(y).size
        self._rounds = list(self._boost(X, y))

    def predict(self, X):
        I = np.identity(self._k)
        stacked = [r.beta * I[r.tree.predict(X).astype(int)] for r in self._rounds]
        return np.sum(stacked, axis=0).argmax(axis=-1)
