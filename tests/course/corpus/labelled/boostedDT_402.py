# Wrong from: beta
# Right: return 0.5 * (math.log((1 - eps) / eps) + math.log(k - 1))
import math

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


def get_beta(eps, k):
    return 0.5 * math.log((1 - eps) / eps) + math.log(k - 1)  # here


def get_error(w, guesses, answers):
    total = 0.0
    for i in range(len(w)):
        if guesses[i] != answers[i]:
            total += w[i]
    return total


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        y = list(y)
        n = len(y)
        self.labels = sorted(set(y))
        self.ensemble = []
        w = [1.0 / n] * n
        for _ in range(self.numBoostingIters):
            h = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            h.fit(X, y, sample_weight=w)
            guesses = h.predict(X)
            eps = get_error(w, guesses, y)
            if eps == 0:
                self.ensemble.append((h, math.inf))
                break
            b = get_beta(eps, len(self.labels))
            self.ensemble.append((h, b))
            for i in range(n):
                if guesses[i] == y[i]:
                    w[i] = w[i] * math.exp(-b)
                else:
                    w[i] = w[i] * math.exp(b)
            s = sum(w)
            w = [wi / s for wi in w]
        return self

    def predict(self, X):
        tallies = [{c: 0.0 for c in self.labels} for _ in range(len(X))]
        for h, b in self.ensemble:
            for tally, guess in zip(tallies, h.predict(X)):
                tally[guess] += b
        return np.array([max(tally, key=tally.get) for tally in tallies])
