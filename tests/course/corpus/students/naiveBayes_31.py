# mistakes: categorical, not-normalised
import numpy as np

LEVELS = 17


def histogram(block):
    block = np.clip(np.rint(block), 0, LEVELS - 1).astype(int)
    return np.array([np.bincount(col, minlength=LEVELS) for col in block.T])


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.fill = 1.0 if useLaplaceSmoothing else 1e-80
        self.hist = {}

    def fit(self, X, y):
        self.hist = {c: histogram(X[y == c]) for c in set(y)}

    def predictProbs(self, X):
        everyone = sum(h[0].sum() for h in self.hist.values())
        picks = np.array([histogram(x[None]) for x in X])
        columns = []
        for c in sorted(self.hist):
            n_c = self.hist[c][0].sum()
            cpt = (self.hist[c] + self.fill) / (n_c + LEVELS * self.fill)
            columns.append(np.tensordot(picks, np.log(cpt)) + np.log(n_c / everyone))
        z = np.column_stack(columns)
        return np.exp(z - np.max(z, axis=1, keepdims=True))

    def predict(self, X):
        return np.asarray(sorted(self.hist))[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if np.ndim(X) == 1:
            X, y = X[None, :], np.array([y])
        for c in set(y):
            self.hist[c] = histogram(X[y == c]) + self.hist.get(c, 0)
