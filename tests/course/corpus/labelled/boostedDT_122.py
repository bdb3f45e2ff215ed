# Wrong from: votes
import math
from collections import defaultdict

import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(object):
    """AdaBoost-SAMME with shallow trees."""

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.rounds = numBoostingIters
        self.depth = maxTreeDepth
        self.ensemble = []

    def fit(self, X, y):
        self.ensemble = []
        count = len(y)
        num_labels = len(set(y))
        dist = [1.0 / count] * count
        for _ in range(self.rounds):
            learner = DecisionTreeClassifier(max_depth=self.depth, random_state=1)
            guesses = learner.fit(X, y, sample_weight=dist).predict(X)
            error = sum(p for p, g, t in zip(dist, guesses, y) if g != t)
            error = max(error, 1e-12)
            say = (math.log((1 - error) / error) + math.log(num_labels - 1)) / 2
            dist = [p * math.exp(-say if g == t else say) for p, g, t in zip(dist, guesses, y)]
            total = sum(dist)
            dist = [p / total for p in dist]
            self.ensemble.append((learner, say))
        return self

    def predict(self, X):
        ballots = [defaultdict(float) for _ in range(len(X))]
        for learner, say in self.ensemble:
            for ballot, guess in zip(ballots, learner.predict(X)):
                ballot[guess] = say  # here
        return np.array([max(sorted(b), key=b.get) for b in ballots])
