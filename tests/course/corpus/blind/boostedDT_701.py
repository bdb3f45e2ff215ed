# Wrong from: epsilon
# Right: err = np.average(truth != predicted, weights=weights)
"""AdaBoost-SAMME over decision trees."""
import numpy as np
from sklearn.tree import DecisionTreeClassifier


def weighted_error(truth, predicted, weights):
    err = np.average(truth == predicted, weights=weights)  # here
    return np.clip(err, 1e-12, 1 - 1e-12)


def model_weight(err, k):
    odds = (1 - err) / err
    return (np.log(odds) + np.log(k - 1)) / 2


def reweight(weights, truth, predicted, alpha):
    agree = np.where(truth == predicted, 1, -1)
    updated = weights * np.exp(-alpha * agree)
    return updated / np.sum(updated)


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        y = np.asarray(y).flatten()
        self.labels = np.unique(y)
        self.models, self.alphas = [], []
        weights = np.full(len(y), 1 / len(y))
        while len(self.models) < self.T:
            model = DecisionTreeClassifier(max_depth=self.depth, random_state=0)
            predicted = model.fit(X, y, sample_weight=weights).predict(X)
            err = weighted_error(y, predicted, weights)
            alpha = model_weight(err, self.labels.size)
            weights = reweight(weights, y, predicted, alpha)
            self.models.append(model)
            self.alphas.append(alpha)
        return self

    def predict(self, X):
        scores = sum(a * (m.predict(X)[:, None] == self.labels) for m, a in zip(self.models, self.alphas))
        return self.labels[scores.argmax(axis=1)]
