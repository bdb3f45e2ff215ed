"""Tables indexed by the label itself, which grow."""
import numpy as np

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing, self.counts = useLaplaceSmoothing, None

    def fit(self, X, y):
        self.counts = None
        return self.add(X, y)

    def add(self, X, y):
        if self.counts is None:
            self.counts, self.sizes = np.zeros((0, X.shape[1])), np.zeros(0)
        more = max(0, y.max() + 1 - len(self.sizes))
        self.counts, self.sizes = np.pad(self.counts, [(0, more), (0, 0)]), np.pad(self.sizes, (0, more))
        np.add.at(self.counts, y, X)
        np.add.at(self.sizes, y, 1)
        return self

    def predictProbs(self, X):
        seen = self.sizes > 0
        p = self.counts[seen] + self.useLaplaceSmoothing
        z = X @ np.log(np.maximum(p / p.sum(1)[:, None], 1e-300)).T + np.log(self.sizes[seen])
        e = np.exp(z - z.max(1)[:, None])
        return np.asmatrix(e / e.sum(1)[:, None])

    def predict(self, X):
        return np.flatnonzero(self.sizes)[np.asarray(self.predictProbs(X)).argmax(1)]

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        return self.add(X.reshape(-1, X.shape[-1]), np.ravel(y))
