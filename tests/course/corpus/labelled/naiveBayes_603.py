# Wrong from: scores
# Right: z = xlogy(dense(X)[:, None, :], self.theta).sum(axis=2) + np.log(self.prior)
import numpy as np
from scipy import sparse
from scipy.special import xlogy


def dense(X):
    return np.atleast_2d(X.toarray() if sparse.issparse(X) else X).astype(float)


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        X, y = dense(X), np.ravel(y)
        self.classes = np.unique(y)
        Y = (y[:, None] == self.classes).astype(float)
        N = Y.T @ X
        self.prior = Y.sum(axis=0) / len(y)
        a = 1 if self.useLaplaceSmoothing else 0
        self.theta = (N + a) / (N.sum(axis=1, keepdims=True) + a * X.shape[1])
        return self

    def predictProbs(self, X):
        z = xlogy(dense(X)[:, None, :], self.theta).mean(axis=2) + np.log(self.prior)  # here
        e = np.exp(z - z.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def __init__(self, useLaplaceSmoothing=True):
        super().__init__(useLaplaceSmoothing)
        self.seen_X, self.seen_y = [], []

    def fit(self, X, y):
        self.seen_X.append(dense(X))
        self.seen_y.append(np.ravel(y).copy())
        return super().fit(np.vstack(self.seen_X), np.concatenate(self.seen_y))
