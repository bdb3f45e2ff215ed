# mistakes: one-row
import numpy as np

class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.featSum = dict()
        self.numInst = dict()

    def absorb(self, block, c):
        if c not in self.numInst:
            self.numInst[c] = 0
            self.featSum[c] = np.zeros(block.shape[-1])
        self.numInst[c] += block.shape[0]
        self.featSum[c] += block.sum(axis=0)

    def fit(self, X, y):
        self.featSum.clear()
        self.numInst.clear()
        for c in set(y):
            self.absorb(X[y == c], c)

    def predictProbs(self, X):
        cols = []
        for c in sorted(self.numInst):
            f = self.featSum[c] + (1 if self.useLaplaceSmoothing else 0)
            terms = X * np.log(np.where(X > 0, f / f.sum(), 1.0))
            cols.append(terms.sum(axis=1) + np.log(self.numInst[c] / sum(self.numInst.values())))
        Z = np.stack(cols)
        E = np.exp(Z - Z.max(axis=0))
        return (E / E.sum(axis=0)).T

    def predict(self, X):
        return np.sort(list(self.numInst))[np.argmax(self.predictProbs(X), axis=1)]

class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        if np.isscalar(y):
            self.absorb(X, y)
            return
        for c in set(y):
            self.absorb(X[y == c], c)
