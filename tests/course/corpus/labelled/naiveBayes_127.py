# Wrong from: scores
import numpy as np


def log_normalise(z):
    shifted = z - np.max(z, axis=-1, keepdims=True)
    return shifted - np.log(np.sum(np.exp(shifted), axis=-1, keepdims=True))


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.pseudo = 1.0 if useLaplaceSmoothing else 0.0
        self.stats = {}

    def fit(self, X, y):
        self.stats = {}
        self.absorb(X, y)
        return self

    def absorb(self, X, y):
        for c in np.unique(y):
            size, sums = self.stats.get(c, (0, 0))
            self.stats[c] = (size + np.count_nonzero(y == c), sums + X[y == c].sum(axis=0))
        self.classes = np.array(sorted(self.stats))
        sizes = np.array([self.stats[c][0] for c in self.classes])
        sums = np.array([self.stats[c][1] for c in self.classes]) + self.pseudo
        self.class_prob = sizes / sizes.sum()
        self.word_prob = sums.T / sums.sum(axis=1)

    def joint(self, X):
        evidence = X @ np.log(self.word_prob.clip(min=1e-300))
        return evidence + self.class_prob  # here

    def predict(self, X):
        return self.classes[self.joint(X).argmax(axis=1)]

    def predictProbs(self, X):
        return np.exp(log_normalise(self.joint(X)))


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        y = np.ravel(y)
        self.absorb(np.reshape(X, (len(y), -1)), y)
        return self
