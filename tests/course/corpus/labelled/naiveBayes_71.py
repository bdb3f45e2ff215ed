# Wrong from: posteriors. The softmax subtracts each row's maximum in the numerator only, and divides by the sum of the unshifted exponentials.
import numpy as np
from scipy.special import xlogy


def normalise(z):
    shifted = z - np.amax(z, axis=1)[:, np.newaxis]
    return np.exp(shifted) / np.sum(np.exp(z), axis=1)[:, np.newaxis]  # here


class NaiveBayes:
    keep_old = False

    def __init__(self, useLaplaceSmoothing=True):
        self.alpha = int(useLaplaceSmoothing)
        self.table = {}

    def fit(self, X, y):
        if not self.keep_old:
            self.table = {}
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        for c in set(y.tolist()):
            n_old, f_old = self.table.get(c, (0, 0))
            self.table[c] = (n_old + (y == c).sum(), f_old + X[y == c].sum(axis=0))
        self.classes = np.array(sorted(self.table))
        n, f = map(np.array, zip(*[self.table[c] for c in self.classes]))
        self.priors = n / n.sum()
        self.theta = (f + self.alpha) / (f + self.alpha).sum(axis=1, keepdims=True)

    def scores(self, X):
        return np.array([xlogy(x, self.theta).sum(axis=1) for x in X]) + np.log(self.priors)

    def predict(self, X):
        return self.classes[np.argmax(self.scores(X), axis=1)]

    def predictProbs(self, X):
        return normalise(self.scores(X))


class OnlineNaiveBayes(NaiveBayes):
    keep_old = True
