"""snake_case arguments, weights that never sum to 1, one tree object that is copied, a column back."""
from copy import deepcopy
import numpy as np
from sklearn.tree import DecisionTreeClassifier

class BoostedDT:
    def __init__(self, num_boosting_iters=100, max_tree_depth=3):
        self.T, self.tree = num_boosting_iters, DecisionTreeClassifier(max_depth=max_tree_depth)

    def fit(self, X, y):
        self.classes, self.members, w = np.unique(y), [], np.ones(len(y))
        for _ in range(self.T):
            miss = self.tree.fit(X, y, sample_weight=w).predict(X) != y
            e = np.average(miss, weights=w)
            beta = 0.5 * (np.log((1 - e + 1e-8) / (e + 1e-8)) + np.log(len(self.classes) - 1))
            w *= np.exp(beta * (2 * miss - 1)) / w.max()
            self.members.append((beta, deepcopy(self.tree)))

    def predict(self, X):
        votes = [sum(beta * (tree.predict(X) == k) for beta, tree in self.members) for k in self.classes]
        return self.classes[np.argmax(votes, axis=0)].reshape(-1, 1)
