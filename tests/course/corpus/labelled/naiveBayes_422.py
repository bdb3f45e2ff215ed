# Wrong from: priors
# Right: self.docs[label] = self.docs.get(label, 0) + len(block)
import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin


def _rows(X):
    X = X.toarray() if sparse.issparse(X) else X
    return np.array(X, dtype=float, ndmin=2)


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        X, y = _rows(X), np.ravel(y)
        self.docs = {label: int((y == label).sum()) for label in set(y)}
        self.words = {label: X[y == label].sum(axis=0) for label in set(y)}
        return self

    def _score(self, X, label):
        prior = self.docs[label] / sum(self.docs.values())
        counts = self.words[label] + (1 if self.useLaplaceSmoothing else 0)
        return np.log(prior) + special.xlogy(X, counts / counts.sum()).sum(axis=1)

    def predictProbs(self, X):
        X = _rows(X)
        z = np.column_stack([self._score(X, label) for label in sorted(self.docs)])
        return special.softmax(z, axis=1)

    def predict(self, X):
        return np.array(sorted(self.docs))[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        X, y = _rows(X), np.ravel(y)
        if not hasattr(self, "docs"):
            self.docs, self.words = {}, {}
        for label in set(y):
            block = X[y == label]
            self.docs[label] = self.docs.get(label, 0) + 1  # here
            self.words[label] = self.words.get(label, 0) + block.sum(axis=0)
        return self
