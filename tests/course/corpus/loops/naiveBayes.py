"""Dictionaries and loops. The online class is written apart, and columns follow first sight."""
import math
import numpy as np

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = useLaplaceSmoothing

    def fit(self, X, y):
        self.rows, self.counts = {}, {}
        for i in range(X.shape[0]):
            self.learn(X[i], y[i])

    def learn(self, x, label):
        if label not in self.rows:
            self.rows[label], self.counts[label] = 0, [0.0] * len(x)
        self.rows[label] += 1
        for j in range(len(x)):
            self.counts[label][j] += x[j]

    def predictProbs(self, X):
        out = np.zeros((len(X), len(self.rows)))
        for k, label in enumerate(self.rows):
            counts, total = self.counts[label], sum(self.counts[label])
            for i, x in enumerate(X.tolist()):
                z = math.log(self.rows[label] / sum(self.rows.values()))
                for j in range(len(x)):
                    if x[j] > 0:
                        p = (counts[j] + 1) / (total + len(x)) if self.smooth else counts[j] / total
                        z += x[j] * math.log(p) if p > 0 else -math.inf
                out[i, k] = z
        for i in range(len(X)):
            out[i] = np.exp(out[i] - max(out[i]))
            out[i] /= sum(out[i])
        return out

    def predict(self, X):
        return np.array([list(self.rows)[np.argmax(p)] for p in self.predictProbs(X)])

class OnlineNaiveBayes(NaiveBayes):
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth, self.rows, self.counts = useLaplaceSmoothing, {}, {}

    def fit(self, X, y):
        if X.ndim == 1:
            return self.learn(X, y)
        for x, label in zip(X, y):
            self.learn(x, label)
