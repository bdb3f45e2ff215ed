import numpy as np
from scipy.special import xlogy


class NaiveBayes:
    # one vector per label: slot 0 counts the rows, the rest count the features
    def __init__(self, useLaplaceSmoothing=True):
        self.pseudo = 1.0 if useLaplaceSmoothing else 0.0
        self.acc = {}

    def start(self):
        return {}

    def fit(self, X, y):
        acc = self.start()
        for lab, v in zip(np.ravel(y).tolist(), np.insert(np.atleast_2d(X).astype(float), 0, 1, axis=1)):
            acc[lab] = acc[lab] + v if lab in acc else v
        self.acc = dict(sorted(acc.items()))

    @property
    def params(self):
        A = np.array(list(self.acc.values()))
        F = A[:, 1:] + self.pseudo
        tot = F.sum(1, keepdims=True)
        return np.c_[A[:, 0] / A[:, 0].sum(), F / np.where(tot > 0, tot, 1)]

    def predictProbs(self, X):
        X1 = np.insert(np.atleast_2d(X), 0, 1, axis=1)
        z = xlogy(X1[:, None, :], self.params[None]).sum(2)
        z[np.isneginf(z).all(1)] = 0
        return np.exp(z - np.logaddexp.reduce(z, axis=1)[:, None])

    def predict(self, X):
        return np.take(list(self.acc), self.predictProbs(X).argmax(1))


class OnlineNaiveBayes(NaiveBayes):
    def start(self):
        return self.acc
