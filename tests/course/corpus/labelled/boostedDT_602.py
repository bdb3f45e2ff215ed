# Wrong from: beta
# Right: beta = 0.5 * (np.log((1 - eps) / eps) + np.log(K - 1))
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        X, y = np.asarray(X), np.asarray(y)
        n, d = X.shape
        self.labels = np.unique(y)
        K = len(self.labels)
        self.trees = []
        self.betas = []
        w = np.ones(n) / n
        for t in range(self.numBoostingIters):
            h = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            h.fit(X, y, sample_weight=w)
            miss = h.predict(X) != y
            eps = np.sum(w * miss)
            eps = max(eps, 1e-10)
            beta = 0.5 * np.log((1 - eps) / eps + np.log(K - 1))  # here
            w = w * np.exp(np.where(miss, beta, -beta))
            w = w / w.sum()
            self.trees.append(h)
            self.betas.append(beta)
        return self

    def predict(self, X):
        X = np.asarray(X)
        tally = np.zeros((len(X), len(self.labels)))
        for h, beta in zip(self.trees, self.betas):
            tally += beta * (h.predict(X)[:, None] == self.labels)
        return self.labels[tally.argmax(axis=1)]
