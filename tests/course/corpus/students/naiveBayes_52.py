# mistakes: one-row, other, nan-at-zero
# other: the columns of predictProbs follow the order in which labels first appeared, not sorted label order
import numpy as np

class Bucket:
    def __init__(self, name, d):
        self.name = name
        self.size = 0
        self.hits = [0.0 for j in range(d)]

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.plus = 1 * useLaplaceSmoothing
        self.buckets = []

    def learn(self, X, y):
        n, d = X.shape
        for i in range(n):
            found = [b for b in self.buckets if b.name == y[i]]
            if len(found) == 0:
                found = [Bucket(y[i], d)]
                self.buckets += found
            found[0].size += 1
            for j in range(d):
                found[0].hits[j] += X[i, j]

    def fit(self, X, y):
        self.buckets = []
        self.learn(X, y)

    def predictProbs(self, X):
        everyone = sum([b.size for b in self.buckets])
        L = np.zeros((len(X), len(self.buckets)))
        for k, b in enumerate(self.buckets):
            L[:, k] = np.log(b.size / everyone)
            bottom = sum(b.hits) + self.plus * len(b.hits)
            for j, h in enumerate(b.hits):
                L[:, k] += X[:, j] * np.log((h + self.plus) / bottom)
        L -= np.amax(L, axis=1, keepdims=True)
        return np.exp(L) / np.exp(L).sum(axis=1, keepdims=True)

    def predict(self, X):
        return np.array([self.buckets[k].name for k in np.argmax(self.predictProbs(X), 1)])

class OnlineNaiveBayes(NaiveBayes):
    fit = NaiveBayes.learn
