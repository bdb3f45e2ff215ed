"""SAMME as a textbook gives it: base-2 logs, no 1/2, and only the wrong rows rescaled."""

import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        self.labels = np.unique(y)
        K = len(self.labels)
        self.voters = []
        w = np.ones(len(y)) / len(y)
        for _ in range(self.T):
            h = tree.DecisionTreeClassifier(max_depth=self.depth)
            h.fit(X, y, sample_weight=w)
            wrong = h.predict(X) != y
            error = max(w[wrong].sum(), 1e-10)
            say = np.log2((1 - error) / error) + np.log2(K - 1)
            self.voters.append((h, say))
            w = w * 2 ** (say * wrong)
            w /= w.sum()

    def predict(self, X):
        votes = np.zeros((len(X), len(self.labels)))
        for h, say in self.voters:
            votes += say * (h.predict(X)[:, None] == self.labels)
        return self.labels[votes.argmax(axis=1)]
