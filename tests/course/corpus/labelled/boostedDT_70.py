# Wrong from: other. The columns of the votes follow the labels' order of first appearance, but the winner is read from the sorted labels.
import numpy as np
from sklearn.tree import DecisionTreeClassifier

TINY = 1e-10


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.its = numBoostingIters
        self.dep = maxTreeDepth

    def fit(self, X, y):
        self.column = {}
        for label in y:
            self.column.setdefault(label, len(self.column))
        self.forest, self.strength = [], []
        w = np.ones_like(y, dtype=float) / len(y)
        for _ in range(self.its):
            t = DecisionTreeClassifier(max_depth=self.dep)
            t.fit(X, y, sample_weight=w)
            off = t.predict(X) != y
            e = max(w[off].sum(), TINY)
            s = np.log((1 - e) / e) + np.log(len(self.column) - 1)
            w = np.where(off, w * np.exp(s), w)
            w = w / w.sum()
            self.forest.append(t)
            self.strength.append(s)

    def predict(self, X):
        votes = np.zeros((len(X), len(self.column)))
        for t, s in zip(self.forest, self.strength):
            votes[range(len(X)), [self.column[p] for p in t.predict(X)]] += s
        labels = sorted(self.column)  # here
        return np.array([labels[j] for j in votes.argmax(axis=1)])
