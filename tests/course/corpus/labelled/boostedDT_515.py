# Wrong from: beta
# Right: coef = .5 * (log((1 - E) / E) + log(C - 1))
from math import exp, log

import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numIters = numBoostingIters
        self.treeDepth = maxTreeDepth

    def fit(self, X, y):
        self.uniq = np.unique(y)
        C = len(self.uniq)
        self.clfs = []
        self.coefs = []
        W = np.ones(len(X)) / len(X)
        while len(self.clfs) < self.numIters:
            clf = tree.DecisionTreeClassifier(max_depth=self.treeDepth, random_state=1)
            clf.fit(X, y, sample_weight=W)
            out = clf.predict(X)
            bad = [i for i in range(len(y)) if out[i] != y[i]]
            E = sum(W[i] for i in bad)
            if E == 0:  # would divide by zero below
                self.clfs, self.coefs = [clf], [1.0]
                break
            coef = .5 * log((1 - E) / E)  # here
            self.clfs.append(clf)
            self.coefs.append(coef)
            factor = np.full(len(y), exp(-coef))
            factor[bad] = exp(coef)
            W = W * factor
            W = W / sum(W)

    def predict(self, X):
        cols = np.column_stack([np.searchsorted(self.uniq, c.predict(X)) for c in self.clfs])
        result = []
        for row in cols:
            count = np.bincount(row, weights=self.coefs, minlength=len(self.uniq))
            result.append(self.uniq[count.argmax()])
        return np.array(result)
