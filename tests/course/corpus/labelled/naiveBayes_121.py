# Wrong from: probabilities
import numpy as np


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.classes = None

    def fit(self, X, y):
        self.classes = np.unique(y)
        K = len(self.classes)
        n, d = X.shape
        self.prior = np.zeros(K)
        self.p = np.zeros((K, d))
        for k, c in enumerate(self.classes):
            rows = X[y == c]
            self.prior[k] = len(rows) / n
            if self.useLaplaceSmoothing:
                self.p[k] = (rows.sum(axis=0) + 1) / (rows.sum() + K)  # here
            else:
                self.p[k] = rows.sum(axis=0) / rows.sum()

    def predictProbs(self, X):
        z = X @ np.log(np.maximum(self.p, 1e-300)).T + np.log(self.prior)
        e = np.exp(z - z.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        if self.classes is not None:
            X = np.vstack([self.oldX, X])
            y = np.concatenate([self.oldy, y])
        self.oldX, self.oldy = X, y
        NaiveBayes.fit(self, X, y)
