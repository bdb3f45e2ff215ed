# Wrong from: weights. Each round rescales the first row of the table of weights instead of the current one.
import numpy as np
from sklearn.tree import DecisionTreeClassifier

TINY = 1e-10


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.n_iters = numBoostingIters
        self.tree_depth = maxTreeDepth

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        offset = np.log(len(self.classes_) - 1)
        W = np.zeros((self.n_iters + 1, len(y)))
        W[0] = 1 / len(y)
        self.learners, self.says = {}, {}
        for t in range(self.n_iters):
            learner = DecisionTreeClassifier(max_depth=self.tree_depth)
            agree = learner.fit(X, y, sample_weight=W[t]).predict(X) == y
            e = max(W[t, ~agree].sum(), TINY)
            say = (np.log(1 / e - 1) + offset) / 2
            W[t + 1] = W[0] * np.exp(-say * np.where(agree, 1, -1))  # here
            W[t + 1] /= W[t + 1].sum()
            self.learners[t], self.says[t] = learner, say

    def predict(self, X):
        board = np.zeros((len(self.classes_), len(X)))
        for t, learner in self.learners.items():
            out = learner.predict(X)
            for k, c in enumerate(self.classes_):
                board[k, out == c] += self.says[t]
        return self.classes_[board.argmax(axis=0)]
