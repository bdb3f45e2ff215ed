# Wrong from: probabilities
# Right: denom = np.sum(subset)
import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator, ClassifierMixin

def fix(X):
    if scipy.sparse.issparse(X):
        X = X.todense()
    return np.array(X, dtype=float, ndmin=2)

class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        X = fix(X)
        y = np.array(y, ndmin=1)
        self.ys, howmany = np.unique(y, return_counts=True)
        self.logPY = np.log(howmany/len(y))
        self.logPXY = []
        for lab in self.ys:
            subset = X[np.where(y == lab)]
            numer = np.sum(subset, axis=0)
            denom = len(subset)  # here
            if self.useLaplaceSmoothing:
                numer = numer + 1
                denom = denom + X.shape[1]
            self.logPXY.append(np.log(numer/denom))
        return self

    def predictProbs(self, X):
        X = fix(X)
        P = []
        for i in range(X.shape[0]):
            nz = np.nonzero(X[i])[0]
            zs = []
            for c in range(len(self.ys)):
                zs.append(self.logPY[c] + np.dot(X[i, nz], self.logPXY[c][nz]))
            zs = np.array(zs) - np.max(zs)
            P.append(np.exp(zs)/np.sum(np.exp(zs)))
        return np.array(P)

    def predict(self, X):
        P = self.predictProbs(X)
        return np.array([self.ys[p.argmax()] for p in P])

class OnlineNaiveBayes(NaiveBayes):
    def __init__(self, useLaplaceSmoothing=True):
        NaiveBayes.__init__(self, useLaplaceSmoothing)
        self.oldX = []
        self.oldy = []

    def fit(self, X, y):
        self.oldX.extend(fix(X))
        self.oldy.extend(np.array(y, ndmin=1))
        NaiveBayes.fit(self, self.oldX, self.oldy)
        return self
