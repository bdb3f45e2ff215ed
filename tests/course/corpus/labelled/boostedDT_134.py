# Wrong from: other
from collections import namedtuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

Stage = namedtuple("Stage", "tree beta")


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.classes = np.unique(y)
        self.stages = []
        log_w = np.zeros(len(y))
        for seed in range(self.numBoostingIters):
            w = np.exp(log_w - log_w.max())
            w /= w.sum()
            t = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=seed)
            hit = t.fit(X, y, sample_weight=w).predict(X) == y
            eps = max(w[~hit].sum(), 1e-12)
            beta = 0.5 * (np.log(1 / eps - 1) + np.log(len(self.classes) - 1))
            log_w += np.where(hit, -beta, beta)
            self.stages.append(Stage(t, beta))
        return self

    def class_votes(self, X):
        votes = np.zeros((len(X), len(self.classes)))
        for stage in self.stages:
            votes += stage.beta * (stage.tree.predict(X).reshape(-1, 1) == self.classes)
        return votes

    def predict(self, X):
        ranking = np.argsort(self.class_votes(X), axis=1)
        return self.classes[ranking[:, 0]]  # here
