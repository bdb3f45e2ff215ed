# Wrong from: epsilon. The misses are cast to 0/1 integers and then used as an index, so the error adds up copies of the first two weights.
import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        self.labels = np.unique(y)
        K = self.labels.size
        D = np.ones(len(y)) / len(y)
        self.ensemble = []
        for _ in range(self.T):
            h = tree.DecisionTreeClassifier(max_depth=self.depth).fit(X, y, sample_weight=D)
            miss = (h.predict(X) != y).astype(int)
            eps = D[miss].sum()  # here
            eps = np.clip(eps, 1e-10, 1 - 1e-10)
            b = 0.5 * (np.log((1 - eps) / eps) + np.log(K - 1))
            D = D * np.exp(b * (2 * miss - 1))
            D = D / D.sum()
            self.ensemble.append((b, h))

    def predict(self, X):
        tally = sum(b * (h.predict(X)[:, None] == self.labels) for b, h in self.ensemble)
        return self.labels[tally.argmax(axis=1)]
