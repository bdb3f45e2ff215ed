# Wrong from: posteriors. The K x n table of posteriors is turned to n x K with reshape instead of a transpose, which scrambles it.
import numpy as np
from scipy.special import xlogy


class ClassModel:
    def __init__(self, d):
        self.rows = 0
        self.counts = np.zeros(d)

    def log_score(self, X, n, smooth):
        c = self.counts + 1 if smooth else self.counts
        return np.log(self.rows / n) + xlogy(X, c / c.sum()).sum(axis=1)


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = useLaplaceSmoothing
        self.parts, self.n = {}, 0

    def fit(self, X, y):
        for x, label in zip(np.atleast_2d(X), np.atleast_1d(y)):
            part = self.parts.setdefault(label, ClassModel(x.size))
            part.rows += 1
            part.counts += x
            self.n += 1

    def _z(self, X):
        return np.array([self.parts[c].log_score(X, self.n, self.smooth) for c in sorted(self.parts)])

    def predict(self, X):
        return np.array(sorted(self.parts))[self._z(X).argmax(axis=0)]

    def predictProbs(self, X):
        z = self._z(X)
        post = np.exp(z - z.max(axis=0))
        post /= post.sum(axis=0)
        return post.reshape(len(X), len(self.parts))  # here


class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.parts, self.n = {}, 0
        super().fit(X, y)
