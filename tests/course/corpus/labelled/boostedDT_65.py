# Wrong from: weights. The sum is taken afresh for each row while normalising in place, so later rows are divided by a different total.
from math import exp, log

import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.iters = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        n = len(y)
        numClasses = len(set(y))
        weights = [1.0 / n] * n
        self.hypotheses = []
        for t in range(self.iters):
            model = DecisionTreeClassifier(max_depth=self.depth)
            model.fit(X, y, sample_weight=np.array(weights))
            out = model.predict(X)
            epsilon = sum(weights[i] for i in range(n) if out[i] != y[i]) / sum(weights)
            epsilon = max(epsilon, 1e-10)
            beta = 0.5 * (log((1 - epsilon) / epsilon) + log(numClasses - 1))
            self.hypotheses.append((model, beta))
            for i in range(n):
                if out[i] == y[i]:
                    weights[i] *= exp(-beta)
                else:
                    weights[i] *= exp(beta)
            for i in range(n):
                weights[i] = weights[i] / sum(weights)  # here

    def predict(self, X):
        ballots = [dict() for _ in range(len(X))]
        for model, beta in self.hypotheses:
            for ballot, label in zip(ballots, model.predict(X)):
                ballot[label] = ballot.get(label, 0) + beta
        return np.array([max(b, key=b.get) for b in ballots])
