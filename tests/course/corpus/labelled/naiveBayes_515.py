# Wrong from: posteriors
# Right: out.append([v / sum(e) for v in e])
import math
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = 1 if useLaplaceSmoothing else 0
        self.docs, self.words, self.total = {}, {}, 0

    def add(self, X, y):
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        self.total += len(y)
        for row, label in zip(X, y):
            if label not in self.docs:
                self.docs[label] = 0
                self.words[label] = np.zeros(len(row))
            self.docs[label] += 1
            self.words[label] += row

    def fit(self, X, y):
        self.docs, self.words, self.total = {}, {}, 0
        self.add(X, y)

    def score(self, row, label):
        prior = self.docs[label] / self.total
        top = self.words[label] + self.smooth
        p = top / (top.sum() or 1)
        s = math.log(prior)
        for j in np.nonzero(row)[0]:
            s += row[j] * math.log(max(p[j], 1e-300))
        return s

    def predictProbs(self, X):
        out = []
        for row in np.atleast_2d(X):
            z = [self.score(row, label) for label in sorted(self.docs)]
            e = [math.exp(v - max(z)) for v in z]
            out.append([v / sum(z) for v in z])  # here
        return np.array(out)

    def predict(self, X):
        labels = sorted(self.docs)
        return np.array([labels[np.argmax(p)] for p in self.predictProbs(X)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.add(X, y)
