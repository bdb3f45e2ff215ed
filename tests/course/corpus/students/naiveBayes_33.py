# mistakes: added
import numpy as np


class _Counts:
    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing
        self.records = []

    def _summaries(self):
        for label in self._labels():
            rows = [x for x, t in self.records if t == label]
            freq = sum(rows) + (1 if self.laplace else 0)
            yield len(rows) / len(self.records), freq / freq.sum()

    def _labels(self):
        return np.unique([t for _, t in self.records])

    def predictProbs(self, X):
        belief = np.array([py + (px ** X).sum(axis=1) for py, px in self._summaries()])
        return np.transpose(belief / belief.sum(axis=0))

    def predict(self, X):
        return self._labels()[self.predictProbs(X).argmax(axis=1)]


class NaiveBayes(_Counts):
    def fit(self, X, y):
        self.records = list(zip(X.copy(), y))


class OnlineNaiveBayes(_Counts):
    def fit(self, X, y):
        self.records.extend(zip(np.atleast_2d(X).copy(), np.atleast_1d(y)))
