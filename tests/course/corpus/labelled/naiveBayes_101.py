# Wrong from: probabilities. The feature totals are kept in an integer table, which truncates amounts that are not whole.
import numpy as np
from scipy.special import softmax, xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        self.classes, sizes = np.unique(y, return_counts=True)
        self.prior = sizes / len(y)
        counts = np.zeros((len(self.classes), X.shape[1]), dtype=int)  # here
        for k, c in enumerate(self.classes):
            counts[k] = X[y == c].sum(axis=0)
        if self.useLaplaceSmoothing:
            counts += 1
        self.theta = counts / counts.sum(axis=1, keepdims=True)

    def predictProbs(self, X):
        z = xlogy(X[:, None, :], self.theta[None]).sum(axis=2) + np.log(self.prior)
        return softmax(z, axis=1)

    def predict(self, X):
        return self.classes[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def __init__(self, useLaplaceSmoothing=True):
        super().__init__(useLaplaceSmoothing)
        self.seenX, self.seenY = [], []

    def fit(self, X, y):
        self.seenX.append(np.array(X, ndmin=2))
        self.seenY.append(np.array(y, ndmin=1))
        super().fit(np.vstack(self.seenX), np.concatenate(self.seenY))
