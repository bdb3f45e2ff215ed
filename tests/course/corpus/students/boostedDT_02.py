# mistakes: k-is-rounds, half-update
from math import exp, log
import numpy as np
from sklearn.tree import DecisionTreeClassifier

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.K = numBoostingIters
        self.depth = maxTreeDepth
        self.ensemble = []

    def fit(self, X, y):
        self.ensemble = []
        weights = [1.0 / len(y)] * len(y)
        while len(self.ensemble) < self.K:
            clf = DecisionTreeClassifier(max_depth=self.depth).fit(X, y, sample_weight=np.array(weights))
            guess = clf.predict(X)
            missed = [i for i in range(len(y)) if guess[i] != y[i]]
            error = sum(weights[i] for i in missed)
            if error == 0:
                self.ensemble = [(1.0, clf)]
                return
            b = (log((1 - error) / error) + np.log(self.K - 1)) / 2
            self.ensemble.append((b, clf))
            for i in missed:
                weights[i] *= exp(b)
            z = sum(weights)
            weights = [v / z for v in weights]

    def predict(self, X):
        tallies = [{} for _ in X]
        for b, clf in self.ensemble:
            for tally, g in zip(tallies, clf.predict(X)):
                tally[g] = tally.get(g, 0) + b
        return np.array([max(tally, key=tally.get) for tally in tallies])
