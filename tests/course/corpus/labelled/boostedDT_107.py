# Wrong from: epsilon. The error is one minus the plain accuracy of the tree, without the row weights.
from collections import Counter

import numpy as np
from sklearn.tree import DecisionTreeClassifier as DT


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.M = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        k = len(set(y))
        sw = np.ones(X.shape[0]) / X.shape[0]
        self.stages = []
        for m in range(self.M):
            dt = DT(max_depth=self.maxTreeDepth).fit(X, y, sample_weight=sw)
            err = 1 - dt.score(X, y)  # here
            if err < 1e-10:
                err = 1e-10
            alpha = np.log(1 / err - 1) + np.log(k - 1)
            self.stages.append({"tree": dt, "alpha": alpha})
            sw[dt.predict(X) != y] *= np.exp(alpha)
            sw = sw / sw.sum()

    def predict(self, X):
        ballots = [Counter() for _ in range(len(X))]
        for stage in self.stages:
            for i, c in enumerate(stage["tree"].predict(X)):
                ballots[i][c] += stage["alpha"]
        return np.array([b.most_common(1)[0][0] for b in ballots])
