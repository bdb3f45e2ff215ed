# mistakes: logs-normalised, nan-at-zero
import numpy as np

class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = useLaplaceSmoothing
        self.words = {}
        self.docs = {}

    def fit(self, X, y):
        y = np.ravel(y)
        X = np.reshape(X, (y.size, -1))
        for c in np.unique(y):
            self.words[c] = self.words.get(c, 0) + X[y == c].sum(0)
            self.docs[c] = self.docs.get(c, 0) + np.sum(y == c)

    def _joint(self, X):
        order = sorted(self.docs)
        F = np.array([self.words[c] for c in order]) + int(self.smooth)
        N = np.array([self.docs[c] for c in order])
        return X.dot(np.log(F / F.sum(1, keepdims=True)).T) + np.log(N / N.sum())

    def predict(self, X):
        return np.take(sorted(self.docs), self._joint(X).argmax(1))

    def predictProbs(self, X):
        J = self._joint(X)
        return J / J.sum(1, keepdims=True)

class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.words, self.docs = {}, {}
        super().fit(X, y)
