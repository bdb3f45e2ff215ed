# Wrong from: scores. The log prior is inside the sum over the features, so it is counted d times.
import numpy as np
from scipy.special import xlogy


def estimate(X, y, smooth):
    classes, sizes = np.unique(y, return_counts=True)
    member = (y[None, :] == classes[:, None]).astype(float)
    N = member @ X
    a = 1 if smooth else 0
    return classes, sizes / len(y), (N + a) / (N.sum(1, keepdims=True) + a * X.shape[1])


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = useLaplaceSmoothing
        self.X = self.y = None

    def fit(self, X, y):
        self.classes, self.pi, self.phi = estimate(X, y, self.smooth)

    def predictProbs(self, X):
        Z = np.zeros((len(self.classes), len(X)))
        for c in range(len(self.classes)):
            Z[c] = np.sum(np.log(self.pi[c]) + xlogy(X, self.phi[c]), axis=1)  # here
        Z = np.exp(Z - Z.max(axis=0))
        return (Z / Z.sum(axis=0)).T

    def predict(self, X):
        return self.classes[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if self.X is None:
            self.X, self.y = np.array(X, ndmin=2), np.array(y, ndmin=1)
        else:
            self.X, self.y = np.vstack([self.X, X]), np.append(self.y, y)
        NaiveBayes.fit(self, self.X, self.y)
