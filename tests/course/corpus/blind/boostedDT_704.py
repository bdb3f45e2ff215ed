# Wrong from: weights
# Right: new_w = self.w * factor
import numpy as np
from sklearn.tree import DecisionTreeClassifier as DTC


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.rounds = numBoostingIters
        self.max_depth = maxTreeDepth
        self.hypotheses = {}
        self.importance = {}

    def fit(self, X, y):
        y = np.array(y).reshape(-1)
        self.hypotheses, self.importance = {}, {}
        self.class_list = sorted(set(y))
        self.num_classes = len(self.class_list)
        self.w = np.ones(y.size) / y.size
        for r in range(1, self.rounds + 1):
            self.boost_once(X, y, r)
        return self

    def boost_once(self, X, y, r):
        h = DTC(max_depth=self.max_depth, random_state=0).fit(X, y, sample_weight=self.w)
        y_hat = h.predict(X)
        bad = np.where(y_hat != y)[0]
        err = max(self.w[bad].sum(), 1e-12)
        first = np.log((1 - err) / err)
        second = np.log(self.num_classes - 1)
        self.importance[r] = 0.5 * (first + second)
        self.hypotheses[r] = h
        factor = np.full(y.size, np.exp(-self.importance[r]))
        factor[bad] = np.exp(self.importance[r])
        new_w = factor / y.size  # here
        self.w = new_w / new_w.sum()

    def predict(self, X):
        totals = np.zeros((len(X), self.num_classes))
        for r in self.hypotheses:
            y_hat = self.hypotheses[r].predict(X)
            for i in range(len(X)):
                col = self.class_list.index(y_hat[i])
                totals[i][col] += self.importance[r]
        return np.array([self.class_list[np.argmax(row)] for row in totals])
