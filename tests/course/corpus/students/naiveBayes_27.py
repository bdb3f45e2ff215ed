# mistakes: categorical, logs-normalised
import numpy as np
from sklearn.preprocessing import OneHotEncoder

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.s = 1 if useLaplaceSmoothing else 1e-50
        self.memory = None

    def fit(self, X, y):
        self.enc = OneHotEncoder(handle_unknown="ignore")
        hot = self.enc.fit_transform(X).toarray()
        widths = [len(c) for c in self.enc.categories_]
        nvals = np.repeat(widths, widths)
        self.cls, nc = np.unique(y, return_counts=True)
        self.lprior = np.log(nc) - np.log(len(y))
        self.lcond = np.array([np.log((hot[y == c].sum(0) + self.s) / (m + self.s * nvals))
                               for c, m in zip(self.cls, nc)])

    def raw(self, X):
        return self.enc.transform(X) @ self.lcond.T + self.lprior

    def predict(self, X):
        return self.cls[self.raw(X).argmax(1)]

    def predictProbs(self, X):
        return np.vstack([r / np.sum(r) for r in self.raw(X)])

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        X, y = np.array(X, ndmin=2), np.array(y, ndmin=1)
        if self.memory:
            X = np.concatenate([self.memory[0], X])
            y = np.concatenate([self.memory[1], y])
        self.memory = (X, y)
        super().fit(X, y)
