# Wrong from: probabilities. The running total of features is set to zero once, outside the class loop, so each class's denominator includes the earlier classes.
import numpy as np
from scipy.special import xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        n, d = X.shape
        extra = 1.0 if self.useLaplaceSmoothing else 0.0
        self.labelList = np.unique(y)
        self.classProbs = np.zeros(len(self.labelList))
        self.featureProbs = np.zeros((len(self.labelList), d))
        total = 0
        for k in range(len(self.labelList)):
            subset = X[y == self.labelList[k], :]
            self.classProbs[k] = subset.shape[0] / n
            total += subset.sum()  # here
            for j in range(d):
                self.featureProbs[k, j] = (subset[:, j].sum() + extra) / (total + extra * d)

    def predictProbs(self, X):
        probs = np.zeros((X.shape[0], len(self.labelList)))
        for i in range(X.shape[0]):
            z = np.log(self.classProbs) + xlogy(X[i], self.featureProbs).sum(axis=1)
            probs[i] = np.exp(z - np.max(z))
            probs[i] /= np.sum(probs[i])
        return probs

    def predict(self, X):
        return self.labelList[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def __init__(self, useLaplaceSmoothing=True):
        NaiveBayes.__init__(self, useLaplaceSmoothing)
        self.history = []

    def fit(self, X, y):
        self.history.extend(zip(np.array(X, ndmin=2), np.array(y, ndmin=1)))
        rows, labels = zip(*self.history)
        NaiveBayes.fit(self, np.array(rows), np.array(labels))
