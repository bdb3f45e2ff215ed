# Wrong from: scores
# Right: return evidence + np.log(self.prior)
from collections import Counter, defaultdict

import numpy as np
from scipy.sparse import issparse
from scipy.special import logsumexp, xlogy
from sklearn.base import BaseEstimator, ClassifierMixin


def densify(X):
    return np.atleast_2d(X.toarray() if issparse(X) else X).astype(np.float64)


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self._forget()

    def _forget(self):
        self._support = Counter()
        self._bags = defaultdict(float)

    def _observe(self, X, y):
        tags = np.ravel(y).tolist()
        self._support.update(tags)
        for tag, bag in zip(tags, densify(X)):
            self._bags[tag] = self._bags[tag] + bag
        return self

    @property
    def order(self):
        return sorted(self._support)

    @property
    def prior(self):
        sizes = np.array([self._support[tag] for tag in self.order])
        return sizes / sizes.sum()

    @property
    def theta(self):
        bags = np.stack([self._bags[tag] for tag in self.order]) + int(self.useLaplaceSmoothing)
        return bags / bags.sum(-1, keepdims=True)

    def _log_joint(self, X):
        evidence = xlogy(densify(X)[:, None, :], self.theta[None]).sum(-1)
        return evidence * self.prior  # here

    def fit(self, X, y):
        self._forget()
        return self._observe(X, y)

    def predictProbs(self, X):
        joint = self._log_joint(X)
        return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))

    def predict(self, X):
        return np.take(self.order, self._log_joint(X).argmax(-1))


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        return self._observe(X, y)
