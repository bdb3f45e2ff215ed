# Wrong from: priors
# Right: self.priors[k] = len(rows) / n
import numpy as np


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        n, d = X.shape
        self.classes = np.unique(y)
        K = len(self.classes)
        self.priors = np.zeros(K)
        self.theta = np.zeros((K, d))
        for k, c in enumerate(self.classes):
            rows = X[y == c]
            self.priors[k] = (len(rows) + 1) / (n + K)  # here
            counts = rows.sum(axis=0)
            if self.useLaplaceSmoothing:
                self.theta[k] = (counts + 1) / (counts.sum() + d)
            elif counts.sum() > 0:
                self.theta[k] = counts / counts.sum()

    def predictProbs(self, X):
        logPrior = np.log(self.priors)
        logTheta = np.log(np.maximum(self.theta, 1e-300))
        z = X @ logTheta.T + logPrior
        e = np.exp(z - z.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):

    def __init__(self, useLaplaceSmoothing=True):
        super().__init__(useLaplaceSmoothing)
        self.seenX, self.seenY = [], []

    def fit(self, X, y):
        # remember everything and refit
        self.seenX.append(np.array(X, ndmin=2))
        self.seenY.append(np.array(y, ndmin=1))
        super().fit(np.vstack(self.seenX), np.concatenate(self.seenY))
