# Wrong from: other
# Right: return self.uniq[best]
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        y = np.ravel(y)
        self.uniq = np.unique(y)
        self.clfs = [None] * self.numBoostingIters
        self.beta = np.zeros(self.numBoostingIters)
        wts = np.zeros(len(y)) + 1. / len(y)
        for i in range(self.numBoostingIters):
            dt = DecisionTreeClassifier(max_depth = self.maxTreeDepth)
            dt.fit(X, y, sample_weight = wts)
            self.clfs[i] = dt
            p = dt.predict(X)
            err = sum(wts[j] for j in range(len(y)) if p[j] != y[j])
            if err == 0:
                self.beta[i] = self.beta.sum() + 10
                break
            self.beta[i] = 0.5 * (np.log(1 - err) - np.log(err) + np.log(len(self.uniq) - 1))
            for j in range(len(y)):
                if p[j] != y[j]:
                    wts[j] *= np.exp(self.beta[i])
                else:
                    wts[j] /= np.exp(self.beta[i])
            wts = wts / np.linalg.norm(wts, 1)
        return self

    def predict(self, X):
        res = np.zeros([len(X), len(self.uniq)])
        for i, dt in enumerate(self.clfs):
            if dt is None:
                continue
            p = dt.predict(X)
            for c, name in enumerate(self.uniq):
                res[:, c] = res[:, c] + self.beta[i] * (p == name)
        best = res.argmax(1)
        return best  # here
