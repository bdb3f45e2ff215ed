# mistakes: labels-as-indexes, changes-x
import numpy as np


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.pastX = []
        self.pastY = []

    def fit(self, X, y):
        found, firstRows = np.unique(y, return_index=True)
        if self.useLaplaceSmoothing:
            X[firstRows] += 1
        indicator = np.equal.outer(np.arange(1, len(found) + 1), y) * 1.0
        perClass = np.dot(indicator, X) + 1e-200
        self.weights = np.log(perClass) - np.log(perClass.sum(axis=1, keepdims=True))
        self.bias = np.log(indicator.mean(axis=1))

    def predictProbs(self, X):
        act = np.inner(X, self.weights) + self.bias
        for row in act:
            row[:] = np.exp(row - max(row))
            row /= sum(row)
        return act

    def predict(self, X):
        return 1 + np.argmax(self.predictProbs(X), axis=1)


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        self.pastX.append(np.array(X))
        self.pastY.append(np.array(y))
        NaiveBayes.fit(self, np.vstack(self.pastX), np.hstack(self.pastY))
