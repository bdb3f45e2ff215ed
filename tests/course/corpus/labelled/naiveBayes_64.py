# Wrong from: probabilities. The table is stored d x K, and the smoothing adds its number of columns, K, to the denominator instead of d.
import numpy as np
from scipy.special import logsumexp, xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        self.classes = np.unique(y)
        Y = (np.reshape(y, (-1, 1)) == self.classes).astype(float)
        self.log_prior = np.log(Y.mean(axis=0))
        counts = X.T @ Y
        if self.useLaplaceSmoothing:
            self.cpt = (counts + 1) / (counts.sum(axis=0) + counts.shape[1])  # here
        else:
            self.cpt = counts / counts.sum(axis=0)

    def _joint(self, X):
        return np.column_stack([xlogy(X, col).sum(axis=1) for col in self.cpt.T]) + self.log_prior

    def predict(self, X):
        return self.classes[self._joint(X).argmax(axis=1)]

    def predictProbs(self, X):
        z = self._joint(X)
        return np.exp(z - logsumexp(z, axis=1, keepdims=True))


class OnlineNaiveBayes(NaiveBayes):
    allX = None

    def fit(self, X, y):
        if self.allX is None:
            self.allX, self.allY = np.array(X, ndmin=2), np.array(y, ndmin=1)
        else:
            self.allX, self.allY = np.vstack([self.allX, X]), np.append(self.allY, y)
        NaiveBayes.fit(self, self.allX, self.allY)
