# Wrong from: probabilities
# Right: numerators = self.wordTotals[c].copy()
import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin


class NaiveBayes(ClassifierMixin, BaseEstimator):

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.clear()

    def clear(self):
        self.wordTotals = dict()
        self.classSizes = dict()
        self.logPriors = dict()
        self.logCondProbs = dict()
        self.size = 0

    def convert(self, X):
        if (issparse(X)):
            return np.atleast_2d(X.toarray())
        return np.atleast_2d(X)

    def update(self, X, y):
        X = self.convert(X)
        y = np.ravel(y)
        for i in range(X.shape[0]):
            c = y[i]
            if (c not in self.classSizes):
                self.classSizes[c] = 0
                self.wordTotals[c] = np.zeros(X.shape[1])
            self.classSizes[c] += 1
            self.wordTotals[c] += X[i]
            self.size += 1

        for c in self.classSizes.keys():
            self.logPriors[c] = np.log(self.classSizes[c]) - np.log(self.size)
            numerators = self.wordTotals[c]  # here
            if (self.useLaplaceSmoothing):
                numerators += 1
            with np.errstate(divide="ignore"):
                self.logCondProbs[c] = np.log(numerators / np.sum(numerators))

    def fit(self, X, y):
        self.clear()
        self.update(X, y)
        return self

    def predictProbs(self, X):
        X = self.convert(X)
        classArr = sorted(self.classSizes.keys())
        retVal = np.zeros((X.shape[0], len(classArr)))
        for i in range(X.shape[0]):
            used = np.flatnonzero(X[i])
            temp = np.zeros(len(classArr))
            for k in range(len(classArr)):
                c = classArr[k]
                temp[k] = self.logPriors[c] + np.sum(X[i][used] * self.logCondProbs[c][used])
            temp = np.exp(temp - np.amax(temp))
            retVal[i] = temp / np.sum(temp)
        return retVal

    def predict(self, X):
        classArr = np.array(sorted(self.classSizes.keys()))
        indices = np.argmax(self.predictProbs(X), axis=1)
        return classArr[indices]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        self.update(X, y)
        return self
