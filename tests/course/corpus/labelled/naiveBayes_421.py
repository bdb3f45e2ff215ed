# Wrong from: probabilities
# Right: self.Theta = (self.F + 1) / (rowsum + d)
import numpy as np
from scipy.sparse import issparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, ClassifierMixin


def full(A):
    if issparse(A):
        A = A.toarray()
    return np.atleast_2d(np.array(A, dtype=float))


class NaiveBayes(ClassifierMixin, BaseEstimator):

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        X = full(X); y = np.ravel(y)
        self.C = np.unique(y)
        Y = (self.C[:, None] == y[None, :]) * 1.0   # K x n indicator
        self.F = Y @ X
        self.Nk = np.sum(Y, 1)
        self.calcParams()
        return self

    def calcParams(self):
        K, d = self.F.shape
        self.Pi = self.Nk / np.sum(self.Nk)
        rowsum = np.sum(self.F, 1).reshape(K, 1)
        if self.useLaplaceSmoothing:
            self.Theta = (self.F + 1) / (rowsum + K)  # here
        else:
            self.Theta = self.F / rowsum

    def predictProbs(self, X):
        X = full(X)
        K = len(self.C)
        Z = np.zeros((X.shape[0], K))
        for k in range(K):
            Z[:, k] = np.log(self.Pi[k]) + np.sum(xlogy(X, self.Theta[k, :]), 1)
        E = np.exp(Z - np.tile(np.max(Z, 1), (K, 1)).T)
        return E / np.tile(np.sum(E, 1), (K, 1)).T

    def predict(self, X):
        return self.C[np.argmax(self.predictProbs(X), 1)]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        if not hasattr(self, 'C'):
            return NaiveBayes.fit(self, X, y)
        X = full(X); y = np.ravel(y)
        Cnew = np.union1d(self.C, y)
        P = (Cnew[:, None] == self.C[None, :]) * 1.0   # old rows -> new rows
        Y = (Cnew[:, None] == y[None, :]) * 1.0
        self.F = P @ self.F + Y @ X
        self.Nk = P @ self.Nk + np.sum(Y, 1)
        self.C = Cnew
        self.calcParams()
        return self
