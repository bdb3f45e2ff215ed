# Wrong from: posteriors. The row sums lose their second axis, so the division crashes unless there are as many rows as classes, or one.
import numpy as np
from scipy import special


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.ids, self.m, self.sums = [], [], []

    def absorb(self, X, y):
        for x, c in zip(X, y):
            if c not in self.ids:
                self.ids.append(c)
                self.m.append(0)
                self.sums.append(np.zeros(x.size))
            k = self.ids.index(c)
            self.m[k] += 1
            self.sums[k] += x
        order = np.argsort(self.ids)
        self.classes = np.array(self.ids)[order]
        self.classProbs = np.array(self.m)[order] / sum(self.m)
        S = np.array(self.sums)[order] + (1 if self.useLaplaceSmoothing else 0)
        self.featureProbs = (S.T / S.sum(axis=1)).T

    def fit(self, X, y):
        self.ids, self.m, self.sums = [], [], []
        self.absorb(X, y)

    def logScores(self, X):
        like = [special.xlogy(x, self.featureProbs).sum(axis=1) for x in X]
        return np.array(like) + np.log(self.classProbs)

    def predict(self, X):
        return self.classes[np.argmax(self.logScores(X), axis=1)]

    def predictProbs(self, X):
        z = self.logScores(X)
        ez = np.exp(z - np.amax(z, axis=1)[:, np.newaxis])
        return ez / np.sum(ez, axis=1)  # here


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.absorb(np.atleast_2d(X), np.atleast_1d(y))
