# Wrong from: posteriors
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.ls = useLaplaceSmoothing
        self.c = []
        self.n = []
        self.m = []

    def fit(self, X, y):
        self.c = list(np.unique(y))
        self.n = [np.sum(y == k) for k in self.c]
        self.m = [X[y == k].sum(0) * 1.0 for k in self.c]

    def z(self, X):
        m = np.array(self.m)
        if self.ls:
            m = m + 1
        p = m / m.sum(1)[:, None]
        q = np.array(self.n) / sum(self.n)
        return X.dot(np.log(p + 1e-300).T) + np.log(q)

    def predict(self, X):
        return np.array(self.c)[self.z(X).argmax(1)]

    def predictProbs(self, X):
        a = self.z(X)
        a = np.exp(a - a.max(1)[:, None])
        return a / a.sum(0)  # here


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        for x, k in zip(np.atleast_2d(X), np.atleast_1d(y)):
            if k not in self.c:
                i = sum(1 for o in self.c if o < k)
                self.c.insert(i, k)
                self.n.insert(i, 0)
                self.m.insert(i, np.zeros(len(x)))
            i = self.c.index(k)
            self.n[i] += 1
            self.m[i] += x
