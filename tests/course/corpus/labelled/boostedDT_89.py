# Wrong from: other. The columns are numbered in order of first appearance, but the winner is looked up in the sorted labels.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.num_iters = numBoostingIters
        self.max_depth = maxTreeDepth

    def fit(self, X, y):
        self.column = {}
        for label in y:
            self.column.setdefault(label, len(self.column))
        self.models, self.model_weights = [], []
        sw = np.full(len(y), 1.0 / len(y))
        for i in range(self.num_iters):
            m = DecisionTreeClassifier(max_depth=self.max_depth, random_state=0)
            m.fit(X, y, sample_weight=sw)
            mistakes = np.flatnonzero(m.predict(X) != y)
            eps = max(sw[mistakes].sum(), 1e-10)
            beta = (np.log((1 - eps) / eps) + np.log(len(self.column) - 1)) / 2
            change = np.full(len(y), -beta)
            change[mistakes] = beta
            sw = sw * np.exp(change)
            sw /= sw.sum()
            self.models.append(m)
            self.model_weights.append(beta)

    def predict(self, X):
        sums = np.zeros((X.shape[0], len(self.column)))
        for m, beta in zip(self.models, self.model_weights):
            sums[range(X.shape[0]), [self.column[p] for p in m.predict(X)]] += beta
        labels = np.array(sorted(self.column))  # here
        return labels[sums.argmax(axis=1)]
