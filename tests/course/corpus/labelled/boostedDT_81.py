# Wrong from: epsilon. The weights are left unnormalised, but the error is divided by n instead of by their sum.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        n = len(y)
        self.labels = np.unique(y)
        self.ensemble = []
        logw = np.zeros(n)
        for _ in range(self.T):
            w = np.exp(logw - logw.max())
            h = DecisionTreeClassifier(max_depth=self.depth).fit(X, y, sample_weight=w)
            miss = h.predict(X) != y
            err = w[miss].sum() / n  # here
            err = max(err, 1e-10)
            b = 0.5 * np.log((1 - err) * (len(self.labels) - 1) / err)
            logw += np.where(miss, b, -b)
            self.ensemble.append((h, b))

    def predict(self, X):
        total = sum(b * (h.predict(X)[:, None] == self.labels) for h, b in self.ensemble)
        return self.labels[total.argmax(axis=1)]
