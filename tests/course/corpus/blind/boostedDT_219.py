# Wrong from: epsilon
import numpy as np
from sklearn.tree import DecisionTreeClassifier


def weighted_error(truth, guess, w):
    return np.clip(np.dot(w, np.abs(truth - guess)), 1e-12, 1 - 1e-12)  # here


def samme(error, n_classes):
    odds = (1 - error) / error
    return 0.5 * np.log(odds * (n_classes - 1))


def reweight(w, truth, guess, alpha):
    agreement = 2 * (truth == guess) - 1
    updated = w * np.exp(-alpha * agreement)
    return updated / updated.sum()


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.n_iters = numBoostingIters
        self.max_depth = maxTreeDepth

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.trees_, self.alphas_ = [], []
        w = np.ones(len(X)) / len(X)
        for _ in range(self.n_iters):
            dt = DecisionTreeClassifier(max_depth=self.max_depth)
            guess = dt.fit(X, y, sample_weight=w).predict(X)
            error = weighted_error(y, guess, w)
            alpha = samme(error, self.classes_.size)
            w = reweight(w, y, guess, alpha)
            self.trees_.append(dt)
            self.alphas_.append(alpha)
        return self

    def predict(self, X):
        guesses = np.array([dt.predict(X) for dt in self.trees_])
        support = np.array([np.dot(self.alphas_, guesses == c) for c in self.classes_])
        return self.classes_[support.argmax(axis=0)]
