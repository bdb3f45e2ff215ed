# mistakes: forgets, categorical, not-normalised
import numpy as np


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        self.classes = np.unique(y)
        self.groups = [X[y == c] for c in self.classes]
        self.n = len(y)
        self.levels = np.array([len(np.unique(col)) for col in X.T])

    def likelihood(self, x, G):
        matches = (G == x).sum(axis=0)
        if self.useLaplaceSmoothing:
            p = (matches + 1) / (len(G) + self.levels)
        else:
            p = np.maximum(matches / len(G), 1e-300)
        return np.log(p).sum()

    def predictProbs(self, X):
        out = np.zeros((X.shape[0], len(self.classes)))
        for i, x in enumerate(X):
            for k, G in enumerate(self.groups):
                out[i, k] = np.log(len(G) / self.n) + self.likelihood(x, G)
            out[i] = np.exp(out[i] - out[i].max())
        return out

    def predict(self, X):
        return self.classes[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        if X.ndim == 1:
            X = X[None, :]
            y = np.array([y])
        super().fit(X, y)
