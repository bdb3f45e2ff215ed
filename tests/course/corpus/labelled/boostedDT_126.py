# Wrong from: weights
"""Homework 3, part 1: boosted trees."""
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _reweight(self, weights, correct, beta):
        agreement = correct.astype(int)  # here
        updated = weights * np.exp(-beta * agreement)
        return updated / updated.sum()

    def fit(self, X: np.ndarray, y: np.ndarray):
        self.classes_, encoded = np.unique(y, return_inverse=True)
        n_classes = self.classes_.size
        weights = np.ones(len(encoded)) / len(encoded)
        self.stages_ = []
        for _ in range(self.numBoostingIters):
            weak = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            weak.fit(X, encoded, sample_weight=weights)
            correct = weak.predict(X) == encoded
            error = max(weights[~correct].sum(), 1e-12)
            beta = (np.log((1 - error) / error) + np.log(n_classes - 1)) / 2
            self.stages_.append((beta, weak))
            weights = self._reweight(weights, correct, beta)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        one_hot = np.eye(self.classes_.size)
        scores = sum(beta * one_hot[weak.predict(X)] for beta, weak in self.stages_)
        return self.classes_[scores.argmax(axis=1)]
