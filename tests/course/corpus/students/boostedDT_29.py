# mistakes: blank
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numIters = numBoostingIters
        self.treeDepth = maxTreeDepth

    def oneRound(self, X, y, wts, nLabels):
        fitted = tree.DecisionTreeClassifier(max_depth=self.treeDepth).fit(X, y, wts)
        errs = np.flatnonzero(fitted.predict(X) - y)
        trainErr = max(1e-10, wts[errs].sum())
        bt = 0.5 * np.log((1 - trainErr) / trainErr) + 0.5 * np.log(nLabels - 1)
        factor = np.full(len(y), np.exp(-bt))
        factor[errs] = np.exp(bt)
        return fitted, bt, wts * factor / np.dot(wts, factor)

    def fit(self, X, y):
        self.saved = []
        wts = np.ones(len(y)) / len(y)
        for _ in range(self.numIters):
            fitted, bt, wts = self.oneRound(X, y, wts, len(np.unique(y)))
            self.saved.append([fitted, bt])

    def predict(self, X):
        '''
        Arguments:
            X is a n-by-d numpy array
        Returns:
            an n-dimensional numpy array of the predictions
        '''
