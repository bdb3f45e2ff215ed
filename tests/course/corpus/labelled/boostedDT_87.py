# Wrong from: votes. The table of votes is made with np.full and an integer 0, so every sum is cut to a whole number.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _round(self, X, y, w):
        stump = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
        stump.fit(X, y, sample_weight=w)
        wrong = stump.predict(X) != y
        e = max(np.average(wrong, weights=w), 1e-10)
        beta = 0.5 * np.log((1 - e) / e) + 0.5 * np.log(len(self.cls) - 1)
        w = w * np.exp(2 * beta * wrong)
        return stump, beta, w / w.sum()

    def fit(self, X, y):
        self.cls = np.unique(y)
        self.history = []
        w = np.ones(len(y)) / len(y)
        for _ in range(self.numBoostingIters):
            stump, beta, w = self._round(X, y, w)
            self.history.append((stump, beta))

    def predict(self, X):
        rows = np.arange(len(X))
        tally = np.full((len(X), len(self.cls)), 0)  # here
        for stump, beta in self.history:
            cols = np.searchsorted(self.cls, stump.predict(X))
            tally[rows, cols] = tally[rows, cols] + beta
        return self.cls[np.argmax(tally, axis=1)]
