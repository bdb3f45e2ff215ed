# mistakes: labels-as-indexes
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        n, d = X.shape
        self.K = len(np.unique(y))
        self.models = []
        self.betas = []
        w = np.ones(n) / n
        for t in range(self.numBoostingIters):
            h = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            h.fit(X, y, sample_weight=w)
            wrong = h.predict(X) != y
            eps = max(w[wrong].sum(), 1e-12)
            beta = 0.5 * (np.log((1 - eps) / eps) + np.log(self.K - 1))
            w[wrong] *= np.exp(beta)
            w[~wrong] *= np.exp(-beta)
            w /= w.sum()
            self.models.append(h)
            self.betas.append(beta)

    def predict(self, X):
        votes = np.zeros((X.shape[0], self.K))
        for h, beta in zip(self.models, self.betas):
            for i, label in enumerate(h.predict(X)):
                votes[i, int(label)] += beta
        return np.argmax(votes, axis=1)
