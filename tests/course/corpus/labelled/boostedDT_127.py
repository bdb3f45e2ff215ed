# Wrong from: beta
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        '''
        Constructor
        '''
        self.iters = numBoostingIters
        self.maxDepth = maxTreeDepth

    def fit(self, X, y):
        '''
        X is n-by-d, y is n-dimensional
        '''
        n, d = X.shape
        self.uniq = np.unique(y)
        self.models = {}
        self.beta = {}
        wts = np.ones(n) * (1. / n)
        for it in range(self.iters):
            m = tree.DecisionTreeClassifier(max_depth=self.maxDepth, random_state=3)
            m = m.fit(X, y, sample_weight=wts)
            bad = np.where(m.predict(X) != y)[0]
            eps = max(np.sum(wts[bad]), 1e-12)
            self.beta[it] = 0.5 * (np.log((1 - eps) / eps) + np.log(len(y) - 1))  # here
            signs = -np.ones(n)
            signs[bad] = 1
            wts = np.multiply(wts, np.exp(self.beta[it] * signs))
            wts = wts / np.sum(wts)
            self.models[it] = m

    def predict(self, X):
        '''
        Returns n predictions
        '''
        n = X.shape[0]
        res = np.zeros((n, len(self.uniq)))
        for it in self.models:
            cols = np.searchsorted(self.uniq, self.models[it].predict(X))
            res[np.arange(n), cols] += self.beta[it]
        return self.uniq[np.argmax(res, 1)]
