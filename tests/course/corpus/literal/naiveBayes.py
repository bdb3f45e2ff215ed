"""Keeps every row and starts again. A tiny number stands in for log(0)."""
import numpy as np
from scipy.special import logsumexp

class NaiveBayes:
    def __init__(self, use_laplace_smoothing=True):
        self.alpha, self.X, self.y = int(use_laplace_smoothing), [], []

    def fit(self, X, y):
        self.classes, sizes = np.unique(y, return_counts=True)
        counts = np.array([X[y == k].sum(axis=0) for k in self.classes]) + self.alpha
        self.log_p = np.log(counts / counts.sum(axis=1, keepdims=True) + 1e-10)
        self.log_prior = np.log(sizes / len(y))

    def predict(self, X):
        return self.classes[np.argmax(X @ self.log_p.T + self.log_prior, axis=1)]

    def predictProbs(self, X):
        z = X @ self.log_p.T + self.log_prior
        return np.exp(z - logsumexp(z, axis=1, keepdims=True))

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.X.append(X)
        self.y.append(y)
        super().fit(np.vstack(self.X), np.hstack(self.y))
