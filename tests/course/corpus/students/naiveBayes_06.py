# mistakes: categorical, one-row
import numpy as np
from scipy.special import logsumexp


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.rows, self.targets = [], []

    def fit(self, X, y):
        levels = np.asarray(X).astype(int)
        self.labels, which, sizes = np.unique(y, return_inverse=True, return_counts=True)
        self.top = levels.max() + 1
        self.cols = np.arange(levels.shape[1])
        cube = np.zeros((len(self.labels), len(self.cols), self.top + 1))
        for c, r in zip(which, levels):
            cube[c, self.cols, r] += 1
        cube += 1 if self.useLaplaceSmoothing else 1e-100
        self.logCube = np.log(cube / cube.sum(axis=2, keepdims=True))
        self.logPy = np.log(sizes / sizes.sum())

    def predictProbs(self, X):
        levels = np.minimum(X.astype(int), self.top)
        L = np.array([self.logPy + self.logCube[:, self.cols, r].sum(axis=1) for r in levels])
        return np.exp(L - logsumexp(L, axis=1, keepdims=True))

    def predict(self, X):
        return self.labels[np.argmax(self.predictProbs(X), 1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.rows.extend(X.tolist())
        self.targets.extend(y)
        super().fit(self.rows, self.targets)
