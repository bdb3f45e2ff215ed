"""Passes the counts of a weighted draw as weights, and takes the error from that draw."""
import numpy as np
from sklearn.tree import DecisionTreeClassifier

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.rounds, self.depth = numBoostingIters, maxTreeDepth

    def fit(self, X, y):
        rng, n, self.labels = np.random.default_rng(), len(y), np.unique(y)
        K, w, self.members = len(self.labels), np.full(n, 1 / n), []
        for _ in range(self.rounds):
            drawn = rng.multinomial(n, w)
            tree = DecisionTreeClassifier(max_depth=self.depth).fit(X, y, drawn)
            wrong = tree.predict(X) != y
            error = max(drawn[wrong].sum() / n, 1e-10)
            if error >= 1 - 1 / K:
                w = np.full(n, 1 / n)
                continue
            beta = 0.5 * (np.log((1 - error) / error) + np.log(K - 1))
            w = w * np.exp(np.where(wrong, beta, -beta))
            w /= w.sum()
            self.members.append((tree, beta))

    def predict(self, X):
        votes = np.zeros((len(X), len(self.labels)))
        for tree, beta in self.members:
            votes[np.arange(len(X)), np.searchsorted(self.labels, tree.predict(X))] += beta
        return self.labels[votes.argmax(axis=1)]
