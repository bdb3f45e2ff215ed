# Wrong from: beta. Beta is worked out with base-10 logarithms, while the update uses exp.
import math

import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numIters = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        self.ys = np.unique(y)
        numClasses = len(self.ys)
        self.forest = [DecisionTreeClassifier(max_depth=self.depth) for _ in range(self.numIters)]
        self.betaList = []
        logW = np.zeros(len(y))
        for member in self.forest:
            w = np.exp(logW - logW.max())
            w /= w.sum()
            member.fit(X, y, sample_weight=w)
            bad = member.predict(X) != y
            e = max(1e-10, w[bad].sum())
            beta = 0.5 * (math.log10((1 - e) / e) + math.log10(numClasses - 1))  # here
            self.betaList.append(beta)
            logW += np.where(bad, beta, -beta)

    def predict(self, X):
        result = np.zeros((len(X), len(self.ys)))
        for member, beta in zip(self.forest, self.betaList):
            chosen = member.predict(X)
            for j, label in enumerate(self.ys):
                result[chosen == label, j] += beta
        return self.ys.take(result.argmax(1))
