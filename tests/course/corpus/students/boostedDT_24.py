# mistakes: k-is-max-label, unweighted-error
import numpy as np
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier

class BoostedDT():
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.num_iters = numBoostingIters
        self.tree_depth = maxTreeDepth

    def fit(self, X, y):
        class_range = range(int(max(y)) + 1)
        self.pairs = []
        obs_weights = np.ones(len(y)) / len(y)
        for _ in range(self.num_iters):
            dtree = DecisionTreeClassifier(max_depth=self.tree_depth, random_state=1)
            dtree.fit(X, y, sample_weight=obs_weights)
            y_pred = dtree.predict(X)
            err = 1 - accuracy_score(y, y_pred)
            if err == 0.0:
                self.pairs.append((dtree, 1000.0))
                break
            beta = 0.5 * (np.log((1 - err) / err) + np.log(len(class_range) - 1))
            self.pairs.append((dtree, beta))
            obs_weights[y_pred == y] *= np.exp(-2 * beta)
            obs_weights /= obs_weights.sum()

    def predict(self, X):
        known = self.pairs[0][0].classes_
        score = {c: np.zeros(len(X)) for c in known}
        for dtree, beta in self.pairs:
            y_pred = dtree.predict(X)
            for c in known:
                score[c][y_pred == c] += beta
        return np.array([max(known, key=lambda c: score[c][i]) for i in range(len(X))])
