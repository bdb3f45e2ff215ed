# Wrong from: epsilon. The guard for a perfect tree calls np.max with the floor as its axis argument, which crashes.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.trees, self.betas = [], []
        self.ys = np.unique(y)
        self.w = np.ones(len(y)) / len(y)
        for _ in range(self.numBoostingIters):
            self.boost_once(X, y)

    def boost_once(self, X, y):
        dt = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
        dt.fit(X, y, sample_weight=self.w)
        mask = dt.predict(X) != y
        eps = np.max(self.w[mask].sum(), 1e-10)  # here
        beta = (np.log((1 - eps) / eps) + np.log(self.ys.size - 1)) * 0.5
        scaled = self.w * np.exp(np.where(mask, beta, -beta))
        self.w = scaled / np.linalg.norm(scaled, 1)
        self.trees.append(dt)
        self.betas.append(beta)

    def predict(self, X):
        picks = np.column_stack([np.searchsorted(self.ys, dt.predict(X)) for dt in self.trees])
        return self.ys[[np.bincount(row, weights=self.betas).argmax() for row in picks]]
