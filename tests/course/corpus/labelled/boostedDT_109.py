# Wrong from: weights. Each update scales the starting weights instead of the current ones, so earlier rounds are forgotten.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        n = X.shape[0]
        self.uniq = np.unique(y)
        self.h = []
        self.beta = []
        W = np.zeros((self.numBoostingIters + 1, n))
        W[0] = 1 / n
        for t in range(self.numBoostingIters):
            self.h.append(DecisionTreeClassifier(max_depth=self.maxTreeDepth))
            self.h[-1].fit(X, y, sample_weight=W[t])
            agree = np.where(self.h[-1].predict(X) == y, 1, -1)
            eps = np.maximum(W[t, agree < 0].sum(), 1e-10)
            self.beta.append(np.log((1 - eps) / eps) / 2 + np.log(len(self.uniq) - 1) / 2)
            W[t + 1] = W[0] * np.exp(-self.beta[t] * agree)  # here
            W[t + 1] /= W[t + 1].sum()

    def predict(self, X):
        onehot = np.array([np.equal.outer(h.predict(X), self.uniq) for h in self.h])
        return self.uniq[np.tensordot(self.beta, onehot, axes=1).argmax(axis=1)]
