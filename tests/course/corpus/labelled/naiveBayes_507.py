# Wrong from: probabilities
# Right: wordCounts = wordCounts + 1
import numpy as np
from collections import defaultdict

TINY = 1e-300  # stands in for 0 inside a log


def estimate(wordCounts, smoothing):
    if smoothing:
        wordCounts += 1  # here
    total = wordCounts.sum()
    return wordCounts / total if total > 0 else wordCounts


class OnlineNaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.smoothing = useLaplaceSmoothing
        self.numSeen = 0
        self.classCounts = defaultdict(int)
        self.wordCounts = defaultdict(float)

    def fit(self, X, y):
        X = np.atleast_2d(X)
        y = np.atleast_1d(y)
        self.numSeen += X.shape[0]
        for c in set(y):
            members = X[y == c, :]
            self.classCounts[c] += members.shape[0]
            self.wordCounts[c] += members.sum(axis=0)
        self.classList = np.array(sorted(self.classCounts))
        self.wordProbs = {c: estimate(self.wordCounts[c], self.smoothing) for c in self.classList}

    def predictProbs(self, X):
        columns = []
        for c in self.classList:
            classProb = self.classCounts[c] / self.numSeen
            logLike = X.dot(np.log(self.wordProbs[c] + TINY))
            columns.append(logLike + np.log(classProb))
        logs = np.array(columns)
        raw = np.exp(logs - logs.max(axis=0))
        return (raw / raw.sum(axis=0)).T

    def predict(self, X):
        return self.classList[np.argmax(self.predictProbs(X), axis=1)]


class NaiveBayes(OnlineNaiveBayes):

    def fit(self, X, y):
        self.__init__(self.smoothing)
        OnlineNaiveBayes.fit(self, X, y)
