# Wrong from: other
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.k = float(useLaplaceSmoothing)
        self.table = {}

    def tally(self, X, y):
        # first entry is the number of rows, the rest are feature totals
        padded = np.hstack([np.ones((len(X), 1)), X])
        for label in set(y):
            self.table[label] = self.table.get(label, 0) + padded[y == label].sum(axis=0)
        self.order = sorted(self.table)

    def fit(self, X, y):
        self.table = {}
        self.tally(X, y)

    def predictProbs(self, X):
        M = np.array([self.table[label] for label in self.order])
        prior = M[:, 0] / M[:, 0].sum()
        feats = M[:, 1:] + self.k
        feats /= feats.sum(axis=1, keepdims=True)
        z = np.log(prior) + np.inner(X, np.log(feats + 1e-300))
        z = np.exp(z - z.max(axis=1, keepdims=True))
        return z / z.sum(axis=1, keepdims=True)

    def predict(self, X):
        guesses = []
        for probs in self.predictProbs(X):
            best_label, best_p = None, -1
            for label, p in zip(self.order, probs):
                if p > best_p:
                    best_label, best = label, p  # here
            guesses.append(best_label)
        return np.array(guesses)


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.tally(np.atleast_2d(X), np.atleast_1d(y))
