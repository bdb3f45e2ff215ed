# Wrong from: stopping
# Right: if epsilon >= 1 - 1 / k:
from collections import namedtuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

Member = namedtuple("Member", "tree say")


class BoostedDT(object):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _grow(self, X, y, dist):
        learner = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
        return learner.fit(X, y, sample_weight=dist)

    def fit(self, X, y):
        y = np.ravel(y)
        self.classes_ = np.unique(y)
        k = len(self.classes_)
        dist = np.ones(len(y)) / len(y)
        self.members = []
        for _ in range(self.numBoostingIters):
            learner = self._grow(X, y, dist)
            correct = learner.predict(X) == y
            epsilon = max(dist[~correct].sum() / dist.sum(), 1e-12)
            # give up when no better than guessing
            if epsilon >= 0.5:  # here
                break
            say = 0.5 * (np.log(1 - epsilon) - np.log(epsilon) + np.log(k - 1))
            self.members.append(Member(learner, say))
            dist = dist * np.exp(-say * (2 * correct - 1))
            dist = dist / dist.sum()
        return self

    def predict(self, X):
        outputs = np.array([m.tree.predict(X) for m in self.members])
        says = np.array([m.say for m in self.members])
        support = np.array([says @ (outputs == c) for c in self.classes_])
        return self.classes_[np.argmax(support, axis=0)]
