# mistakes: labels-as-indexes, k-is-max-label
import numpy as np
from scipy.special import softmax, xlogy

class NaiveBayes:
    online = False

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.C = None

    def fit(self, X, y):
        X = np.atleast_2d(X)
        y = np.atleast_1d(y).astype(int)
        if self.C is None or not self.online:
            self.C = np.zeros((0, X.shape[1]))
            self.N = np.zeros(0)
        while len(self.N) < y.max() + 1:
            self.C = np.vstack([self.C, np.zeros(X.shape[1])])
            self.N = np.append(self.N, 0)
        np.add.at(self.C, y, X)
        np.add.at(self.N, y, 1)

    def joint(self, X):
        z = np.full((len(X), len(self.N)), -np.inf)
        for k in np.flatnonzero(self.N):
            c = self.C[k] + (1 if self.useLaplaceSmoothing else 0)
            z[:, k] = xlogy(X, c / c.sum()).sum(1) + np.log(self.N[k] / self.N.sum())
        return z

    def predictProbs(self, X):
        return softmax(self.joint(X), axis=1)

    def predict(self, X):
        return self.joint(X).argmax(1)

class OnlineNaiveBayes(NaiveBayes):
    online = True
