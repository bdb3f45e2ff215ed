# Wrong from: epsilon
import numpy as np
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(object):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _one_round(self, X, y, sample_w):
        est = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
        est.fit(X, y, sample_weight=sample_w)
        y_hat = est.predict(X)
        eps = max(accuracy_score(y, y_hat, sample_weight=sample_w), 1e-12)  # here
        coef = 0.5 * (np.log((1 - eps) / eps) + np.log(len(self.labels) - 1))
        new_w = sample_w * np.where(y_hat == y, np.exp(-coef), np.exp(coef))
        return {"tree": est, "coef": coef}, new_w / np.sum(new_w)

    def fit(self, X, y):
        self.labels = sorted(set(y))
        self.stages = []
        sample_w = np.ones(X.shape[0]) / X.shape[0]
        for _ in range(self.numBoostingIters):
            stage, sample_w = self._one_round(X, y, sample_w)
            self.stages.append(stage)

    def predict(self, X):
        totals = {label: np.zeros(X.shape[0]) for label in self.labels}
        for stage in self.stages:
            y_hat = stage["tree"].predict(X)
            for label in self.labels:
                totals[label][y_hat == label] += stage["coef"]
        winners = np.column_stack(list(totals.values())).argmax(axis=1)
        return np.array([self.labels[j] for j in winners])
