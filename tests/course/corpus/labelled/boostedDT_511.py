# Wrong from: votes
# Right: support += beta * np.equal.outer(learner.predict(X), self.classes_)
"""AdaBoost-SAMME with shallow decision trees."""
import numpy as np
from sklearn.tree import DecisionTreeClassifier


def weighted_error(truth, pred, dist):
    return np.dot(dist, truth != pred)


def tree_weight(error, n_classes):
    return 0.5 * (np.log((1.0 - error) / error) + np.log(n_classes - 1))


def reweight(dist, truth, pred, beta):
    agree = np.where(truth == pred, 1.0, -1.0)
    new_dist = dist * np.exp(-beta * agree)
    return new_dist / new_dist.sum()


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.n_rounds = numBoostingIters
        self.max_depth = maxTreeDepth

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.members_ = []
        dist = np.full(len(y), 1.0 / len(y))
        for _ in range(self.n_rounds):
            learner = DecisionTreeClassifier(max_depth=self.max_depth, random_state=0)
            pred = learner.fit(X, y, sample_weight=dist).predict(X)
            error = weighted_error(y, pred, dist)
            if error <= 0:
                self.members_ = [(1.0, learner)]
                break
            beta = tree_weight(error, self.classes_.size)
            self.members_.append((beta, learner))
            dist = reweight(dist, y, pred, beta)
        return self

    def predict(self, X):
        support = np.zeros((len(X), self.classes_.size))
        for beta, learner in self.members_:
            support += beta * learner.predict_proba(X)  # here
        winner = support.argmax(axis=1)
        return self.classes_[winner]
