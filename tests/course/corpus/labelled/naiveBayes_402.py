# Wrong from: scores
# Right: score = math.log(self.prior[label])
import math

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


def getRows(X):
    if hasattr(X, "toarray"):
        X = X.toarray()
    return np.atleast_2d(X).astype(float).tolist()


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def addExamples(self, X, y):
        for row, label in zip(getRows(X), np.ravel(y).tolist()):
            if label not in self.docCount:
                self.docCount[label] = 0
                self.wordCount[label] = [0.0] * len(row)
            self.docCount[label] += 1
            for j in range(len(row)):
                self.wordCount[label][j] += row[j]

        self.prior = {}
        self.condProb = {}
        extra = 1 if self.useLaplaceSmoothing else 0
        for label in self.docCount:
            self.prior[label] = self.docCount[label] / sum(self.docCount.values())
            words = self.wordCount[label]
            bottom = sum(words) + extra * len(words)
            self.condProb[label] = [(w + extra) / bottom if bottom else 0.0 for w in words]

    def fit(self, X, y):
        self.docCount = {}
        self.wordCount = {}
        self.addExamples(X, y)
        return self

    def logScore(self, row, label):
        score = self.prior[label]  # here
        for j in range(len(row)):
            if row[j] == 0:
                continue
            if self.condProb[label][j] == 0:
                return -math.inf
            score += row[j] * math.log(self.condProb[label][j])
        return score

    def predictProbs(self, X):
        result = []
        for row in getRows(X):
            scores = [self.logScore(row, label) for label in sorted(self.prior)]
            biggest = max(scores)
            exps = [math.exp(s - biggest) for s in scores]
            result.append([e / sum(exps) for e in exps])
        return np.array(result)

    def predict(self, X):
        labels = sorted(self.prior)
        return np.array([labels[np.argmax(p)] for p in self.predictProbs(X)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if not hasattr(self, "docCount"):
            self.docCount = {}
            self.wordCount = {}
        self.addExamples(X, y)
        return self
