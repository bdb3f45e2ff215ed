# mistakes: k-is-rounds
import numpy as np
from sklearn import tree

class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth
        self.classifiers = None
        self.betas = None

    def fit(self, X, y):
        self.classifiers = []
        self.betas = []
        self.uniq = np.unique(y)
        weight = np.ones(len(X)) * (1 / len(X))
        for i in range(self.numBoostingIters):
            # train on the current weights
            c = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            c = c.fit(X, y, sample_weight=weight)
            same = np.equal(c.predict(X), y)
            epsilon = weight[np.logical_not(same)].sum()
            if epsilon < 1e-30:
                epsilon = 1e-30
            first = np.log((1 - epsilon) / epsilon)
            second = np.log(self.numBoostingIters - 1)
            self.betas.append((first + second) / 2)
            self.classifiers.append(c)
            # update and renormalize
            weight = np.multiply(weight, np.exp(self.betas[i] * np.where(same, -1, 1)))
            weight = np.divide(weight, np.sum(weight))

    def predict(self, X):
        sums = np.zeros((len(self.uniq), len(X)))
        for i, c in enumerate(self.classifiers):
            sums[np.searchsorted(self.uniq, c.predict(X)), range(len(X))] += self.betas[i]
        return self.uniq[np.argmax(sums, 0)]
