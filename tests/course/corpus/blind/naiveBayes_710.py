# Wrong from: scores
# Right: return np.log(self.get_prior(c)) + terms.sum(axis=1)
from collections import Counter, defaultdict

import numpy as np


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing
        self.label_freq = Counter()
        self.amounts = defaultdict(float)

    def fit(self, X, y):
        rows = np.array(X, dtype=float, ndmin=2)
        targets = np.ravel(y).tolist()
        self.label_freq.update(targets)
        for row, target in zip(rows, targets):
            self.amounts[target] = self.amounts[target] + row
        return self

    def get_prior(self, c):
        return self.label_freq[c] / sum(self.label_freq.values())

    def get_likelihoods(self, c):
        amount = self.amounts[c]
        extra = 1 if self.laplace else 0
        return (amount + extra) / (amount.sum() + extra * len(amount))

    def get_log_score(self, X, c):
        terms = np.where(X > 0, X * np.log(self.get_likelihoods(c)), 0.0)
        return np.log(self.get_prior(c)) * terms.sum(axis=1)  # here

    def predictProbs(self, X):
        Z = np.column_stack([self.get_log_score(X, c) for c in sorted(self.label_freq)])
        E = np.exp(Z - Z.max(axis=1)[:, np.newaxis])
        return E / E.sum(axis=1)[:, np.newaxis]

    def predict(self, X):
        order = np.array(sorted(self.label_freq))
        return order[self.predictProbs(X).argmax(axis=1)]


class NaiveBayes(OnlineNaiveBayes):
    """Same thing, but forgets earlier data on every fit."""

    def fit(self, X, y):
        self.label_freq = Counter()
        self.amounts = defaultdict(float)
        return super().fit(X, y)
