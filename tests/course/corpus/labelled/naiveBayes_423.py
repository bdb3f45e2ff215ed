# Wrong from: scores
# Right: score = math.log(self.getPrior(stats))
import math

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class ClassStats:
    def __init__(self, numFeatures):
        self.numSamples = 0
        self.featureCounts = [0.0] * numFeatures
        self.totalCount = 0.0

    def add(self, row):
        self.numSamples += 1
        for j in range(len(row)):
            self.featureCounts[j] += row[j]
            self.totalCount += row[j]


class NaiveBayes(ClassifierMixin, BaseEstimator):

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.statsMap = {}
        self.numSeen = 0

    def toList(self, X):
        if hasattr(X, "toarray"):
            X = X.toarray()
        return np.atleast_2d(X).tolist()

    def addAll(self, X, y):
        rows = self.toList(X)
        labels = np.ravel(y).tolist()
        for i in range(len(rows)):
            if labels[i] not in self.statsMap:
                self.statsMap[labels[i]] = ClassStats(len(rows[i]))
            self.statsMap[labels[i]].add(rows[i])
            self.numSeen += 1

    def fit(self, X, y):
        self.statsMap = {}
        self.numSeen = 0
        self.addAll(X, y)
        return self

    def getPrior(self, stats):
        return stats.numSamples / self.numSeen

    def getLikelihood(self, stats, j):
        if self.useLaplaceSmoothing == True:
            return (stats.featureCounts[j] + 1) / (stats.totalCount + len(stats.featureCounts))
        else:
            return stats.featureCounts[j] / stats.totalCount

    def getScore(self, stats, row):
        score = self.getPrior(stats)  # here
        for j in range(len(row)):
            if row[j] != 0:
                p = self.getLikelihood(stats, j)
                if p == 0:
                    return -math.inf
                score += row[j] * math.log(p)
        return score

    def predictProbs(self, X):
        output = []
        for row in self.toList(X):
            scores = []
            for key in sorted(self.statsMap.keys()):
                scores.append(self.getScore(self.statsMap[key], row))
            largest = max(scores)
            exps = [math.exp(s - largest) for s in scores]
            output.append([e / sum(exps) for e in exps])
        return np.array(output)

    def predict(self, X):
        keys = sorted(self.statsMap.keys())
        output = []
        for probs in self.predictProbs(X):
            output.append(keys[int(np.argmax(probs))])
        return np.array(output)


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        self.addAll(X, y)
        return self
