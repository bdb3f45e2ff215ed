# Wrong from: votes. The list of tallies is made by multiplying one Counter, so all the rows share a single tally.
from collections import Counter

import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _rounds(self, X, y):
        k = len(Counter(y))
        p = np.full(y.shape, 1.0 / y.size)
        for _ in range(self.numBoostingIters):
            stump = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            ok = stump.fit(X, y, sample_weight=p).predict(X) == y
            e = max(float(p[~ok].sum()), 1e-10)
            beta = 0.5 * np.log((1 - e) / e) + 0.5 * np.log(k - 1)
            yield stump, beta
            p = np.where(ok, p / np.exp(beta), p * np.exp(beta))
            p /= p.sum()

    def fit(self, X, y):
        self.committee = list(self._rounds(X, np.asarray(y)))

    def predict(self, X):
        tallies = [Counter()] * len(X)  # here
        for stump, beta in self.committee:
            for i, label in enumerate(stump.predict(X)):
                tallies[i][label] += beta
        return np.array([t.most_common(1)[0][0] for t in tallies])
