# Wrong from: posteriors. The scores are logarithms to base 2, but they are turned back with exp.
import numpy as np


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.start = 1.0 if useLaplaceSmoothing else 0.0
        self.freq, self.size = {}, {}

    def fit(self, X, y):
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        for c in np.unique(y):
            self.freq[c] = self.freq.get(c, self.start) + X[y == c].sum(axis=0)
            self.size[c] = self.size.get(c, 0) + np.sum(y == c)
        self.ys = np.array(sorted(self.size))
        self.prior = np.array([self.size[c] for c in self.ys]) / sum(self.size.values())
        self.cond = np.stack([self.freq[c] / self.freq[c].sum() for c in self.ys], axis=1)
        return self

    def bits(self, X):
        lg = np.log2(self.cond, out=np.zeros_like(self.cond), where=self.cond > 0)
        impossible = (X > 0) @ (self.cond == 0)
        return np.where(impossible, -np.inf, X @ lg + np.log2(self.prior))

    def predict(self, X):
        return self.ys[self.bits(X).argmax(axis=1)]

    def predictProbs(self, X):
        z = self.bits(X)
        z -= z.max(axis=1, keepdims=True)
        unnormalised = np.exp(z)  # here
        return unnormalised / unnormalised.sum(axis=1, keepdims=True)


class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.freq.clear()
        self.size.clear()
        return super().fit(X, y)
