# Wrong from: other
# Right: answer.append(max(sums, key=lambda c: sums[c]))
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def boost_once(self, X, y):
        stump = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
        stump.fit(X, y, sample_weight=self.sw)
        loss = (stump.predict(X) != y).astype(float)
        epsilon = np.maximum(np.average(loss, weights=self.sw), 1e-10)
        vote = 0.5 * np.log((1.0 - epsilon) / epsilon) + 0.5 * np.log(self.K - 1.0)
        self.sw = self.sw * np.exp(vote * (2 * loss - 1))
        self.sw = self.sw / np.linalg.norm(self.sw, 1)
        self.hypotheses.append(stump)
        self.vote_sizes.append(vote)

    def fit(self, X, y):
        X = np.asarray(X)
        y = np.asarray(y)
        self.cats = np.unique(y)
        self.K = self.cats.shape[0]
        self.sw = np.ones(y.shape[0]) / y.shape[0]
        self.hypotheses, self.vote_sizes = [], []
        rounds_left = self.numBoostingIters
        while rounds_left > 0:
            self.boost_once(X, y)
            rounds_left -= 1
        return self

    def predict(self, X):
        table = np.column_stack([h.predict(X) for h in self.hypotheses])
        sizes = np.array(self.vote_sizes)
        answer = []
        for row in table:
            sums = {c: sizes[row == c].sum() for c in np.unique(row)}
            answer.append(max(sums))  # here
        return np.array(answer)
