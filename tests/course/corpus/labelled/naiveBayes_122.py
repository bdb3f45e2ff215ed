# Wrong from: scores
import math

import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = 1 if useLaplaceSmoothing else 0
        self.docs = {}
        self.words = {}

    def add(self, X, y):
        for row, label in zip(X, y):
            self.docs[label] = self.docs.get(label, 0) + 1
            self.words[label] = self.words.get(label, 0.0) + row

    def fit(self, X, y):
        self.docs, self.words = {}, {}
        self.add(X, y)

    def score_row(self, row, label):
        counts = self.words[label]
        bottom = counts.sum() + self.smooth * len(counts)
        total = math.log(self.docs[label] / sum(self.docs.values()))
        for j in range(len(row)):
            if row[j] > 0:
                p = (counts[j] + self.smooth) / bottom
                if p == 0:
                    return -1e300
                total += math.log(row[j] * p)  # here
        return total

    def predictProbs(self, X):
        result = []
        for row in X:
            z = [self.score_row(row, label) for label in sorted(self.docs)]
            top = [math.exp(v - max(z)) for v in z]
            result.append([v / sum(top) for v in top])
        return np.array(result)

    def predict(self, X):
        labels = sorted(self.docs)
        return np.array([labels[np.argmax(p)] for p in self.predictProbs(X)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if np.ndim(X) == 1:
            X, y = np.array([X]), np.ravel(y)
        self.add(X, y)
