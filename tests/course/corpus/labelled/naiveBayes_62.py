# Wrong from: priors. Class sizes are added with a fancy-index +=, which counts each label only once per call.
import numpy as np


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.classes = None

    def fit(self, X, y):
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        if self.classes is None:
            self.classes, self.sizes, self.N = y[:0], np.zeros(0), np.zeros((0, X.shape[1]))
        for c in np.setdiff1d(y, self.classes):
            at = np.searchsorted(self.classes, c)
            self.classes = np.insert(self.classes, at, c)
            self.sizes = np.insert(self.sizes, at, 0)
            self.N = np.insert(self.N, at, 0, axis=0)
        idx = np.searchsorted(self.classes, y)
        self.sizes[idx] += 1  # here
        np.add.at(self.N, idx, X)

    def predictProbs(self, X):
        N = self.N + int(self.useLaplaceSmoothing)
        theta = N / N.sum(1)[:, None]
        z = X @ np.log(np.where(theta > 0, theta, 1)).T + np.log(self.sizes / self.sizes.sum())
        z[X @ (theta == 0).T > 0] = -np.inf
        e = np.exp(z - z.max(1)[:, None])
        return e / e.sum(1)[:, None]

    def predict(self, X):
        return self.classes[np.argmax(self.predictProbs(X), 1)]


class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.classes = None
        OnlineNaiveBayes.fit(self, X, y)
