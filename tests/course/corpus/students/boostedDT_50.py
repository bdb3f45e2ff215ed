# mistakes: one-tree-object, unnormalised-error
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.M = numBoostingIters
        self.base = DecisionTreeClassifier(max_depth=maxTreeDepth)

    def fit(self, X, y):
        self.lookup = {}
        for label in y:
            if label not in self.lookup:
                self.lookup[label] = len(self.lookup)
        self.stages = []
        u = np.array([1 / len(y) for _ in y])
        for m in range(self.M):
            fitted = self.base.fit(X, y, sample_weight=u)
            ok = np.equal(fitted.predict(X), y)
            err = sum(ui for ui, o in zip(u, ok) if not o)
            err = min(max(err, 1e-10), 1 - 1e-10)
            b = 0.5 * np.log((1 - err) / err) + 0.5 * np.log(len(self.lookup) - 1)
            self.stages.append([b, fitted])
            if ok.all():
                break
            u = u * np.exp(b) ** (1 - 2 * ok)

    def predict(self, X):
        V = [[0.0] * len(self.lookup) for row in X]
        for stage in self.stages:
            for r, label in enumerate(stage[1].predict(X)):
                V[r][self.lookup[label]] += stage[0]
        back = list(self.lookup)
        return np.array([back[v.index(max(v))] for v in V])
