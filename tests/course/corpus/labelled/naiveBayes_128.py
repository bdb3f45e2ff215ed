# Wrong from: priors
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing
        self.cls = None

    def fit(self, X, y):
        self.cls, self.Ny = np.unique(y, return_counts=True)
        self.Nyi = np.array([X[y == c].sum(axis=0) for c in self.cls], dtype=float)
        self.estimate()

    def estimate(self):
        d = self.Nyi.shape[1]
        a = 1 if self.laplace else 0
        self.Py = self.Ny / self.Ny.sum()
        self.Pyi = (self.Nyi + a) / (self.Nyi.sum(axis=1, keepdims=True) + a * d)

    def predictProbs(self, X):
        out = np.empty((X.shape[0], len(self.cls)))
        logP = np.log(np.maximum(self.Pyi, 1e-300))
        for i in range(X.shape[0]):
            z = np.log(self.Py) + (logP * X[i]).sum(axis=1)
            ez = np.exp(z - max(z))
            out[i] = ez / sum(ez)
        return out

    def predict(self, X):
        return self.cls[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        if self.cls is None:
            NaiveBayes.fit(self, X, y)
            return
        for c in np.unique(y):
            k = np.searchsorted(self.cls, c)
            if c not in self.cls:
                self.cls = np.union1d(self.cls, [c])
                self.Ny = np.insert(self.Ny, k, 1)  # here
                self.Nyi = np.insert(self.Nyi, k, 0, axis=0)
            self.Ny[k] += np.sum(y == c)
            self.Nyi[k] += X[y == c].sum(axis=0)
        self.estimate()
