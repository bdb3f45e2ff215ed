# Wrong from: epsilon. The weights are left unnormalised, and the error divides the wrong rows' weight by the right rows' weight instead of the total.
import math

import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _error(self, hit, weight):
        good = weight[hit].sum()
        bad = weight[~hit].sum()
        rate = bad / good  # here
        return min(max(rate, 1e-10), 1 - 1e-10)

    def fit(self, X, y):
        self.classes = sorted(set(y))
        self.models, self.says = [], []
        weight = np.ones(X.shape[0])
        while len(self.models) < self.numBoostingIters:
            clf = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            clf.fit(X, y, sample_weight=weight)
            hit = clf.predict(X) == y
            e = self._error(hit, weight)
            say = math.log((1 - e) * (len(self.classes) - 1) / e) / 2
            weight = weight * np.where(hit, math.exp(-say), math.exp(say))
            weight = weight / weight.max()  # only the ratios matter
            self.models.append(clf)
            self.says.append(say)

    def predict(self, X):
        guesses = np.array([m.predict(X) for m in self.models])
        totals = [np.dot(self.says, guesses == c) for c in self.classes]
        return np.array(self.classes)[np.argmax(totals, axis=0)]
