# Wrong from: votes. One tree object is refitted in every round, so every stored member is the last tree.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.rounds = numBoostingIters
        self.base = DecisionTreeClassifier(max_depth=maxTreeDepth)

    def fit(self, X, y):
        self.labels = np.unique(y)
        self.ensemble = []
        w = np.ones(len(y)) / len(y)
        for _ in range(self.rounds):
            h = self.base.fit(X, y, sample_weight=w)  # here
            miss = h.predict(X) != y
            err = max(w[miss].sum(), 1e-10)
            b = 0.5 * (np.log((1 - err) / err) + np.log(len(self.labels) - 1))
            w = w * np.exp(np.where(miss, b, -b))
            w = w / w.sum()
            self.ensemble.append((b, h))

    def predict(self, X):
        tally = sum(b * (h.predict(X)[:, None] == self.labels) for b, h in self.ensemble)
        return self.labels[tally.argmax(axis=1)]
