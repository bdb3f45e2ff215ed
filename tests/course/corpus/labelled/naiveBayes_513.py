# Wrong from: priors
# Right: self.freq.update(y)
from collections import Counter

import numpy as np


class NaiveBayes(object):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.reset()

    def reset(self):
        self.freq = Counter()
        self.bag = {}

    def learn(self, X, y):
        X = np.array(X, dtype=float, ndmin=2)
        y = np.ravel(y).tolist()
        start = 1.0 if self.useLaplaceSmoothing else 0.0
        self.freq.update(set(y))  # here
        for i in range(len(y)):
            if y[i] not in self.bag:
                self.bag[y[i]] = np.full(X.shape[1], start)
            self.bag[y[i]] += X[i]
        self.order = sorted(self.bag)
        self.pi = np.array([self.freq[c] for c in self.order]) / sum(self.freq.values())
        self.phi = np.array([self.bag[c] / (self.bag[c].sum() or 1.0) for c in self.order])

    def fit(self, X, y):
        self.reset()
        self.learn(X, y)

    def logJoint(self, X):
        logPhi = np.log(self.phi.clip(min=1e-300))
        return np.dot(X, logPhi.T) + np.log(self.pi)

    def predictProbs(self, X):
        lj = self.logJoint(np.atleast_2d(X))
        evidence = np.logaddexp.reduce(lj, axis=1, keepdims=True)
        return np.exp(lj - evidence)

    def predict(self, X):
        picks = np.argmax(self.logJoint(np.atleast_2d(X)), axis=1)
        return np.array([self.order[k] for k in picks])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.learn(X, y)
