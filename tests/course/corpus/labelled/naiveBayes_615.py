# Wrong from: probabilities
# Right: stacked = np.stack([self.bag[t] for t in sorted(self.bag)]) + pseudo
from collections import Counter

import numpy as np
from scipy import sparse, special


def _table(a):
    if sparse.issparse(a):
        return a.toarray().astype(float)
    return np.array(a, dtype=float, ndmin=2)


class NaiveBayes:
    """Only counts are stored. The parameters are properties."""

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self._clear()

    def _clear(self):
        self.frequency = Counter()
        self.bag = {}

    def _observe(self, X, y):
        targets = np.ravel(y).tolist()
        self.frequency.update(targets)
        for target, x in zip(targets, _table(X)):
            self.bag[target] = self.bag.get(target, 0) + x
        return self

    @property
    def pi(self):
        n = sum(self.frequency.values())
        return np.array([self.frequency[t] / n for t in sorted(self.frequency)])

    @property
    def phi(self):
        pseudo = int(self.useLaplaceSmoothing)
        stacked = np.maximum(np.stack([self.bag[t] for t in sorted(self.bag)]), pseudo)  # here
        return stacked / stacked.sum(1)[:, np.newaxis]

    def fit(self, X, y):
        self._clear()
        return self._observe(X, y)

    def predictProbs(self, X):
        X = _table(X)
        columns = [np.log(a) + special.xlogy(X, p).sum(1) for a, p in zip(self.pi, self.phi)]
        return special.softmax(np.transpose(columns), axis=1)

    def predict(self, X):
        names = np.array(sorted(self.frequency))
        return names[self.predictProbs(X).argmax(1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        return self._observe(X, y)
