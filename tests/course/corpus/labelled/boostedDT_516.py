# Wrong from: other
# Right: answer.append(max(tally, key=tally.get))
import math
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        n = len(y)
        self.labels = sorted(set(y))
        k = len(self.labels)
        self.ensemble = []
        weights = [1.0 / n] * n
        for t in range(self.T):
            clf = DecisionTreeClassifier(max_depth=self.depth)
            guess = clf.fit(X, y, sample_weight=weights).predict(X)
            err = 0.0
            for i in range(n):
                if guess[i] != y[i]:
                    err += weights[i]
            if err == 0:
                self.ensemble = [(clf, 1.0)]
                return
            odds = (1 - err) / err
            b = (math.log(odds) + math.log(k - 1)) / 2
            self.ensemble.append((clf, b))
            for i in range(n):
                if guess[i] == y[i]:
                    weights[i] *= math.exp(-b)
                else:
                    weights[i] *= math.exp(b)
            total = sum(weights)
            weights = [v / total for v in weights]

    def predict(self, X):
        tallies = [{c: 0.0 for c in self.labels} for _ in range(len(X))]
        for clf, b in self.ensemble:
            for i, label in enumerate(clf.predict(X)):
                tallies[i][label] += b
        answer = []
        for tally in tallies:
            answer.append(max(tally))  # here
        return np.array(answer)
