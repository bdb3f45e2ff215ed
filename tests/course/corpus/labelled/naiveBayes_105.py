# Wrong from: other. The online fit unpacks two dimensions from X, so one 1-D row raises ValueError.
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing
        self.labels = None

    def fit(self, X, y):
        self.labels = np.unique(y)
        member = (self.labels[:, None] == y).astype(float)
        self.Nc, self.Ncj = member.sum(axis=1), member @ X

    def predictProbs(self, X):
        top = self.Ncj + 1 if self.laplace else self.Ncj
        p = top / top.sum(axis=1)[:, np.newaxis]
        z = X @ np.log(np.where(p > 0, p, 1)).T + np.log(self.Nc / self.Nc.sum())
        z[X @ (p == 0).T > 0] = -np.inf
        z = np.exp(z - np.amax(z, axis=1, keepdims=True))
        return z / np.sum(z, axis=1, keepdims=True)

    def predict(self, X):
        return self.labels[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        n, d = X.shape  # here
        X, y = np.reshape(X, (n, d)), np.reshape(y, n)
        if self.labels is None:
            return super().fit(X, y)
        for i in range(n):
            at = np.searchsorted(self.labels, y[i])
            if y[i] not in self.labels:
                self.labels = np.insert(self.labels, at, y[i])
                self.Nc = np.insert(self.Nc, at, 0)
                self.Ncj = np.insert(self.Ncj, at, np.zeros(d), axis=0)
            self.Nc[at] += 1
            self.Ncj[at] += X[i]
