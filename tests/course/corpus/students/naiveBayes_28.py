# mistakes: k-is-max-label, labels-as-indexes, smooths-again
import numpy as np
import scipy.special


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.Ny = None

    def accumulate(self, X, y):
        if self.Ny is None:
            self.Ny, self.Nyi = np.zeros(0), np.zeros((0, X.shape[1]))
        while len(self.Ny) <= y.max():
            self.Ny = np.append(self.Ny, 0)
            self.Nyi = np.vstack((self.Nyi, np.zeros(X.shape[1])))
        self.Ny += np.bincount(y, minlength=len(self.Ny))
        np.add.at(self.Nyi, y, X)
        if self.useLaplaceSmoothing:
            self.Nyi += 1

    def fit(self, X, y):
        self.Ny = None
        self.accumulate(X, y.astype(int))

    def predictProbs(self, X):
        Pyi = self.Nyi / np.maximum(self.Nyi.sum(axis=1), 1e-12)[:, None]
        z = np.array([scipy.special.xlogy(x, Pyi).sum(axis=1) for x in X])
        return scipy.special.softmax(z + np.log(self.Ny / self.Ny.sum()), axis=1)

    def predict(self, X):
        return self.predictProbs(X).argmax(axis=1)


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        y = np.array(y, dtype=int).flatten()
        self.accumulate(X.reshape(len(y), -1), y)
