# Wrong from: probabilities
# Right: self.occ[k] = self.occ[k] + row
import bisect

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClassifierMixin


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.seen = []
        self.freq = []
        self.occ = []

    @staticmethod
    def clean(X):
        X = X.toarray() if sp.issparse(X) else np.array(X)
        return X.reshape(-1, X.shape[-1]).astype(float)

    def fit(self, X, y):
        X = self.clean(X)
        y = np.ravel(y)
        self.seen = list(np.unique(y))
        self.freq = [np.count_nonzero(y == c) for c in self.seen]
        self.occ = [X[y == c].sum(0) for c in self.seen]
        return self

    def predictProbs(self, X):
        X = self.clean(X)
        priors = np.array(self.freq) / sum(self.freq)
        table = np.array(self.occ)
        if self.useLaplaceSmoothing:
            table = table + 1
        table = table / table.sum(1)[:, np.newaxis]

        out = np.empty((len(X), len(self.seen)))
        for i, x in enumerate(X):
            nz = x > 0
            with np.errstate(divide='ignore'):
                z = np.log(priors) + (np.log(table[:, nz]) * x[nz]).sum(1)
            z = np.exp(z - z.max())
            out[i] = z / z.sum()
        return out

    def predict(self, X):
        return np.array([self.seen[p.argmax()] for p in self.predictProbs(X)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        for row, c in zip(self.clean(X), np.ravel(y)):
            k = bisect.bisect_left(self.seen, c)
            if c not in self.seen:
                # brand new label, keep the lists sorted
                self.seen.insert(k, c)
                self.freq.insert(k, 0)
                self.occ.insert(k, np.zeros(len(row)))
            self.freq[k] += 1
            self.occ[k] = self.occ[k] + (row > 0)  # here
        return self
