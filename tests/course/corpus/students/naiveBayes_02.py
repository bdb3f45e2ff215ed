# mistakes: labels-as-indexes, one-row
import numpy as np
from scipy.special import softmax, xlogy


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.allX = None
        self.allY = None

    def fit(self, X, y):
        n, d = X.shape
        K = len(np.unique(y))
        self.prior = np.zeros(K)
        self.theta = np.zeros((K, d))
        for k in range(K):
            Xk = X[y == k]
            self.prior[k] = len(Xk) / n
            occ = Xk.sum(axis=0)
            if self.useLaplaceSmoothing:
                occ = occ + 1
            self.theta[k] = occ / occ.sum()

    def predictProbs(self, X):
        z = xlogy(X[:, None, :], self.theta).sum(axis=2) + np.log(self.prior)
        return softmax(z, axis=1)

    def predict(self, X):
        return np.argmax(self.predictProbs(X), axis=1)


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        n, d = X.shape
        if self.allX is None:
            self.allX, self.allY = np.empty((0, d)), np.empty(0)
        self.allX = np.vstack([self.allX, X])
        self.allY = np.append(self.allY, y)
        NaiveBayes.fit(self, self.allX, self.allY)
