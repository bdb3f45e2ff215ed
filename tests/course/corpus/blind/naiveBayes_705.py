# Wrong from: probabilities
# Right: self.stats[c] = (old_n + len(block), old_sum + block.sum(axis=0))
"""Multinomial naive Bayes, batch and online."""
import numpy as np
from scipy.special import logsumexp


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.pseudo = 1.0 if useLaplaceSmoothing else 0.0
        self.stats = {}

    def _absorb(self, X, y):
        X, y = np.atleast_2d(X).astype(float), np.ravel(y)
        for c in np.unique(y):
            block = X[y == c]
            old_n, old_sum = self.stats.get(c, (0, 0.0))
            self.stats[c] = (old_n + len(block), block.sum(axis=0))  # here
        self.labels = np.array(sorted(self.stats))
        sizes = np.array([self.stats[c][0] for c in self.labels])
        table = np.vstack([self.stats[c][1] for c in self.labels])
        smoothed = table + self.pseudo
        self.log_prior = np.log(sizes) - np.log(sizes.sum())
        with np.errstate(divide="ignore"):
            self.log_lik = np.log(smoothed) - np.log(smoothed.sum(axis=1, keepdims=True))
        return self

    def fit(self, X, y):
        self.stats = {}
        return self._absorb(X, y)

    def _joint(self, X):
        # nan_to_num keeps 0 * log(0) from turning into nan
        return X @ np.nan_to_num(self.log_lik, neginf=-1e30).T + self.log_prior

    def predict(self, X):
        return self.labels[self._joint(X).argmax(axis=1)]

    def predictProbs(self, X):
        joint = self._joint(X)
        return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        return self._absorb(X, y)
