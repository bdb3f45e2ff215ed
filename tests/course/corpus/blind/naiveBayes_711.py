# Wrong from: probabilities
# Right: self.theta = (self.featureCounts + 1) / (totals + d)
import numpy as np
from scipy.special import xlogy


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        y = np.ravel(y)
        self.classes = np.unique(y)
        self.classCounts = np.array([np.sum(y == c) for c in self.classes])
        self.featureCounts = np.array([X[y == c].sum(axis=0) for c in self.classes], dtype=float)
        self.estimate()
        return self

    def estimate(self):
        K, d = self.featureCounts.shape
        self.priors = self.classCounts / self.classCounts.sum()
        totals = self.featureCounts.sum(axis=1, keepdims=True)
        if self.useLaplaceSmoothing:
            self.theta = (self.featureCounts + 1) / (totals + K)  # here
        else:
            self.theta = self.featureCounts / totals

    def logScores(self, X):
        loglik = xlogy(X[:, None, :], self.theta).sum(axis=2)
        return loglik + np.log(self.priors)

    def predict(self, X):
        return self.classes[np.argmax(self.logScores(X), axis=1)]

    def predictProbs(self, X):
        z = self.logScores(X)
        z = z - z.max(axis=1, keepdims=True)
        p = np.exp(z)
        return p / p.sum(axis=1, keepdims=True)


class OnlineNaiveBayes(NaiveBayes):

    def __init__(self, useLaplaceSmoothing=True):
        super().__init__(useLaplaceSmoothing)
        self.classes = None

    def fit(self, X, y):
        X = np.atleast_2d(X)
        y = np.ravel(y)
        if self.classes is None:
            return super().fit(X, y)
        for row, label in zip(X, y):
            if label not in self.classes:
                pos = np.searchsorted(self.classes, label)
                self.classes = np.union1d(self.classes, [label])
                self.classCounts = np.insert(self.classCounts, pos, 0)
                self.featureCounts = np.insert(self.featureCounts, pos, 0, axis=0)
            k = np.searchsorted(self.classes, label)
            self.classCounts[k] += 1
            self.featureCounts[k] += row
        self.estimate()
        return self
