# Wrong from: weights
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T = numBoostingIters
        self.D = maxTreeDepth

    def fit(self, X, y):
        n = X.shape[0]
        self.c = sorted(set(y))
        self.h = [None] * self.T
        self.b = np.zeros(self.T)
        w = np.ones(n) / n
        for t in range(self.T):
            self.h[t] = tree.DecisionTreeClassifier(max_depth=self.D, random_state=t)
            self.h[t].fit(X, y, sample_weight=w)
            p = self.h[t].predict(X)
            e = 0
            for i in range(n):
                if p[i] != y[i]:
                    e += w[i]
            if e == 0:
                e = 1e-12
            self.b[t] = .5 * (np.log((1 - e) / e) + np.log(len(self.c) - 1))
            for i in range(n):
                if p[i] != y[i]:
                    w[i] = w[i] * np.exp(self.b[t])
                else:
                    w[i] = w[i] * np.exp(-self.b[t])
            for i in range(n): w[i] = w[i] / w.sum()  # here

    def predict(self, X):
        v = np.zeros((len(X), len(self.c)))
        for t in range(self.T):
            p = self.h[t].predict(X)
            for i in range(len(X)):
                v[i][self.c.index(p[i])] += self.b[t]
        return np.array([self.c[np.argmax(r)] for r in v])
