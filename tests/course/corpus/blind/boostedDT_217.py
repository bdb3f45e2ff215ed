# Wrong from: votes
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.iters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth
        self.h = [None] * numBoostingIters
        self.b = np.zeros(numBoostingIters)

    def fit(self, X, y):
        self.names, codes = np.unique(y, return_inverse=True)
        self.K = len(self.names)
        m = len(codes)
        D = np.repeat(1 / m, m)
        for t in range(self.iters):
            self.h[t] = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            self.h[t].fit(X, codes, sample_weight=D)
            wrong = self.h[t].predict(X) != codes
            e = D[wrong].sum() + 1e-12
            self.b[t] = 0.5 * (np.log(1 - e) - np.log(e) + np.log(self.K - 1))
            D[wrong] *= np.exp(self.b[t])
            D[~wrong] *= np.exp(-self.b[t])
            D = D / D.sum()

    def predict(self, X):
        table = np.zeros((len(X), self.K))
        rows = np.arange(len(X))
        for t in range(self.iters):
            table[:, self.h[t].predict(X)] += self.b[t]  # here
        return self.names[np.argmax(table, axis=1)]
