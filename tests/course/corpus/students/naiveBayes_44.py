# mistakes: one-row, logs-normalised
import numpy as np
from collections import defaultdict


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.a = float(useLaplaceSmoothing)
        self.reset()

    def reset(self):
        self.words = defaultdict(float)
        self.docs = defaultdict(int)

    def fit(self, X, y):
        self.d = X.shape[-1]
        for row, label in zip(X, np.ravel(y)):
            self.words[label] = self.words[label] + row
            self.docs[label] += 1

    def logScores(self, X):
        cols = []
        for label in sorted(self.docs):
            w = self.words[label] + self.a * np.ones(self.d)
            logp = np.log(np.clip(w / w.sum(), 1e-300, None))
            cols.append(X @ logp + np.log(self.docs[label] / sum(self.docs.values())))
        return np.stack(cols, axis=1)

    def predict(self, X):
        keys = np.array(sorted(self.docs))
        return keys[self.logScores(X).argmax(1)]

    def predictProbs(self, X):
        S = self.logScores(X)
        return S / S.sum(axis=1, keepdims=True)   # rows sum to 1


class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.reset()
        OnlineNaiveBayes.fit(self, X, y)
