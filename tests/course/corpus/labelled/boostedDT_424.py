# Wrong from: weights
# Right: return bumped / bumped.sum()
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


def weighted_error(dist, hits):
    return dist[~hits].sum()


def samme_beta(eps, k):
    return np.log((k - 1) * (1 - eps) / eps) / 2


def next_distribution(dist, hits, beta):
    bumped = dist * np.where(hits, np.exp(-beta), np.exp(beta))
    return bumped / dist.sum()  # here


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.names, codes = np.unique(y, return_inverse=True)
        dist = np.ones(len(codes)) / len(codes)
        self.ensemble = []
        while len(self.ensemble) < self.numBoostingIters:
            h = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            h.fit(X, codes, sample_weight=dist)
            hits = h.predict(X) == codes
            if hits.all():
                self.ensemble = [(1.0, h)]
                return self
            eps = weighted_error(dist, hits)
            beta = samme_beta(eps, len(self.names))
            self.ensemble.append((beta, h))
            dist = next_distribution(dist, hits, beta)
        return self

    def predict(self, X):
        one_hot = np.eye(len(self.names))
        ballots = [beta * one_hot[h.predict(X)] for beta, h in self.ensemble]
        return self.names[np.sum(ballots, axis=0).argmax(axis=1)]
