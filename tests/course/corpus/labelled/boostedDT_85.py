# Wrong from: weights. Each weight is divided by a sum that is worked out again as the loop changes the weights.
from math import exp, log

import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        n = len(X)
        self.classList = sorted(set(y))
        self.trees = []
        self.betas = []
        w = [1.0 / n] * n
        for t in range(self.numBoostingIters):
            model = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            model.fit(X, y, sample_weight=np.array(w))
            yhat = model.predict(X)
            error = max(1e-10, sum(w[i] for i in range(n) if yhat[i] != y[i]))
            beta = 0.5 * (log((1 - error) / error) + log(len(self.classList) - 1))
            for i in range(n):
                if yhat[i] == y[i]:
                    w[i] *= exp(-beta)
                else:
                    w[i] *= exp(beta)
            total = sum(w)
            for i in range(n):
                w[i] = w[i] / sum(w)  # here
            self.trees.append(model)
            self.betas.append(beta)

    def predict(self, X):
        votes = np.zeros((len(X), len(self.classList)))
        for model, beta in zip(self.trees, self.betas):
            for i, label in enumerate(model.predict(X)):
                votes[i][self.classList.index(label)] += beta
        return np.array([self.classList[np.argmax(row)] for row in votes])
