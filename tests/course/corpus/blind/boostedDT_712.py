# Wrong from: epsilon
# Right: eps = np.sum(w[miss])
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        '''
        X is n-by-d, y has n labels
        '''
        y = np.ravel(y)
        n, d = X.shape
        self.classes = np.unique(y)
        K = len(self.classes)
        self.trees = []
        self.betas = []
        w = np.ones(n) / n
        for t in range(self.numBoostingIters):
            h = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            h.fit(X, y, sample_weight=w)
            miss = h.predict(X) != y
            eps = np.mean(miss)  # here
            eps = max(eps, 1e-12)
            beta = 0.5 * (np.log((1 - eps) / eps) + np.log(K - 1))
            w = w * np.exp(np.where(miss, beta, -beta))
            w = w / w.sum()
            self.trees.append(h)
            self.betas.append(beta)
        return self

    def predict(self, X):
        n = X.shape[0]
        votes = np.zeros((n, len(self.classes)))
        for h, beta in zip(self.trees, self.betas):
            pred = h.predict(X)
            for k, c in enumerate(self.classes):
                votes[:, k] += beta * (pred == c)
        return self.classes[np.argmax(votes, axis=1)]
