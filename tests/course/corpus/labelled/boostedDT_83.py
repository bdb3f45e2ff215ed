# Wrong from: beta. A misplaced bracket puts ln(K - 1) inside the first logarithm.
import math

import numpy as np
from sklearn.tree import DecisionTreeClassifier


def samme_vote(e, k):
    e = max(e, 1e-10)
    return 0.5 * (math.log((1 - e) / e + math.log(k - 1)))  # here


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.rounds = numBoostingIters
        self.max_depth = maxTreeDepth

    def fit(self, X, y):
        k = len(set(y))
        self.members = []
        weights = np.full(len(y), 1 / len(y))
        while len(self.members) < self.rounds:
            dt = DecisionTreeClassifier(max_depth=self.max_depth)
            dt.fit(X, y, sample_weight=weights)
            ok = dt.predict(X) == y
            vote = samme_vote(weights[~ok].sum(), k)
            weights = np.where(ok, weights * math.exp(-vote), weights * math.exp(vote))
            weights /= weights.sum()
            self.members.append({"tree": dt, "vote": vote})
        return self

    def predict(self, X):
        tallies = [{} for _ in X]
        for m in self.members:
            for tally, label in zip(tallies, m["tree"].predict(X)):
                tally[label] = tally.get(label, 0.0) + m["vote"]
        return np.array([max(t, key=t.get) for t in tallies])
