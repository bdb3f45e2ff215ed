# Wrong from: epsilon
# Right: error = np.sum(weights[pred != y])
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        X = np.array(X)
        y = np.array(y)
        n, d = X.shape
        self.classes = np.unique(y)
        K = len(self.classes)
        self.trees = []
        self.betas = []

        # start with uniform weights
        weights = np.ones(n) / n
        for t in range(self.numBoostingIters):
            tree = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            tree.fit(X, y, sample_weight=weights)
            pred = tree.predict(X)
            error = np.mean(pred != y)  # here
            if error == 0:
                # perfect tree, it gets the last word
                self.trees.append(tree)
                self.betas.append(sum(self.betas) + 1)
                break
            beta = 0.5 * (np.log((1 - error) / error) + np.log(K - 1))
            weights[pred == y] *= np.exp(-beta)
            weights[pred != y] *= np.exp(beta)
            weights = weights / np.sum(weights)
            self.trees.append(tree)
            self.betas.append(beta)
        return self

    def predict(self, X):
        X = np.array(X)
        votes = np.zeros((X.shape[0], len(self.classes)))
        for t in range(len(self.trees)):
            pred = self.trees[t].predict(X)
            for k in range(len(self.classes)):
                votes[pred == self.classes[k], k] += self.betas[t]
        return self.classes[np.argmax(votes, axis=1)]
