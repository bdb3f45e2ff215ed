# Wrong from: priors
# Right: newN[old] += self.N
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.C = None

    def tally(self, X, y, classes):
        onehot = (np.ravel(y)[:, None] == classes[None, :]).astype(float)
        return onehot.sum(axis=0), onehot.T.dot(X)

    def fit(self, X, y):
        self.C = np.unique(y)
        self.N, self.F = self.tally(X, y, self.C)
        self.normalize()
        return self

    def normalize(self):
        self.pi = self.N / np.sum(self.N)
        F = self.F.copy()
        if self.useLaplaceSmoothing:
            F += 1
        self.P = F / F.sum(axis=1)[:, None]

    def predictProbs(self, X):
        logP = np.log(np.maximum(self.P, 1e-300))
        logits = np.dot(X, logP.T)
        logits += np.log(self.pi)
        logits -= np.max(logits, axis=1)[:, None]
        unnormalized = np.exp(logits)
        return unnormalized / np.sum(unnormalized, axis=1)[:, None]

    def predict(self, X):
        return self.C[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        X = np.atleast_2d(X)
        if self.C is None:
            return NaiveBayes.fit(self, X, y)
        merged = np.union1d(self.C, np.ravel(y))
        newN, newF = self.tally(X, y, merged)
        old = np.searchsorted(merged, self.C)
        newN[old] = self.N  # here
        newF[old] += self.F
        self.C, self.N, self.F = merged, newN, newF
        self.normalize()
        return self
