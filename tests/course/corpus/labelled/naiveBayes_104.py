# Wrong from: probabilities. The smoothing 1 is added to a class's stored counts again in every call that holds the class.
import numpy as np
from scipy.special import logsumexp, xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.pseudo = 1 if useLaplaceSmoothing else 0
        self.docs, self.words = {}, {}

    def fit(self, X, y):
        self.docs = {c: np.count_nonzero(y == c) for c in set(y)}
        self.words = {c: X[y == c].sum(axis=0) + self.pseudo for c in set(y)}

    def joint(self, X):
        n = sum(self.docs.values())
        cols = []
        for c in sorted(self.docs):
            p = self.words[c] / self.words[c].sum()
            cols.append(np.log(self.docs[c] / n) + xlogy(X, p).sum(axis=1))
        return np.stack(cols, axis=1)

    def predictProbs(self, X):
        J = self.joint(X)
        return np.exp(J - logsumexp(J, axis=1, keepdims=True))

    def predict(self, X):
        return np.array(sorted(self.docs))[self.joint(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if X.ndim == 1:
            X, y = X.reshape(1, -1), np.array([y])
        for c in set(y):
            part = X[y == c]
            self.docs[c] = self.docs.get(c, 0) + len(part)
            self.words[c] = self.words.get(c, 0) + part.sum(axis=0) + self.pseudo  # here
