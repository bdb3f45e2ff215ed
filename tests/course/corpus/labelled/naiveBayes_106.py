# Wrong from: posteriors. The columns of predictProbs are in the order in which the online model met the labels, not in sorted order.
import numpy as np
from scipy.special import xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.seen, self.sizes, self.sums = [], [], []

    def update(self, X, y):
        for c in np.unique(y):
            if c not in self.seen:
                self.seen.append(c)
                self.sizes.append(0)
                self.sums.append(np.zeros(X.shape[1]))
            k = self.seen.index(c)
            self.sizes[k] += int((y == c).sum())
            self.sums[k] += X[y == c].sum(axis=0)

    def fit(self, X, y):
        self.seen, self.sizes, self.sums = [], [], []
        self.update(X, y)

    def logScores(self, X):
        a = float(self.useLaplaceSmoothing)
        like = [xlogy(X, (s + a) / (s.sum() + a * len(s))).sum(axis=1) for s in self.sums]
        return np.transpose(like) + np.log(self.sizes) - np.log(sum(self.sizes))

    def predict(self, X):
        return np.array([self.seen[k] for k in self.logScores(X).argmax(axis=1)])

    def predictProbs(self, X):
        z = self.logScores(X)
        e = np.exp(z - z.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)  # here


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.update(np.atleast_2d(X), np.atleast_1d(y))
