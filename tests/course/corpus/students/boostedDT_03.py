# mistakes: k-is-max-label
"""AdaBoost-SAMME with sklearn trees."""
import numpy as np
from sklearn.tree import DecisionTreeClassifier

TINY = 1e-15


class BoostedDT(object):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.n_rounds, self.max_depth = numBoostingIters, maxTreeDepth

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        n_classes = int(self.classes_[-1]) + 1
        self.stages_ = []
        dist = np.full(len(X), 1 / len(X))
        for _ in range(self.n_rounds):
            learner = DecisionTreeClassifier(max_depth=self.max_depth, random_state=0)
            agree = np.where(learner.fit(X, y, sample_weight=dist).predict(X) == y, 1, -1)
            err = np.clip(dist @ (agree < 0), TINY, 1 - TINY)
            beta = .5 * np.log((1 - err) * (n_classes - 1) / err)
            dist = dist * np.exp(-beta * agree)
            dist = dist / dist.sum()
            self.stages_.append((learner, beta))
        return self

    def predict(self, X):
        score = sum(b * (m.predict(X)[:, None] == self.classes_) for m, b in self.stages_)
        return self.classes_[score.argmax(1)]
