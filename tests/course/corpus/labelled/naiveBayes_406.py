# Wrong from: probabilities
# Right: tally = self.occurrences[label].copy()
from collections import Counter

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin


def as_matrix(data):
    dense = data.toarray() if sparse.issparse(data) else data
    return np.atleast_2d(np.asarray(dense, dtype=np.float64))


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self._reset()

    def _reset(self):
        self.label_freq = Counter()
        self.occurrences = {}

    def _observe(self, X, y):
        for features, label in zip(as_matrix(X), np.atleast_1d(y)):
            self.label_freq[label] += 1
            self.occurrences[label] = self.occurrences.get(label, 0) + features

    def _estimate(self):
        self.class_names = np.array(sorted(self.label_freq))
        n_seen = sum(self.label_freq.values())
        self.class_prior = np.array([self.label_freq[c] / n_seen for c in self.class_names])
        distributions = []
        for label in self.class_names:
            tally = self.occurrences[label]  # here
            if self.useLaplaceSmoothing:
                tally += 1
            distributions.append(tally / tally.sum())
        self.likelihood = np.vstack(distributions)

    def _log_joint(self, X):
        terms = special.xlogy(as_matrix(X)[:, np.newaxis, :], self.likelihood[np.newaxis])
        return terms.sum(axis=2) + np.log(self.class_prior)

    def fit(self, X, y):
        self._reset()
        self._observe(X, y)
        self._estimate()
        return self

    def predictProbs(self, X):
        return special.softmax(self._log_joint(X), axis=1)

    def predict(self, X):
        return self.class_names[np.argmax(self._log_joint(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        # same as the batch version, only without the reset
        self._observe(X, y)
        self._estimate()
        return self
