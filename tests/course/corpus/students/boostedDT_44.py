# mistakes: depth-ignored, k-is-rounds, unweighted-vote
from collections import Counter
import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def makeTree(self, X, y, w):
        return tree.DecisionTreeClassifier(max_depth=3).fit(X, y, sample_weight=w)

    def fit(self, X, y):
        self.classifiers = []
        self.beta = np.empty(self.numBoostingIters)
        weight = np.repeat(1. / len(X), len(X))
        for it in range(len(self.beta)):
            c = self.makeTree(X, y, weight)
            yhat = c.predict(X)
            error = 1 - c.score(X, y, sample_weight=weight)
            if error < 1e-12:
                self.classifiers = [c]
                return
            self.classifiers += [c]
            self.beta[it] = 0.5 * np.log((1 - error) / error * (self.beta.shape[0] - 1))
            for j, (a, b) in enumerate(zip(yhat, y)):
                weight[j] *= np.exp(-self.beta[it]) if a == b else np.exp(self.beta[it])
            weight = weight / np.linalg.norm(weight, 1)

    def predict(self, X):
        tallies = [Counter() for _ in X]
        for it, c in enumerate(self.classifiers):
            for tally, guess in zip(tallies, c.predict(X)):
                tally[guess] += 1
        return np.array([t.most_common(1)[0][0] for t in tallies])
