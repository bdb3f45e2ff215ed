# mistakes: k-is-max-label, labels-as-indexes
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.M = numBoostingIters
        self.tree_args = {"max_depth": maxTreeDepth}

    def fit(self, X, y):
        y = np.asarray(y, dtype=int)
        self.C = np.amax(y) + 1
        self.estimators, self.est_weights = [], np.empty(self.M)
        logw = np.zeros(len(y))
        for m in range(self.M):
            w = np.exp(logw - logw.max())
            w /= w.sum()
            est = DecisionTreeClassifier(**self.tree_args).fit(X, y, sample_weight=w)
            incorrect = est.predict(X) != y
            e = w.dot(incorrect) or 1e-18
            self.est_weights[m] = (np.log((1 - e) / e) + np.log(self.C - 1)) * 0.5
            logw += self.est_weights[m] * (2.0 * incorrect - 1)
            self.estimators.append(est)

    def predict(self, X):
        grid = np.column_stack([est.predict(X) for est in self.estimators])
        return np.array([np.bincount(r, weights=self.est_weights, minlength=self.C).argmax() for r in grid])
