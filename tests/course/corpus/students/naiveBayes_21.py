# mistakes: one-row, wrong-denominator
import numpy as np
from scipy.special import softmax


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.occurrences = {}
        self.samples = {}

    def fit(self, X, y):
        self.occurrences = {c: X[y == c].sum(axis=0) for c in np.unique(y)}
        self.samples = dict(zip(*np.unique(y, return_counts=True)))

    def _log_theta(self, c):
        occ = self.occurrences[c]
        if self.useLaplaceSmoothing:
            return np.log(occ + 1) - np.log(occ.sum() + len(self.samples))
        return np.log(occ / occ.sum() + 1e-250)

    def predictProbs(self, X):
        n = sum(self.samples.values())
        z = [X.dot(self._log_theta(c)) + np.log(self.samples[c] / n) for c in sorted(self.samples)]
        return softmax(np.transpose(z), axis=1)

    def predict(self, X):
        ordered = sorted(self.samples)
        return np.array([ordered[i] for i in self.predictProbs(X).argmax(axis=1)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        for i, c in enumerate(np.atleast_1d(y)):
            self.samples[c] = self.samples.get(c, 0) + 1
            self.occurrences[c] = self.occurrences.get(c, np.zeros(X.shape[-1])) + X[i]
