# mistakes: labels-as-indexes, no-perfect-guard, half-update
import numpy as np
from sklearn import tree
import math

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.iters = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        n,d = X.shape
        self.K = len(set(y))
        self.h = []
        self.b = []
        w = [1.0/n]*n
        for t in range(self.iters):
            clf = tree.DecisionTreeClassifier(max_depth=self.depth)
            clf.fit(X, y, sample_weight=np.array(w))
            p = clf.predict(X)
            e = 0
            for i in range(n):
                if p[i] != y[i]:
                    e += w[i]
            beta = .5*(np.log((1-e)/e) + np.log(self.K-1))
            for i in range(n):
                if p[i] != y[i]:
                    w[i] = w[i]*math.exp(beta)
            s = sum(w)
            w = [a/s for a in w]
            self.h.append(clf)
            self.b.append(beta)

    def predict(self, X):
        out = np.zeros((len(X), self.K))
        for t in range(len(self.h)):
            p = self.h[t].predict(X)
            for i in range(len(X)):
                out[i][int(p[i])] += self.b[t]
        return out.argmax(1)
