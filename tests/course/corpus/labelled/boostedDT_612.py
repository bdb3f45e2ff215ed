# Wrong from: other
# Right: return self._names[winners]
import numpy as np
from scipy.special import logsumexp
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    # The instance weights are kept as logs so that they cannot underflow.

    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y) -> "BoostedDT":
        X = np.asarray(X, dtype=float)
        self._names, codes = np.unique(y, return_inverse=True)
        bonus = np.log(self._names.size - 1)
        log_w = np.zeros(len(X)) - np.log(len(X))
        self._stages = []
        while len(self._stages) < self.numBoostingIters:
            p = np.exp(log_w)
            clf = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            clf.fit(X, codes, sample_weight=p)
            hit = clf.predict(X) == codes
            e = max(p[~hit].sum(), 1e-10)
            b = (np.log1p(-e) - np.log(e) + bonus) * 0.5
            log_w[hit] -= b
            log_w[~hit] += b
            log_w -= logsumexp(log_w)
            self._stages.append({"clf": clf, "b": b})
        return self

    def predict(self, X):
        X = np.asarray(X, dtype=float)
        board = np.zeros((X.shape[0], self._names.size))
        rows = np.arange(X.shape[0])
        for stage in self._stages:
            board[rows, stage["clf"].predict(X)] += stage["b"]
        winners = board.argmax(1)
        return self._names[winners - 1]  # here
