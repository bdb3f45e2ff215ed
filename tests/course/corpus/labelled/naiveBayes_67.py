# Wrong from: probabilities. The online model inserts a new label and its size in sorted place, but appends its row of feature counts at the bottom.
import bisect

import numpy as np
from scipy import special


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.pseudo = float(useLaplaceSmoothing)
        self.ys, self.ny, self.nxy = [], [], []

    def fit(self, X, y):
        self.ys = np.unique(y).tolist()
        self.ny = [np.sum(y == c) for c in self.ys]
        self.nxy = [np.sum(X[y == c], axis=0) for c in self.ys]

    def log_joint(self, X):
        columns = []
        for size, counts in zip(self.ny, self.nxy):
            p = (counts + self.pseudo) / (counts.sum() + self.pseudo * len(counts))
            columns.append(np.log(size / sum(self.ny)) + special.xlogy(X, p).sum(axis=1))
        return np.transpose(columns)

    def predict(self, X):
        return np.take(self.ys, self.log_joint(X).argmax(axis=1))

    def predictProbs(self, X):
        return special.softmax(self.log_joint(X), axis=1)


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if np.ndim(X) == 1:
            X, y = [X], [y]
        for x, c in zip(X, y):
            k = bisect.bisect_left(self.ys, c)
            if c not in self.ys:
                self.ys.insert(k, c)
                self.ny.insert(k, 0)
                self.nxy.append(np.zeros(len(x)))  # here
            self.ny[k] += 1
            self.nxy[k] += x
