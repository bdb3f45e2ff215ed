# Wrong from: votes
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth
        self.clfs = None
        self.betas = None

    def fit(self, X, y):
        self.classes = np.unique(y)
        self.K = self.classes.shape[0]
        self.clfs, self.betas = [], []
        weight = np.ones(X.shape[0]) / X.shape[0]
        for step in range(1, self.numBoostingIters + 1):
            clf = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=step)
            clf.fit(X, y, sample_weight=weight)
            incorrect = np.not_equal(clf.predict(X), y)
            error = np.maximum(np.dot(weight, incorrect), 1e-12)
            beta = (np.log((1.0 - error) / error) + np.log(self.K - 1.0)) / 2.0
            weight = weight * np.exp(-beta)
            weight[incorrect] *= np.exp(2 * beta)
            weight = weight / np.linalg.norm(weight, 1)
            self.clfs += [clf]
            self.betas += [beta]

    def predict(self, X):
        total = np.zeros((X.shape[0], self.K))
        for step, clf in enumerate(self.clfs):
            picked = np.equal.outer(clf.predict(X), self.classes)
            total = total + picked * self.betas[step - 1]  # here
        return np.take(self.classes, np.argmax(total, axis=1))
