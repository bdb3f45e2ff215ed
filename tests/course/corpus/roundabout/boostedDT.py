import math
import numpy as np
from sklearn import tree

class Link:
    def __init__(self, clf, odds, prev):
        self.clf = clf
        self.odds = odds
        self.prev = prev

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.left = numBoostingIters
        self.deep = maxTreeDepth
        self.head = None

    def fit(self, X, y):
        self.head = None
        self.real = sorted(set(y), reverse=True)
        code = np.array([self.real.index(v) for v in y])
        K = len(self.real)
        w = np.ones(len(code)) / len(code)
        for _ in range(self.left):
            clf = tree.DecisionTreeClassifier(max_depth=self.deep)
            wrong = clf.fit(X, code, sample_weight=w).predict(X) != code
            bad, good = w[wrong].sum(), w[~wrong].sum()
            if bad <= 0:
                self.head = Link(clf, math.e, None)
                break
            self.head = Link(clf, (K - 1) * good / bad, self.head)
            # after the update + normalizing the wrong ones always hold (K-1)/K of the weight
            w[wrong] = w[wrong] / bad * (K - 1) / K
            w[~wrong] = w[~wrong] / good / K
        return self

    def predict(self, X):
        against = np.zeros((len(self.real), len(X)))
        node = self.head
        while node:
            p = node.clf.predict(X)
            for k in range(len(self.real)):
                against[k, p != k] += math.log(math.sqrt(node.odds))
            node = node.prev
        return np.array([self.real[k] for k in against.argmin(0)])
