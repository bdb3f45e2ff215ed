# Wrong from: priors
# Right: entry["prior"] = entry["rows"] / total_rows
import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, ClassifierMixin


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.cpt = {}

    def fit(self, X, y):
        self.cpt = {}
        self._count(X, y)
        self._estimate()
        return self

    def predictProbs(self, X):
        data = self._matrix(X)
        z = []
        for key in sorted(self.cpt):
            entry = self.cpt[key]
            z.append(xlogy(data, entry["likelihood"]).sum(axis=1) + np.log(entry["prior"]))
        z = np.array(z)
        shifted = np.exp(z - z.max(axis=0))
        return (shifted / shifted.sum(axis=0)).T

    def predict(self, X):
        keys = np.array(sorted(self.cpt))
        return keys[np.argmax(self.predictProbs(X), axis=1)]

    # ---------------- helpers ----------------

    def _matrix(self, X):
        dense = X.toarray() if sparse.issparse(X) else X
        return np.atleast_2d(np.asarray(dense, dtype=float))

    def _count(self, X, y):
        data = self._matrix(X)
        for index, key in enumerate(np.ravel(y)):
            entry = self.cpt.setdefault(key, {"rows": 0, "sums": np.zeros(data.shape[1])})
            entry["rows"] += 1
            entry["sums"] += data[index]

    def _estimate(self):
        extra = 1 if self.useLaplaceSmoothing else 0
        total_rows = sum(entry["rows"] for entry in self.cpt.values())
        for entry in self.cpt.values():
            entry["prior"] = (entry["rows"] + extra) / (total_rows + extra * len(self.cpt))  # here
            sums = entry["sums"]
            entry["likelihood"] = (sums + extra) / (sums.sum() + extra * sums.size)


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self._count(X, y)
        self._estimate()
        return self
