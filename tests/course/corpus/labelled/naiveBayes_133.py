# Wrong from: probabilities
import numpy as np


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.howMany = dict()
        self.sums = dict()

    def count(self, X, y):
        n, d = X.shape
        for i in range(n):
            if y[i] not in self.sums:
                self.sums[y[i]] = [0.0] * d
                self.howMany[y[i]] = 0
            self.howMany[y[i]] += 1
            for j in range(d):
                if X[i, j] != 0:
                    self.sums[y[i]][j] += 1  # here

    def fit(self, X, y):
        self.howMany = dict()
        self.sums = dict()
        self.count(X, y)

    def predictProbs(self, X):
        keys = sorted(self.sums.keys())
        extra = 1 if self.useLaplaceSmoothing else 0
        Z = np.zeros((len(keys), X.shape[0]))
        for k, key in enumerate(keys):
            denominator = sum(self.sums[key]) + extra * X.shape[1]
            probs = [max((s + extra) / denominator, 1e-300) for s in self.sums[key]]
            prior = self.howMany[key] / sum(self.howMany.values())
            Z[k] = np.log(prior) + X.dot(np.log(probs))
        Z = np.exp(Z - Z.max(axis=0))
        return (Z / Z.sum(axis=0)).T

    def predict(self, X):
        keys = np.array(sorted(self.sums.keys()))
        return keys[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        if X.ndim == 1:
            X = X.reshape(1, -1)
        self.count(X, np.ravel(y))
