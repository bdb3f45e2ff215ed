# Wrong from: probabilities. The smoothing is added in place to the stored counts, so the online model gains another 1 at every call of fit.
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing
        self.freq, self.totals = {}, {}

    def fit(self, X, y):
        self.freq, self.totals = {}, {}
        self._update(X, y)

    def _update(self, X, y):
        for c in np.unique(y):
            self.freq[c] = self.freq.get(c, 0) + np.count_nonzero(y == c)
            self.totals[c] = self.totals.get(c, 0.0) + X[y == c].sum(axis=0)
        self.order = sorted(self.freq)
        self.likelihood = {}
        for c in self.order:
            v = self.totals[c]
            if self.laplace:
                v += 1  # here
            self.likelihood[c] = v / v.sum()

    def predictProbs(self, X):
        n = sum(self.freq.values())
        z = np.empty((len(X), len(self.order)))
        for k, c in enumerate(self.order):
            with np.errstate(divide="ignore", invalid="ignore"):
                terms = np.where(X == 0, 0, X * np.log2(self.likelihood[c]))
            z[:, k] = np.log2(self.freq[c] / n) + terms.sum(axis=1)
        odds = 2 ** (z - z.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, X):
        return np.array([self.order[k] for k in self.predictProbs(X).argmax(axis=1)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        y = np.ravel(y)
        self._update(np.reshape(X, (len(y), -1)), y)
