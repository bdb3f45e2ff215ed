# Wrong from: epsilon
import numpy as np
from sklearn.tree import DecisionTreeClassifier as DTC


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.num_trees = numBoostingIters
        self.tree_depth = maxTreeDepth

    def fit(self, X, y):
        self.targets = np.unique(y)
        bonus = np.log(self.targets.size - 1)
        self.forest, self.strengths = [], []
        wts = np.ones_like(y, dtype=float) / y.size
        for step in range(self.num_trees):
            weak = DTC(max_depth=self.tree_depth).fit(X, y, sample_weight=wts)
            mistakes = (weak.predict(X) != y).astype(int)
            err_t = max(np.sum(mistakes) / y.size, 1e-12)  # here
            beta_t = 0.5 * (np.log((1 - err_t) / err_t) + bonus)
            wts = wts * np.exp(beta_t * (2 * mistakes - 1))
            wts /= wts.sum()
            self.forest.append(weak)
            self.strengths.append(beta_t)

    def predict(self, X):
        acc = np.zeros((X.shape[0], self.targets.size))
        for weak, beta_t in zip(self.forest, self.strengths):
            one_hot = weak.predict(X).reshape(-1, 1) == self.targets
            acc += beta_t * one_hot
        best = np.argsort(acc, axis=1)[:, -1]
        return self.targets[best]
