# mistakes: logs-normalised
import numpy as np

class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.addOne = useLaplaceSmoothing
        self.ys = np.array([], dtype=int)
        self.tab = None

    def merge(self, X, y):
        both = np.union1d(self.ys, y)
        tab = np.zeros((both.size, X.shape[1] + 1))
        if self.tab is not None:
            tab[np.isin(both, self.ys)] = self.tab
        np.add.at(tab, np.searchsorted(both, y), np.c_[np.ones(len(X)), X])
        self.ys, self.tab = both, tab

    def fit(self, X, y):
        self.__init__(self.addOne)
        self.merge(X, y)

    def logJoint(self, X):
        m, f = self.tab[:, 0], self.tab[:, 1:] + self.addOne
        lp = np.log(np.fmax(f.T / f.sum(axis=1), np.finfo(float).tiny))
        return np.log(m / m.sum()) + X @ lp

    def predict(self, X):
        return self.ys[np.argmax(self.logJoint(X), axis=1)]

    def predictProbs(self, X):
        z = self.logJoint(X)
        z = z - z.max(axis=1, keepdims=True)
        total = z.sum(axis=1, keepdims=True)
        return np.divide(z, total, out=np.full(z.shape, 1 / z.shape[1]), where=total != 0)

class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        self.merge(np.atleast_2d(X), np.atleast_1d(y))
