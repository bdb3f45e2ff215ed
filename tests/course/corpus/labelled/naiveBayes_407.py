# Wrong from: posteriors
# Right: top = np.exp(Z[i, :] - np.max(Z[i, :]))
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class NaiveBayes(ClassifierMixin, BaseEstimator):

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.L = None

    def prep(self, X):
        try:
            X = X.toarray()
        except AttributeError:
            pass
        return np.atleast_2d(X) * 1.0

    def fit(self, X, y):
        X = self.prep(X)
        y = np.ravel(y)
        self.L = sorted(set(y))
        self.Ny = np.zeros(len(self.L))
        self.Nyi = np.zeros((len(self.L), X.shape[1]))
        for i in range(len(y)):
            k = self.L.index(y[i])
            self.Ny[k] += 1
            self.Nyi[k, :] += X[i, :]
        return self

    def getZ(self, X):
        X = self.prep(X)
        n, d = X.shape
        Z = np.zeros((n, len(self.L)))
        for k in range(len(self.L)):
            if self.useLaplaceSmoothing:
                p = (self.Nyi[k, :] + 1) / (np.sum(self.Nyi[k, :]) + d)
            else:
                p = self.Nyi[k, :] / np.sum(self.Nyi[k, :])
            Z[:, k] = np.log(self.Ny[k] / np.sum(self.Ny))
            for j in range(d):
                has = X[:, j] != 0
                Z[has, k] += X[has, j] * np.log(p[j])
        return Z

    def predictProbs(self, X):
        Z = self.getZ(X)
        probs = np.zeros(Z.shape)
        for i in range(Z.shape[0]):
            top = np.exp(Z[i, :] - np.max(Z))  # here
            probs[i, :] = top / np.sum(top)
        return probs

    def predict(self, X):
        probs = self.predictProbs(X)
        preds = []
        for i in range(probs.shape[0]):
            preds.append(self.L[np.argmax(probs[i, :])])
        return np.array(preds)


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        if self.L is None:
            return NaiveBayes.fit(self, X, y)
        X = self.prep(X)
        y = np.ravel(y)
        for i in range(len(y)):
            if y[i] not in self.L:
                self.L = sorted(self.L + [y[i]])
                spot = self.L.index(y[i])
                self.Ny = np.insert(self.Ny, spot, 0)
                self.Nyi = np.insert(self.Nyi, spot, 0, axis=0)
            k = self.L.index(y[i])
            self.Ny[k] += 1
            self.Nyi[k, :] += X[i, :]
        return self
