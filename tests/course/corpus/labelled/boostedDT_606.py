# Wrong from: votes
# Right: ballots[i][label] += say
"""SAMME, written with plain lists."""
import math
from collections import defaultdict

import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth
        self.ensemble = []

    def fit(self, X, y):
        self.ensemble = []
        count = len(y)
        num_classes = len(set(y))
        dist = [1.0 / count] * count
        for _ in range(self.numBoostingIters):
            learner = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=1)
            learner.fit(X, y, sample_weight=dist)
            guesses = learner.predict(X)

            error = 0.0
            for i in range(count):
                if guesses[i] != y[i]:
                    error += dist[i]
            if error < 1e-10:
                error = 1e-10

            say = (math.log((1 - error) / error) + math.log(num_classes - 1)) / 2
            for i in range(count):
                if guesses[i] == y[i]:
                    dist[i] *= math.exp(-say)
                else:
                    dist[i] *= math.exp(say)
            total = sum(dist)
            dist = [value / total for value in dist]
            self.ensemble.append((learner, say))
        return self

    def predict(self, X):
        ballots = [defaultdict(float) for _ in range(len(X))]
        for learner, say in self.ensemble:
            for i, label in enumerate(learner.predict(X)):
                ballots[i][label] = say  # here
        return np.array([max(box, key=box.get) for box in ballots])
