"""Scaled columns, labels in order of first sight, and the best of three random trees a round."""
import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T, self.depth = numBoostingIters, maxTreeDepth

    def fit(self, X, y):
        self.scaler, self.names = StandardScaler().fit(X), list(dict.fromkeys(y))
        X, y = self.scaler.transform(X), np.array([self.names.index(label) for label in y])
        K, log_w, self.members = len(self.names), np.zeros(len(y)), []
        for _ in range(self.T):
            w = np.exp(log_w - log_w.max())
            drafts = [
                DecisionTreeClassifier(max_depth=self.depth, splitter="random", min_samples_leaf=3).fit(X, y, w)
                for _ in range(3)
            ]
            tree = max(drafts, key=lambda draft: draft.score(X, y, w))
            error = np.clip(1 - tree.score(X, y, w), 1e-6, 1 - 1e-6)
            alpha = max(0, np.log((1 - error) / error * (K - 1)))
            log_w -= alpha * (tree.predict(X) == y)
            self.members.append((tree, alpha))
        return self

    def predict(self, X):
        X = self.scaler.transform(X)
        votes = sum(alpha * np.eye(len(self.names))[tree.predict(X)] for tree, alpha in self.members)
        return np.array(self.names)[votes.argmax(1)]
