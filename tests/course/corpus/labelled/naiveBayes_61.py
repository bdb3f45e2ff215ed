# Wrong from: priors. The class sizes are taken as len() of the tuple from np.where, which is always 1, so the priors come out equal.
import numpy as np
from scipy.special import softmax, xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.k = 1 if useLaplaceSmoothing else 0

    def fit(self, X, y):
        self.labels = np.unique(y)
        sizes, table = [], []
        for c in self.labels:
            members = np.where(y == c)
            sizes.append(len(members))  # here
            table.append(X[members].sum(axis=0) + self.k)
        self.prior = np.array(sizes) / sum(sizes)
        self.p = np.array([row / row.sum() for row in table])

    def predictProbs(self, X):
        z = np.log(self.prior) + xlogy(X[:, None, :], self.p).sum(axis=2)
        return softmax(z, axis=1)

    def predict(self, X):
        return self.labels[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def __init__(self, useLaplaceSmoothing=True):
        super().__init__(useLaplaceSmoothing)
        self.seenX, self.seenY = [], []

    def fit(self, X, y):
        self.seenX.append(np.array(X, ndmin=2))
        self.seenY.append(np.array(y, ndmin=1))
        super().fit(np.vstack(self.seenX), np.concatenate(self.seenY))
