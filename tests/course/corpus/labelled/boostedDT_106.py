# Wrong from: weights. The updated weights are divided by their maximum instead of their sum, though the error takes them to sum to 1.
import numpy as np
from sklearn.tree import DecisionTreeClassifier

TINY = 1e-10


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.n_rounds = numBoostingIters
        self.tree_depth = maxTreeDepth

    def _reweight(self, dist, correct, vote):
        scaled = dist * np.exp(vote * (1 - 2 * correct.astype(int)))
        return scaled / scaled.max()  # here

    def fit(self, X, y):
        self.targets = np.unique(y)
        self.learners, self.votes = [], []
        dist = np.full(y.shape[0], 1 / y.shape[0])
        for _ in range(self.n_rounds):
            learner = DecisionTreeClassifier(max_depth=self.tree_depth)
            learner.fit(X, y, sample_weight=dist)
            correct = learner.predict(X) == y
            e = np.clip(dist[~correct].sum(), TINY, 1 - TINY)
            vote = (np.log(1 - e) - np.log(e) + np.log(self.targets.size - 1)) / 2
            self.learners.append(learner)
            self.votes.append(vote)
            dist = self._reweight(dist, correct, vote)

    def predict(self, X):
        P = np.column_stack([learner.predict(X) for learner in self.learners])
        sums = [(P == c) @ np.array(self.votes) for c in self.targets]
        return self.targets[np.argmax(sums, axis=0)]
