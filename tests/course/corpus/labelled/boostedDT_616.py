# Wrong from: epsilon
# Right: accuracy = tree.score(features, targets, sample_weight=mass)
from collections import namedtuple
from math import exp, log

import numpy as np
from sklearn.tree import DecisionTreeClassifier

Member = namedtuple("Member", "tree error strength")


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _rounds(self, features, targets):
        """Yield the members of the committee, one by one."""
        mass = np.repeat(1 / len(targets), len(targets))
        rivals = len(self.known) - 1
        for _ in range(self.numBoostingIters):
            tree = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=3)
            tree.fit(features, targets, sample_weight=mass)
            accuracy = tree.score(features, targets)  # here
            error = max(1 - accuracy, 1e-10)
            strength = (log(1 - error) - log(error) + log(rivals)) / 2
            yield Member(tree, error, strength)
            right = tree.predict(features) == targets
            mass = np.where(right, mass / exp(strength), mass * exp(strength))
            mass /= mass.sum()

    def fit(self, X, y):
        self.known = np.unique(y)
        self.committee = list(self._rounds(np.asarray(X), np.asarray(y)))
        return self

    def predict(self, X):
        onehot = np.eye(len(self.known))
        total = 0
        for member in self.committee:
            choice = onehot[np.searchsorted(self.known, member.tree.predict(X))]
            total = total + member.strength * choice
        return self.known.take(np.argmax(total, axis=-1))
