# Wrong from: votes
import numpy as np
from sklearn.tree import DecisionTreeClassifier as DTC


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.ys = np.unique(y)
        self.forest = []
        self.alphas = []
        D = np.ones(len(X)) / len(X)
        for r in range(self.numBoostingIters):
            h = DTC(max_depth=self.maxTreeDepth, random_state=r).fit(X, y, sample_weight=D)
            miss = h.predict(X) != y
            e = max(np.average(miss, weights=D), 1e-12)
            a = (np.log(1 - e) - np.log(e) + np.log(len(self.ys) - 1)) * 0.5
            D = np.where(miss, D * np.exp(a), D / np.exp(a))
            D = D / D.sum()
            self.forest.append(h)
            self.alphas.append(a)

    def predict(self, X):
        board = np.full((len(X), len(self.ys)), 0)  # here
        where = {label: j for j, label in enumerate(self.ys)}
        for h, a in zip(self.forest, self.alphas):
            for i, label in enumerate(h.predict(X)):
                board[i, where[label]] += a
        return self.ys[board.argmax(1)]
