# mistakes: k-is-max-label, unweighted-vote
from collections import Counter

import numpy as np
from sklearn.tree import DecisionTreeClassifier as DTC


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.iters = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        k = np.bincount(y.astype(int)).size
        self.forest = []
        sw = np.ones_like(y, dtype=float) / y.shape[0]
        for it in range(self.iters):
            t = DTC(max_depth=self.depth).fit(X, y, sample_weight=sw)
            bad = t.predict(X) != y
            if not bad.any():
                self.forest = [t]
                break
            self.forest.append(t)
            loss = np.average(bad, weights=sw)
            beta = 0.5 * (np.log(1 / loss - 1) + np.log(k - 1))
            sw[bad] *= np.exp(2 * beta)
            sw /= sum(sw)

    def predict(self, X):
        ballots = zip(*[t.predict(X) for t in self.forest])
        return np.array([Counter(b).most_common(1)[0][0] for b in ballots])
