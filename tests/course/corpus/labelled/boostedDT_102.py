# Wrong from: votes. Boosting stops once a tree has error 1/2 instead of 1 - 1/K, so the later trees never vote.
import math

import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        n, d = X.shape
        self.classes = sorted(set(y))
        K = len(self.classes)
        self.clfs, self.betas = [], []
        D = np.full(n, 1.0 / n)
        while len(self.clfs) < self.numBoostingIters:
            clf = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            clf.fit(X, y, sample_weight=D)
            wrong = clf.predict(X) != y
            eps = max(float(np.dot(D, wrong)), 1e-10)
            beta = (math.log((1 - eps) / eps) + math.log(K - 1)) / 2
            self.clfs.append(clf)
            self.betas.append(beta)
            D[wrong] *= math.exp(beta)
            D[~wrong] *= math.exp(-beta)
            D /= D.sum()
            if eps >= 0.5:  # here
                break

    def predict(self, X):
        totals = [dict.fromkeys(self.classes, 0.0) for _ in X]
        for clf, beta in zip(self.clfs, self.betas):
            for row, label in zip(totals, clf.predict(X)):
                row[label] += beta
        return np.array([max(row, key=row.get) for row in totals])
