# Wrong from: other
import math

import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = useLaplaceSmoothing
        self.docs, self.words = {}, {}

    def add(self, row, label):
        if label not in self.docs:
            self.docs[label] = 0
            self.words[label] = [0.0] * len(row)
        self.docs[label] += 1
        for j in range(len(row)):
            self.words[label][j] += row[j]

    def fit(self, X, y):
        self.docs, self.words = {}, {}
        for row, label in zip(X, y):
            self.add(row, label)

    def prior(self, label):
        return self.docs[label] / sum(self.docs.values())

    def word_probs(self, label):
        counts = self.words[label]
        if self.smooth:
            return [(c + 1) / (sum(counts) + len(counts)) for c in counts]
        return [c / sum(counts) for c in counts]

    def log_joint(self, row, label):
        score = math.log(self.prior(label))
        for amount, p in zip(row, self.word_probs(label)):
            if amount > 0:
                score += amount * math.log(p) if p > 0 else -math.inf
        return score

    def predictProbs(self, X):
        result = []
        for row in X:
            z = [self.log_joint(row, label) for label in sorted(self.docs)]
            shifted = [math.exp(v - max(z)) for v in z]
            result.append([v / sum(shifted) for v in shifted])
        return np.array(result)

    def predict(self, X):
        labels = list(self.docs)  # here
        return np.array([labels[k] for k in self.predictProbs(X).argmax(axis=1)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        for row, label in zip(np.atleast_2d(X), np.atleast_1d(y)):
            self.add(row, label)
