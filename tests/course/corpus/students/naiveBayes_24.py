# mistakes: k-is-max-label
import numpy as np
from scipy.special import logsumexp, xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.alpha = 1.0 if useLaplaceSmoothing else 0.0
        self._X, self._y = [], []

    def fit(self, X, y):
        y = np.asarray(y).astype(int)
        self.support = np.arange(min(0, y.min()), y.max() + 1)
        self.params = []
        for c in self.support:
            mine = X[y == c]
            counts = mine.sum(axis=0) + self.alpha
            self.params.append((len(mine) / len(X), counts / (counts.sum() or 1.0)))

    def predictProbs(self, X):
        logp = np.full((len(X), len(self.support)), -np.inf)
        for slot, (prior, p) in enumerate(self.params):
            if prior > 0:
                logp[:, slot] = np.log(prior) + xlogy(X, p).sum(-1)
        return np.exp(logp - logsumexp(logp, axis=-1)[:, None])

    def predict(self, X):
        return self.support[self.predictProbs(X).argmax(-1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self._X += np.atleast_2d(X).tolist()
        self._y += np.ravel(y).tolist()
        super().fit(np.array(self._X), self._y)
