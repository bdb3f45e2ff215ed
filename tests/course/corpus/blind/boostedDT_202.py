# Wrong from: weights
import math
from collections import defaultdict

import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T = numBoostingIters
        self.depth = maxTreeDepth
        self.committee = []

    def fit(self, X, y):
        self.committee = []
        num_labels = len(set(y))
        dist = [1 / len(y)] * len(y)
        while len(self.committee) < self.T:
            learner = DecisionTreeClassifier(max_depth=self.depth).fit(X, y, sample_weight=dist)
            hits = [a == b for a, b in zip(learner.predict(X), y)]
            loss = max(sum(p for p, ok in zip(dist, hits) if not ok), 1e-12)
            say = (math.log((1 - loss) / loss) + math.log(num_labels - 1)) / 2
            raw = [math.exp(-say if ok else say) for p, ok in zip(dist, hits)]  # here
            total = sum(raw)
            dist = [p / total for p in raw]
            self.committee.append((learner, say))

    def predict(self, X):
        ballots = [defaultdict(float) for _ in range(len(X))]
        for learner, say in self.committee:
            for ballot, label in zip(ballots, learner.predict(X)):
                ballot[label] += say
        return np.array([max(ballot, key=ballot.get) for ballot in ballots])
