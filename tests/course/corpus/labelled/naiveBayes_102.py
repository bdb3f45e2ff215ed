# Wrong from: other. predict adds the smallest label to the winning position, which is only right for consecutive labels.
import numpy as np


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.k = 1.0 if useLaplaceSmoothing else 0.0
        self.rows = {}
        self.totals = {}

    def fit(self, X, y):
        for x, label in zip(np.atleast_2d(X), np.atleast_1d(y)):
            self.rows[label] = self.rows.get(label, 0) + 1
            self.totals[label] = self.totals.get(label, 0.0) + x

    def predictProbs(self, X):
        n = sum(self.rows.values())
        Z = np.empty((len(X), len(self.rows)))
        for j, label in enumerate(sorted(self.rows)):
            p = (self.totals[label] + self.k) / (self.totals[label].sum() + self.k * X.shape[1])
            for i, x in enumerate(X):
                used = x != 0
                with np.errstate(divide="ignore"):
                    Z[i, j] = np.log(self.rows[label] / n) + x[used] @ np.log(p[used])
        E = np.exp(Z - Z.max(axis=1)[:, None])
        return E / E.sum(axis=1)[:, None]

    def predict(self, X):
        best = np.argmax(self.predictProbs(X), axis=1)
        return best + min(self.rows)  # here


class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.rows, self.totals = {}, {}
        OnlineNaiveBayes.fit(self, X, y)
