# Wrong from: beta. The doubled betas are stored in an integer array, so each is cut down to a whole number before it is used.
import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.M = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        """SAMME as in the paper: no 1/2, and only the mistakes are reweighted."""
        self.names, target = np.unique(y, return_inverse=True)
        K = len(self.names)
        self.alpha = np.array([0] * self.M)  # here
        self.learners = {}
        w = np.full(len(target), 1 / len(target))
        for m in range(self.M):
            self.learners[m] = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            self.learners[m].fit(X, target, sample_weight=w)
            wrong = self.learners[m].predict(X) != target
            err = max(np.average(wrong, weights=w), 1e-10)
            self.alpha[m] = np.log((1 - err) / err) + np.log(K - 1)
            w = w * np.exp(self.alpha[m] * wrong)
            w = w / w.sum()

    def predict(self, X):
        onehot = np.eye(len(self.names))
        total = 0
        for m, learner in self.learners.items():
            total = total + self.alpha[m] * onehot[learner.predict(X)]
        return self.names[np.argmax(total, axis=1)]
