# mistakes: late-label, returns-indexes, overflow
import numpy as np

EPS = 1e-300

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.ls = useLaplaceSmoothing
        self.started = False

    def setup(self, d, y):
        self.uniq = np.unique(y)
        self.featCount = np.zeros((d, self.uniq.size))
        self.classCount = np.zeros(self.uniq.size)
        self.started = True

    def tally(self, X, y):
        for k in range(self.uniq.size):
            idx = np.where(y == self.uniq[k])[0]
            self.classCount[k] += idx.size
            self.featCount[:, k] += np.sum(X[idx, :], axis=0)
        F = self.featCount + 1 if self.ls else self.featCount
        self.W = np.log(F / F.sum(axis=0) + EPS)
        self.bias = np.log(self.classCount) - np.log(self.classCount.sum())

    def fit(self, X, y):
        self.setup(X.shape[1], y)
        self.tally(X, y)

    def predict(self, X):
        return np.argmax(X @ self.W + self.bias, axis=1)

    def predictProbs(self, X):
        Z = X @ self.W + self.bias
        E = np.exp(Z - np.max(Z))
        return E / E.sum(axis=1)[:, np.newaxis]

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        X = X.reshape((-1, X.shape[-1]))
        y = np.asarray(y).flatten()
        if not self.started:
            self.setup(X.shape[1], y)
        self.tally(X, y)
